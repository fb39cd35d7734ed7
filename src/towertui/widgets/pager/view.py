"""The keys and the mouse that mean the same in every pager."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.geometry import Offset
from textual.message import Message

from towertui.widgets.pager.surface import Surface

if TYPE_CHECKING:
    from textual.widgets import Input

_WHEEL_ROWS = 3


@dataclass
class CopyRequested(Message):
    text: str
    what: str
    """A few words for a confirmation, such as `the path`."""


def key(keys: str, action: str, description: str, id: str, show: bool = False) -> Binding:
    return Binding(keys, action, description, show=show, id=id)


class Pager(Surface):
    BINDINGS = [
        key("j,down", "move(1)", "Down", "pager.down"),
        key("k,up", "move(-1)", "Up", "pager.up"),
        key("pagedown", "page(1)", "Page down", "pager.page-down"),
        key("pageup", "page(-1)", "Page up", "pager.page-up"),
        key("ctrl+d", "page(0.5)", "Half a page down", "pager.half-page-down"),
        key("ctrl+u", "page(-0.5)", "Half a page up", "pager.half-page-up"),
        key("g,home", "start", "Go to the start", "pager.start"),
        key("G,end", "end", "Go to the end", "pager.end"),
        key("enter", "enter", "Fold or unfold; in a search, the next match", "pager.enter"),
        key("slash", "search", "Search", "pager.search", show=True),
        key("ctrl+n", "match(True)", "Next match", "pager.next-match"),
        key("N,ctrl+b", "match(False)", "Previous match", "pager.previous-match"),
        key("escape", "end_search", "End the search", "pager.end-search"),
        key("y", "copy", "Copy", "pager.copy"),
    ]

    _search_box: "Input | None" = None
    """Made when it is wanted: there are many pagers, and each box would slow the start."""

    def find(self, pattern: re.Pattern[str], onwards: bool) -> None:
        """Moves to the next match, or to the previous one."""
        raise NotImplementedError

    def activate(self) -> None:
        """Folds, unfolds or opens what is under the cursor."""
        raise NotImplementedError

    def clicked(self, at: Offset) -> None:
        raise NotImplementedError

    def moved(self) -> None:
        """Called when the operator has moved the cursor."""
        self.redraw()

    def searched(self) -> None:
        """Called when the pattern has changed."""
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "end_search":  # otherwise Esc is the app's
            return bool(self.pattern) or self._search_box is not None
        return True

    def action_move(self, rows: int) -> None:
        self.viewport.go(self.viewport.step(self.viewport.cursor, rows))
        self.moved()

    def action_page(self, pages: float) -> None:
        self.scroll_rows(round(pages * max(2, self.viewport.height - 2)))

    def scroll_rows(self, rows: int) -> None:
        self.viewport.scroll(rows)
        self.moved()

    def action_enter(self) -> None:
        if self.pattern:
            self.action_match(True)
        elif self.section_count():
            self.activate()

    async def action_search(self) -> None:
        from textual.widgets import Input

        if self._search_box is None:
            self._search_box = Input(placeholder="Search", compact=True)
            self._search_box.cursor_blink = False
            await self.mount(self._search_box)
        # At once, or the next keys typed would be taken as commands.
        self.screen.set_focus(self._search_box, scroll_visible=False)

    def action_match(self, onwards: bool) -> None:
        if not self.pattern:
            self.say("Search for something first.")
        elif self.section_count():
            self.find(self.pattern, onwards)

    def action_end_search(self) -> None:
        self._search_for("")
        self._close_search_box()

    def on_input_changed(self, event: "Input.Changed") -> None:
        event.stop()
        if self._search_box is not None:
            self._search_for(event.value)

    def on_input_submitted(self, event: "Input.Submitted") -> None:
        event.stop()
        self._search_for(event.value)
        self._close_search_box()
        if self.pattern:
            self.action_match(True)

    def on_input_blurred(self, event: "Input.Blurred") -> None:
        event.stop()
        if self.screen.focused is not self._search_box:
            self._close_search_box()

    def on_key(self) -> None:
        self.say("")

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if event.widget is not self._search_box and at is not None and self.section_count():
            self.say("")
            self.clicked(at)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_ROWS)

    def _search_for(self, text: str) -> None:
        """Case matters only if there is a capital."""
        flags = re.IGNORECASE if text == text.lower() else re.NOFLAG
        self.pattern = re.compile(re.escape(text), flags) if text else None
        self.query_text = text
        self.searched()

    def _close_search_box(self) -> None:
        box, self._search_box = self._search_box, None
        if box is not None:
            if self.screen.focused is box:
                self.screen.set_focus(self, scroll_visible=False)
            box.remove()
        self.redraw()
