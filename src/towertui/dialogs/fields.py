"""The kinds of field that a form can have."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.suggester import Suggester
from textual.widgets import Input, TextArea

from towertui.widgets.literal import literal_line
from towertui.widgets.looks import MUTED, PICKED
from towertui.widgets.prose import Prose


class Entered(Message):
    """Enter was pressed where it sends the form."""


class Picked(Message):
    pass


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    hint: str = ""
    kind: Literal["line", "lines", "message", "document"] = "line"
    """Enter sends a `line` or a `message`, and adds a line to the others."""
    choices: Sequence[str] = ()
    required: bool = False
    suggester: Suggester | None = None

    def widget(self, value: str) -> "Input | Writing | Choice":
        if self.choices:
            return Choice(self.choices, value)
        if self.kind != "line":
            return Writing(
                value, placeholder=self.hint, compact=True, highlight_cursor_line=False, classes=self.kind
            )
        return Input(
            value, placeholder=self.hint, suggester=self.suggester, compact=True, select_on_focus=False
        )


class Writing(TextArea):
    @property
    def value(self) -> str:
        return self.text

    @value.setter
    def value(self, text: str) -> None:
        self.text = text
        self.move_cursor(self.document.end)

    def on_mount(self) -> None:
        if not self.has_class("document"):
            self.move_cursor(self.document.end)

    def on_key(self, event: events.Key) -> None:
        if self.has_class("message") and event.key in ("enter", "ctrl+j", "shift+enter"):
            event.stop()
            event.prevent_default()
            if event.key == "enter":
                self.post_message(Entered())
            else:
                self.insert("\n")


class Choice(Prose, can_focus=True):
    BINDINGS = [
        Binding("right,l,space", "step(1)", show=False),
        Binding("left,h", "step(-1)", show=False),
        Binding("enter", "enter", show=False),
    ]

    def __init__(self, choices: Sequence[str], value: str) -> None:
        super().__init__()
        self._choices = choices
        self.value = value if value in choices else choices[0]

    def on_mount(self) -> None:
        self.action_step(0)

    def action_step(self, step: int) -> None:
        self.value = self._choices[(self._choices.index(self.value) + step) % len(self._choices)]
        pieces = []
        for index, choice in enumerate(self._choices):
            piece = literal_line(f" {choice} ", PICKED if choice == self.value else MUTED)
            pieces.append(piece.stylize(Style.from_meta({"choice": index})))
        self.show(Content(" ").join(pieces))
        self.post_message(Picked())

    def on_click(self, event: events.Click) -> None:
        if (index := event.style.meta.get("choice")) is not None:
            self.action_step(index - self._choices.index(self.value))

    def action_enter(self) -> None:
        self.post_message(Entered())
