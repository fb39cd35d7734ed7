"""Keeps keys in step with the screen: one typed before a dialog has opened is for that dialog.

Otherwise `n` and a quick "My title" would merge.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.app import App
from textual.events import Event
from textual.message_pump import MessagePump

_PATIENCE_SECONDS = 3


class Typeahead:
    def __init__(self) -> None:
        self._waiting: deque[Event] = deque()
        self._pump: asyncio.Task[None] | None = None
        self._preparing: set[object] = set()
        """Flows that may be about to open a dialog."""

    def hold(self, flow: object) -> None:
        self._preparing.add(flow)

    def release(self, flow: object) -> None:
        self._preparing.discard(flow)

    @contextmanager
    def held(self) -> Iterator[None]:
        """For a flow, which is known by its task."""
        self.hold(flow := asyncio.current_task())
        try:
            yield
        finally:
            self.release(flow)

    async def admit(self, app: App[Any], key: Event, deliver: Callable[[Event], Awaitable[None]]) -> None:
        if self._pump or self._preparing:
            self._waiting.append(key)
        else:
            await deliver(key)
        self._pump = self._pump or asyncio.create_task(self._pass_on(app, deliver))

    async def _pass_on(self, app: App[Any], deliver: Callable[[Event], Awaitable[None]]) -> None:
        try:
            await self._settle(app)
            while self._waiting and app.is_running:
                await deliver(self._waiting.popleft())
                await self._settle(app)
        finally:
            self._pump = None

    async def _settle(self, app: App[Any]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                # The key rises to the app, and then what its action asks for rises to the screen.
                chain: list[MessagePump] = [*(app.focused or app.screen).ancestors_with_self]
                for node in chain * 2:
                    await _drained(node)
                while self._preparing:
                    await asyncio.sleep(0.002)
        self._preparing.clear()


async def _drained(node: MessagePump) -> None:
    reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    # Through a lambda, because Textual reads a callback's signature, and a built-in's is slow to read.
    if node.call_later(lambda: reached.set_result(None)):
        while not reached.done() and node.is_running:  # a dialog may close before it gets there
            await asyncio.wait([reached], timeout=0.01)
