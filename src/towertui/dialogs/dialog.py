"""The frame that every dialog shares."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button

from towertui.scene import Inapplicable
from towertui.widgets.literal import literal_line

if TYPE_CHECKING:
    from towertui.room import Room

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS = [Binding("escape", "close", show=False)]

    def __init__(self, title: str, keys: str, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._heading, self._keys = title, keys

    def parts(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = Widget(*self.parts(), id="frame")
        frame.border_title, frame.border_subtitle = literal_line(self._heading), Content(self._keys)
        yield frame

    async def over(self, room: "Room") -> T | None:
        """Shows it, and gives its result, or None if it was closed."""
        if room.app.screen is not room:  # two keys came before the first one's dialog
            raise Inapplicable("Finish with this dialog first.")
        room.app.clear_notifications()
        self._typeahead, self._flow = room.typeahead, asyncio.current_task()
        return await room.app.push_screen_wait(self)

    def on_mount(self) -> None:
        self.call_after_refresh(self._typeahead.release, self._flow)

    def finish(self, result: T | None) -> None:
        if self.is_active:
            self._typeahead.hold(self._flow)
            self.dismiss(result)

    def action_close(self) -> None:
        self.finish(None)

    def on_click(self, event: events.Click) -> None:
        if not self.query_one("#frame").region.contains_point(event.screen_offset):
            self.action_close()


def buttons(labels: Sequence[str]) -> Widget:
    """Cancel, then the one that acts. Their ids are `cancel` and `accept`."""
    cancel, accept = labels
    pair = (
        Button(Content(cancel), id="cancel", compact=True),
        Button(Content(accept), id="accept", compact=True),
    )
    return Widget(*pair, id="buttons")
