"""A form. What was typed is never lost: a refusal shows in place, and closing keeps a draft."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual import on
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Input, TextArea

from towercore.model.errors import TowerError
from towertui import terminal
from towertui.dialogs.dialog import Dialog, buttons
from towertui.dialogs.fields import Choice, Entered, Field, Picked
from towertui.errands import Refused
from towertui.widgets.background import Chore, in_background, start
from towertui.widgets.literal import literal
from towertui.widgets.looks import BAD, MUTED
from towertui.widgets.prose import Prose

if TYPE_CHECKING:
    from towertui.room import Room

Values = dict[str, str]


class Form(Dialog[Values]):
    AUTO_FOCUS = "Input, TextArea, Choice"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]
    BINDINGS = [
        Binding("ctrl+s", "send", show=False, priority=True),
        Binding("ctrl+o", "editor", show=False, priority=True),
    ]

    def __init__(
        self,
        room: Room,
        title: str,
        verb: str,
        fields: Sequence[Field],
        send: Callable[[Values], Awaitable[object]] | None = None,
        *,
        preview: Callable[[Values], Content] | None = None,
    ) -> None:
        """`send` may raise a refusal. `preview` runs in a thread, after each change."""
        kinds = {field.kind for field in fields}
        sends = "ctrl+s" if kinds & {"lines", "document"} else "⏎"
        keys = [
            f"{sends} {verb.lower()}",
            "ctrl+j new line" if "message" in kinds else "",
            "ctrl+o editor",
            "esc close",
        ]
        super().__init__(
            title, " · ".join(filter(None, keys)), classes="-large" if "document" in kinds else ""
        )
        self._room, self._verb, self._fields, self._send, self._preview = room, verb, fields, send, preview
        self._initial = {field.name: field.value for field in fields}
        self._draft_key = f"{title} {self._initial}"
        typed = room.drafts.get(self._draft_key, self._initial)
        self._widgets = {field.name: field.widget(typed[field.name]) for field in fields}
        self._note = Prose(id="note")
        self._previewed: Values | None = None
        self._previewing, self._sending = Chore(self, self._refresh_preview), False

    @property
    def values(self) -> Values:
        return {name: widget.value for name, widget in self._widgets.items()}

    async def ask(self) -> Values | None:
        return await self.over(self._room)

    def parts(self) -> Iterable[Widget]:
        for field in self._fields:
            label = [Prose(Content(field.label), classes="label")] if field.label else []
            yield Widget(*label, self._widgets[field.name], classes=f"field -{field.kind}")
        yield VerticalScroll(self._note, can_focus=False)
        yield buttons(("Cancel", self._verb))

    def on_mount(self) -> None:
        self._previewing.wake()

    @on(Input.Changed)
    @on(TextArea.Changed)
    @on(Picked)
    def _changed(self) -> None:
        self._previewing.wake()

    async def _refresh_preview(self) -> bool:
        if not self._preview or (values := self.values) == self._previewed:
            return False
        self._previewed = values
        try:
            self._note.show(await in_background(partial(self._preview, values)))
        except Exception as error:
            self._note.show(literal(self._room.errands.explain(error).message, BAD))
        return True

    @on(Input.Submitted)
    @on(Entered)
    @on(Button.Pressed, "#accept")
    def action_send(self) -> None:
        if empty := next(
            (it for it in self._fields if it.required and not self.values[it.name].strip()), None
        ):
            self._widgets[empty.name].focus()
        elif not self._sending:
            self._sending = True
            start(self._room, self._deliver, "flows")

    async def _deliver(self) -> None:
        values = self.values
        try:
            if self._send:
                with self._room.typeahead.held():
                    await self._send(values)
        except Refused as why:
            self._note.show(literal(str(why), BAD))
        except Exception as error:
            refusal = self._room.errands.explain(error)
            hint = "" if "--" in refusal.hint else refusal.hint  # flags mean nothing here
            self._note.show(literal(refusal.message, BAD) + literal(f"\n{hint}".rstrip(), MUTED))
        else:
            self._room.drafts.pop(self._draft_key, None)
            self.finish(values)
        self._sending = False

    @on(Button.Pressed, "#cancel")
    def action_close(self) -> None:
        self._room.drafts[self._draft_key] = self.values
        self.finish(None)

    def action_editor(self) -> None:
        writable = [
            (it, self._widgets[it.name])
            for it in self._fields
            if not isinstance(self._widgets[it.name], Choice)
        ]
        for field, widget in [pair for pair in writable if pair[1].has_focus] or writable[-1:]:
            try:
                text = terminal.edit_text(
                    self.app, widget.value, ".toml" if field.kind == "document" else ".md"
                )
            except TowerError as error:
                self._note.show(literal(f"{error.message} {error.hint}", BAD))
            else:
                widget.value = " ".join(text.split()) if field.kind == "line" else text.rstrip("\n")
