"""A list whose selection follows its entry, not its row."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Offset
from textual.strip import Strip

from towertui.widgets.literal import literal
from towertui.widgets.looks import MUTED
from towertui.widgets.pager.fitting import wrapped
from towertui.widgets.pager.painter import Cell
from towertui.widgets.pager.view import CopyRequested, Pager

T = TypeVar("T")
_MOST_CHARACTERS = 20_000


@dataclass(frozen=True)
class Entry(Generic[T]):
    lines: Sequence[Content]
    key: Hashable = None
    """None for text that cannot be selected."""
    value: T | None = None
    opened: Callable[[], Sequence[Content]] | None = None
    """Gives its lines while the cursor is on it."""

    @property
    def whole(self) -> Sequence[Content]:
        return self.opened() if self.opened else self.lines


def paragraph(text: str, width: int, style: str = "", indent: int = 0) -> list[Content]:
    rest = len(text) - _MOST_CHARACTERS
    whole = literal(text[:_MOST_CHARACTERS] + (f"… {rest:,} more characters" if rest > 0 else ""), style)
    lines = whole.split("\n", allow_blank=True)
    return [row.pad_left(indent) for line in lines for row in wrapped(line, width - indent)]


class Listing(Pager, Generic[T]):
    """A subclass supplies `entries`, and calls `rebuild` when they have changed. A search filters them."""

    HAS_BAR = False
    GROWS_IN_FRONT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.selected_key: Hashable = None
        self._entries: list[Entry[T]] = []
        self._lines: list[tuple[Entry[T], Content]] = []
        self._top = 0

    def entries(self, width: int) -> Iterable[Entry[T]]:
        raise NotImplementedError

    def selection_moved(self) -> None:
        """Called when the operator has moved it."""

    @property
    def selected(self) -> T | None:
        return next((it.value for it in self._choices if it.key == self.selected_key), None)

    @property
    def _choices(self) -> list[Entry[T]]:
        return [entry for entry in self._entries if entry.key is not None]

    def rebuild(self, *, keep_gone: bool = False) -> None:
        """With `keep_gone`, an entry that vanishes from under the cursor leaves a trace, so that the
        next key cannot fall on its neighbour."""
        before = self._choices
        in_sight = any(entry.key == self.selected_key for entry, _ in self._visible)
        place = next((n for n, it in enumerate(before) if it.key == self.selected_key), 0)
        self._entries = [it for it in self.entries(max(12, self._fitted_to.width - 2)) if self._matches(it)]
        if not any(it.key == self.selected_key for it in self._choices):
            if keep_gone and before:
                trace = [Content.styled(before[place].lines[0].plain, MUTED)]
                self._entries.insert(place, replace(before[place], lines=trace, value=None, opened=None))
            elif choices := self._choices:
                self.selected_key = choices[min(place, len(choices) - 1)].key
        self._lay_out()
        if in_sight and all(entry.key != self.selected_key for entry, _ in self._visible):
            self.select(self.selected_key)

    def select(self, key: Hashable) -> None:
        self.selected_key = key
        self._lay_out()
        rows = self._selected_rows()
        if rows:
            first = 0 if self._choices[0].key == key and rows[-1] < self._fitted_to.height else rows[0]
            self._show_from(min(max(self._top, rows[-1] + 1 - self._fitted_to.height), first))

    def start_over(self) -> None:
        self.selected_key, self._entries, self._top = None, [], 0

    def _matches(self, entry: Entry[T]) -> bool:
        return not self.pattern or any(self.pattern.search(line.plain) for line in entry.whole)

    def _lay_out(self) -> None:
        def lines_of(entry: Entry[T]) -> Sequence[Content]:
            return entry.whole if self.has_focus and entry.key == self.selected_key else entry.lines

        self._lines = [(entry, line) for entry in self._entries for line in lines_of(entry)]
        if self.GROWS_IN_FRONT:  # it stays grown until it is left, so that it does not pump
            crowded = self.has_class("-crowded") or len(self._lines) > self._fitted_to.height
            self.set_class(self.has_focus_within and crowded, "-crowded")
        self._show_from(self._top)

    def _show_from(self, top: int) -> None:
        self._top = max(0, min(top, len(self._lines) - self._fitted_to.height))
        self.redraw()

    @property
    def _visible(self) -> list[tuple[Entry[T], Content]]:
        return self._lines[self._top : self._top + self._fitted_to.height]

    def _selected_rows(self) -> list[int]:
        key = self.selected_key
        return [n for n, (entry, _) in enumerate(self._lines) if key is not None and entry.key == key]

    def section_count(self) -> int:
        return len(self._lines)

    def body(self, width: int) -> list[Strip]:
        height, total = self._fitted_to.height, len(self._lines)
        thumb = range(self._top * height // total, (self._top + height - 1) * height // total + 1)
        strips = []
        for y, (entry, line) in enumerate(self._visible):
            chosen = entry.key is not None and entry.key == self.selected_key
            caret = Content.styled("▌", "pager--caret") if chosen and self.has_focus_within else Content()
            edge = Content.styled("▐" if total > height and y in thumb else "", "pager--thumb")
            cells = [Cell(caret, 1), Cell(self.matches_marked(line), width - 2), Cell(edge, 1)]
            look = "pager--cursor" if self.has_focus_within else "pager--chosen"
            strips.append(self.painter.paint(cells, *([look] if chosen else [])))
        return strips

    def _move_to(self, entry: Entry[T]) -> None:
        self.select(entry.key)
        self.selection_moved()

    def action_move(self, rows: int) -> None:
        """Scrolls instead while there is text to read on the way to the next entry."""
        here = self._selected_rows() or [self._top]
        ahead = range(here[-1] + 1, len(self._lines)) if rows > 0 else range(here[0] - 1, -1, -1)
        target = next((n for n in ahead if self._lines[n][0].key is not None), None)
        if target is not None and (
            target <= self._top + self._fitted_to.height if rows > 0 else target >= self._top - 1
        ):
            self._move_to(self._lines[target][0])
        else:
            self._show_from(self._top + rows)

    def scroll_rows(self, rows: int) -> None:
        self._show_from(self._top + rows)
        choices = [entry for entry, _ in self._visible if entry.key is not None]
        if choices and all(entry.key != self.selected_key for entry in choices):
            self._move_to(choices[0 if rows > 0 else -1])

    def action_start(self) -> None:
        for entry in self._choices[:1]:
            self._move_to(entry)
        self._show_from(0)

    def action_end(self) -> None:
        for entry in self._choices[-1:]:
            self._move_to(entry)
        self._show_from(len(self._lines))

    def action_enter(self) -> None:
        self.activate()

    def activate(self) -> None:
        pass

    def action_copy(self) -> None:
        for entry in (it for it in self._choices if it.key == self.selected_key):
            text = "\n".join(line.plain.strip() for line in entry.whole)
            self.post_message(CopyRequested(text, "the entry"))

    def clicked(self, at: Offset) -> None:
        for entry, _ in self._visible[at.y : at.y + 1]:
            if entry.key is not None:
                self._move_to(entry)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2:
            self.call_later(self.activate)

    def find(self, pattern: re.Pattern[str], onwards: bool) -> None:
        self.selection_moved()

    def searched(self) -> None:
        self.rebuild()
        self.border_subtitle = literal(f"/{self.query_text}") if self.pattern else None
        self.selection_moved()

    def resized(self) -> None:
        self.rebuild()
        self.select(self.selected_key)

    def on_focus(self) -> None:
        self.call_later(self.select, self.selected_key)

    def on_blur(self) -> None:
        self.call_later(self.rebuild)
