"""Runs operations for the screen: quick ones in a thread, and slow ones in a process that outlives it."""

from __future__ import annotations

import asyncio
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from towercore.model.errors import Code, TowerError
from towercore.process.locks import wait_until
from towercore.store.layout import Layout
from towertui.typeahead import Typeahead
from towertui.widgets.background import in_background

if TYPE_CHECKING:
    from towercore.operations.operation import Operation, Q, R
    from towercore.operations.session import Session
    from towercore.workspace.project import Project

T = TypeVar("T")


class Refused(Exception):
    """An operation's answer was not ok."""

    def __init__(self, answer: dict[str, Any]) -> None:
        from towercore.operations.jobs import complaints

        super().__init__("\n".join(complaints(answer)))
        self.answer = answer


class Errands:
    def __init__(self, common_dir: Path, typeahead: Typeahead) -> None:
        self._common_dir, self._typeahead = common_dir, typeahead
        self._under_way: set[object] = set()

    @cached_property
    def project(self) -> Project:
        from towercore.workspace.project import Project

        return Project(self._common_dir)

    @cached_property
    def session(self) -> Session:
        from towercore.operations.session import Session

        return Session(self.project)

    async def read(self, work: Callable[[Session], T]) -> T:
        return await in_background(lambda: work(self.session))

    async def ask(self, operation: Operation[Q, R], **fields: object) -> R:
        def perform() -> R:
            try:
                return operation(self.session, **fields)
            finally:
                self._under_way.discard(perform)

        self._under_way.add(perform)
        result = await in_background(perform)
        if not result.ok and hasattr(result, "blockers"):
            raise Refused(result.model_dump(mode="json"))
        return result

    async def job(self, operation: Operation[Any, Any], **fields: object) -> dict[str, Any]:
        from towercore.operations import jobs

        def start() -> Callable[[], dict[str, Any]]:
            try:
                return jobs.start(self.session, operation, fields)
            finally:
                self._under_way.discard(start)

        self._under_way.add(start)
        self._typeahead.release(asyncio.current_task())  # it may take minutes
        answer = await in_background(await in_background(start))
        if not answer["ok"]:
            raise Refused(answer)
        return answer

    def explain(self, error: Exception) -> TowerError:
        """A bug in one flow or pane must not close the room, so it is logged and shown like a refusal."""
        refusal, log = TowerError.wrapping(error), Layout(self._common_dir).errors
        if refusal.code is Code.INTERNAL_ERROR:
            with suppress(OSError):
                log.parent.mkdir(exist_ok=True)
                with log.open("a") as file:
                    traceback.print_exception(error, file=file)
        return refusal

    def start_afresh(self) -> None:
        """Lets go of a database that has been replaced."""
        del self.project, self.session

    def finish(self) -> None:
        """What was asked for just before quitting still gets recorded."""
        wait_until(lambda: not self._under_way, 2)
