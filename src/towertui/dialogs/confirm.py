"""A question that names its target, and starts on Cancel."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button

from towertui.dialogs.dialog import Dialog, buttons
from towertui.widgets.literal import literal
from towertui.widgets.prose import Prose


class Confirm(Dialog[bool]):
    AUTO_FOCUS = "#cancel"
    BINDINGS = [
        Binding("y", "accept", show=False),
        Binding("n", "close", show=False),
        Binding("left,h", "app.focus_previous", show=False),
        Binding("right,l", "app.focus_next", show=False),
        Binding("down,j", "scroll(1)", show=False),
        Binding("up,k", "scroll(-1)", show=False),
    ]

    def __init__(self, title: str, body: Content | str, verb: str, *, harmless: bool = False) -> None:
        """One that is `harmless` starts on its verb instead."""
        super().__init__(title, f"y {verb.lower()} · n cancel")
        self._body, self._verb = literal(body) if isinstance(body, str) else body, verb
        self._harmless = harmless

    def on_mount(self) -> None:
        if self._harmless:
            self.query_one("#accept").focus()

    def parts(self) -> Iterable[Widget]:
        yield VerticalScroll(Prose(self._body), can_focus=False)
        yield buttons(("Cancel", self._verb))

    def action_scroll(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)

    def action_accept(self) -> None:
        self.finish(True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.finish(event.button.id == "accept")
