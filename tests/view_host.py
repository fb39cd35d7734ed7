"""A tiny app around one view, and a way to read its screen."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from textual import on
from textual.app import App

from towertui.widgets.diff.view import DiffRequest
from towertui.widgets.pager.view import CopyRequested

STYLES = Path(__file__).parents[1] / "styles"
PATIENCE = 60


class Host(App):
    CSS_PATH = [STYLES / f"{name}.tcss" for name in ("text", "pager", "diff", "tail")]
    BINDINGS = [("escape", "back")]

    def __init__(self, view):
        super().__init__()
        self.view, self.requests, self.escapes = view, [], 0

    def compose(self):
        yield self.view

    def action_back(self):
        self.escapes += 1

    @on(DiffRequest)
    @on(CopyRequested)
    def record(self, message):
        self.requests.append(message)


class Onlooker:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def view(self):
        return self.app.view

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def cursor_line(self):
        """The file list has a caret too, but the cursor's is the one furthest to the right."""
        return max(self.lines, key=lambda line: line.rfind("▌")).rpartition("▌")[2]

    def y_of(self, text):
        return next(y for y, line in enumerate(self.lines) if text in line)

    def style_of(self, text):
        return next(part.style for strip in self.strips for part in strip if part.text.strip() == text)

    async def until(self, condition):
        try:
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    await asyncio.sleep(0.002)
        except TimeoutError:
            raise AssertionError(f"Gave up waiting. The screen shows:\n{self.text}") from None

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def is_on(self, text):
        await self.until(lambda: text in self.cursor_line)

    async def rests(self):
        await self.pilot.pause()
        await self.until(lambda: not self.app.workers)
        await self.pilot.pause()

    async def presses(self, *keys):
        await self.pilot.press(*keys)
        await self.rests()

    async def searches(self, text):
        await self.presses("/", *text, "enter")

    async def clicks(self, text):
        y = self.y_of(text)
        await self.pilot.click(offset=(self.lines[y].index(text), y))
        await self.rests()

    async def asks(self, *keys):
        """The one request that these keys make."""
        self.app.requests.clear()
        await self.presses(*keys)
        (request,) = self.app.requests
        return request


@asynccontextmanager
async def hosted(view, size=(80, 24)):
    async with Host(view).run_test(size=size) as pilot:
        await pilot.pause()
        yield Onlooker(pilot)
