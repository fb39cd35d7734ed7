"""What the panes have in common."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar, cast

from textual.message import Message
from textual.widget import Widget

from towercore.model.errors import TowerError
from towertui.widgets.background import Chore

if TYPE_CHECKING:
    from towercore.operations.session import Session
    from towertui.errands import Errands
    from towertui.room import Room

T = TypeVar("T")


@dataclass
class Chosen(Message):
    mission_id: str | None
    agent_name: str | None = None


class Hint(NamedTuple):
    """A key that is worth offering now. A command's own label and key need not be given."""

    binding_id: str
    label: str = ""
    keys: str = ""


def room_of(widget: Widget) -> Room:
    return cast("Room", widget.screen)


class Loader(Generic[T]):
    """Reads for a pane in the background. Only the latest wish is read, and only its result is shown."""

    def __init__(self, pane: Widget, errands: Errands, show: Callable[[T | TowerError], None]) -> None:
        self._errands, self._show = errands, show
        self._subject: object = None
        self._work: Callable[[Session], T] | None = None
        self._chore = Chore(pane, self._load)

    def want(self, subject: object, work: Callable[[Session], T]) -> None:
        """A result is dropped if the `subject` has changed since."""
        self._subject, self._work = subject, work
        self._chore.wake()

    def forget(self) -> None:
        self._subject = self._work = None

    async def _load(self) -> bool:
        subject, work, self._work = self._subject, self._work, None
        if not work:
            return False
        try:
            result: T | TowerError = await self._errands.read(work)
        except Exception as error:
            result = self._errands.explain(error)
        if subject == self._subject:
            self._show(result)
        return True
