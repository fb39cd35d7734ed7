"""Moving about in a diff."""

import re

from rich.cells import cell_len
from textual import events
from textual.geometry import Offset

from towertui.widgets.diff import seeking
from towertui.widgets.diff.body import DiffBody
from towertui.widgets.diff.contents import shown
from towertui.widgets.diff.description import Commit
from towertui.widgets.diff.rows import HEADING, about, lines_of
from towertui.widgets.pager.view import key
from towertui.widgets.pager.viewport import START, Spot

_SIDEWAYS_COLUMNS = 8
_GUTTER_COLUMNS = 16  # at most


class DiffBrowser(DiffBody):
    BINDINGS = [
        key("right_square_bracket", "file(1)", "Next file", "diff.next-file", show=True),
        key("left_square_bracket", "file(-1)", "Previous file", "diff.previous-file"),
        key("right_curly_bracket", "hunk(True)", "Next hunk", "diff.next-hunk"),
        key("left_curly_bracket", "hunk(False)", "Previous hunk", "diff.previous-hunk"),
        key("right_parenthesis", "remark(True)", "Next comment", "diff.next-comment"),
        key("left_parenthesis", "remark(False)", "Previous comment", "diff.previous-comment"),
        key("l,right", "sideways(1)", "Scroll right", "diff.right"),
        key("h,left", "sideways(-1)", "Scroll left", "diff.left"),
        key("vertical_line", "side_by_side", "Side by side", "diff.side-by-side"),
        key("f", "file_list", "Files", "diff.file-list", show=True),
    ]

    def action_move(self, rows: int) -> None:
        if self.file_list.alone:
            self._open_section(self.viewport.cursor.section + rows)
        else:
            super().action_move(rows)

    def scroll_rows(self, rows: int) -> None:
        if self.file_list.alone:
            self.action_move(rows)
        else:
            super().scroll_rows(rows)

    def action_start(self) -> None:
        self.viewport.go(START)
        self.moved()

    def action_end(self) -> None:
        if self.document and self.document.sections:
            self.seek(seeking.for_end(self.document))

    def action_file(self, step: int) -> None:
        files, cursor = self.document.files if self.document else [], self.viewport.cursor
        onwards = [index for index in files[::step] if (Spot(index, 0) > cursor) == (step > 0)]
        if (index := next((index for index in onwards if Spot(index, 0) != cursor), None)) is None:
            self.say(f"No file {'below' if step > 0 else 'above'}.")
        else:
            self._open_section(index)

    def action_hunk(self, forwards: bool) -> None:
        if self.document and self.document.sections:
            self.seek(seeking.for_hunk(self.document, self.viewport.cursor, forwards))

    def action_remark(self, forwards: bool) -> None:
        if self.document and self.document.sections:
            self.seek(seeking.for_remark(self.document, self.viewport.cursor, forwards))

    def find(self, pattern: re.Pattern[str], onwards: bool) -> None:
        assert self.document
        self.seek(seeking.for_text(self.document, self.viewport.cursor, onwards, pattern))

    def arrived(self) -> None:
        """Brings a match into sight, if it is off to one side."""
        texts = self._code_at([self.viewport.cursor])
        if match := next(filter(None, map(self.pattern.search, texts)), None) if self.pattern else None:
            start, end = (cell_len(match.string[:index]) for index in match.span())
            if start < self.scrolled or end > self.scrolled + self._code_width:
                self.scrolled = 0 if end <= self._code_width else max(0, start - self._code_width // 3)

    def action_sideways(self, step: int) -> None:
        longest = max(map(cell_len, self._code_at(self.viewport.spots())), default=0)
        self.scrolled = max(0, min(self.scrolled + step * _SIDEWAYS_COLUMNS, longest - self._code_width))
        self.redraw()

    def action_side_by_side(self) -> None:
        with self.keeping_place():
            self.side_by_side = not self.side_by_side

    def action_file_list(self) -> None:
        with self.keeping_place():
            self.file_list.toggle()

    def activate(self) -> None:
        assert self.document
        if self.file_list.alone:
            self.action_file_list()
            return
        index, y = self.viewport.cursor.section, self.viewport.cursor_y - self.viewport.cursor.row
        self.document.folds[self.document.sections[index].key] = not self.document.is_folded(index)
        self.viewport.place(Spot(index, 0), y)
        self.moved()

    def clicked(self, at: Offset) -> None:
        assert self.document
        spots = self.viewport.spots()
        if at.x < self.file_list.width:
            if at.y < self.viewport.height and self.file_list.section_at(at.y) < self.section_count():
                self._open_section(self.file_list.section_at(at.y))
                if self.file_list.alone:
                    self.action_file_list()
        elif at.y < len(spots):
            self.viewport.place(self.drawn_spots()[at.y], at.y)
            self.moved()
            row = self.document.row(self.viewport.cursor)
            if row is HEADING or isinstance(about(row), Commit):
                self.activate()

    def on_mouse_scroll_right(self, event: events.MouseScrollRight) -> None:
        event.stop()
        self.action_sideways(1)

    def on_mouse_scroll_left(self, event: events.MouseScrollLeft) -> None:
        event.stop()
        self.action_sideways(-1)

    @property
    def _code_width(self) -> int:
        width = self.size.width - self.file_list.width
        return max(1, (width // 2 if self.side_by_side else width) - _GUTTER_COLUMNS)

    def _code_at(self, spots: list[Spot]) -> list[str]:
        rows = map(self.document.row, spots) if self.document else ()
        return [shown(line.text) for row in rows for line in lines_of(row)]

    def _open_section(self, index: int) -> None:
        self.viewport.place(Spot(max(0, index), 0), 0)
        self.scrolled = 0
        self.moved()
