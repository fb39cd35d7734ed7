"""Keeps git and big reads off the event loop, without ever delaying the end of the program."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, TypeVar, cast

from textual.dom import DOMNode

T = TypeVar("T")


async def in_background(work: Callable[[], T]) -> T:
    """Uses a daemon thread, because Python waits for an executor's threads before it exits."""
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def start(owner: DOMNode, work: Callable[[], Awaitable[None]], group: str) -> None:
    """Runs `work` on the event loop, for no longer than its owner lasts."""
    owner.run_worker(cast(Any, work), group=group)  # its signature admits no coroutine function


class Chore:
    """Repeats `step` until it finds nothing to do. However often it is woken, it runs once at a time."""

    def __init__(self, owner: DOMNode, step: Callable[[], Awaitable[bool]]) -> None:
        self._owner, self._step = owner, step
        self._running = False

    def wake(self) -> None:
        if not self._running and self._owner.is_running:
            self._running = True
            start(self._owner, self._run, "chores")

    async def _run(self) -> None:
        try:
            while await self._step():
                pass
        finally:
            self._running = False
