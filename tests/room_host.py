"""The control room under test, and an operator who goes by what is on its screen."""

import asyncio
from contextlib import asynccontextmanager

from view_host import Onlooker

from towertui.app import ControlRoom


class Operator(Onlooker):
    async def presses(self, *keys):
        await self.pilot.press(*keys)

    async def types(self, text):
        await self.pilot.press(
            *({"\n": "enter", "\t": "tab"}.get(character, character) for character in text)
        )

    async def opens(self, key, title):
        """Presses a key that opens a dialog, and waits until that takes keys."""
        await self.presses(key)
        await self.sees(title)
        await self.until(lambda: self.app.screen is not self.app.room and self.app.focused)

    async def is_back(self):
        await self.until(lambda: self.app.screen is self.app.room)

    async def confirms(self, key, title):
        await self.opens(key, title)
        await self.presses("y")
        await self.is_back()

    async def commands(self, words, title):
        """Goes through the palette."""
        await self.opens("ctrl+p", "Search for commands")
        await self.types(words)
        await self.until(lambda: self.text.count(words) > 1 and "Start a reviewer" not in self.text)
        await self.opens("enter", title)

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.text)

    async def sees_row(self, *texts):
        """All on one line."""
        await self.until(lambda: any(all(text in line for text in texts) for line in self.lines))

    async def waits_for(self, condition):
        async with asyncio.timeout(60):
            while not await asyncio.to_thread(condition):
                await asyncio.sleep(0.02)

    async def clicks(self, text):
        y = self.y_of(text)
        await self.pilot.click(offset=(self.lines[y].index(text), y))


@asynccontextmanager
async def control_room(path, size=(160, 48), welcome=""):
    app = ControlRoom(path, welcome)
    async with app.run_test(size=size, notifications=True) as pilot:
        operator = Operator(pilot)
        await operator.until(lambda: app.room.scene or app.screen is not app.room or "✗" in operator.text)
        yield operator
