"""The tail view: pausing, folding, searching and copying."""

import re
from dataclasses import replace
from functools import partial

from textual.geometry import Offset

from towertui.widgets.background import in_background, start
from towertui.widgets.pager.view import CopyRequested
from towertui.widgets.pager.viewport import START, Spot
from towertui.widgets.tail.blocks import FLOWING, FOLDING
from towertui.widgets.tail.body import TailBody
from towertui.widgets.tail.pages import first_page, scan
from towertui.widgets.tail.rows import GAP
from towertui.widgets.tail.window import Window


class TailView(TailBody):
    """Follows the end until the operator moves off it. It has no timer: call `grew` when a file has."""

    def moved(self) -> None:
        at_end = self.viewport.cursor == self.viewport.end
        self._stop_at(self.viewport.cursor, self.viewport.cursor_y, at_end and not self.window.behind)

    def action_move(self, rows: int) -> None:
        if rows < 0 or not self.following:
            super().action_move(rows)

    def scroll_rows(self, rows: int) -> None:
        if rows < 0 or not self.following:
            super().scroll_rows(rows)

    def action_start(self) -> None:
        if self.window.pages and self.window.pages[0].older:
            self.window = Window(self.window.sources, first_page)
        self._stop_at(START, 0, following=not self.section_count())

    def action_end(self) -> None:
        self._stop_at(START, 0, following=True)

    def activate(self) -> None:
        index, y = self.viewport.cursor.section, self.viewport.cursor_y - self.viewport.cursor.row
        title = next((number for number, row in enumerate(self.rows.rows(index)[:2]) if row.folds), None)
        if title is None:
            self.say("There is nothing to unfold here.")
            return
        self.rows.toggle(self.rows.blocks[index])
        # Rise far enough to show what has opened.
        y = min(y + title, self.viewport.height - self.section_height(index) + title)
        self._stop_at(Spot(index, title), y)

    def clicked(self, at: Offset) -> None:
        for spot in self.viewport.spots()[at.y : at.y + 1]:
            folds = self.rows.rows(spot.section)[spot.row].folds
            # A click that only gives the pane the focus should not pause it.
            if folds or not self.following:
                self._stop_at(spot, at.y)
            if folds:
                self.activate()

    def action_copy(self) -> None:
        if not self.section_count():
            self.say("There is nothing to copy.")
            return
        blocks, first = self.rows.blocks, self.viewport.cursor.section
        block, last = blocks[first], first
        if block.kind == "output":
            lines = self.rows.output_lines(first)
            self.post_message(CopyRequested(lines[self.viewport.cursor.row], "the line"))
            return
        # Prose arrives in pieces, and is wanted whole.
        alike = [b.kind in FLOWING and (b.kind, b.source) == (block.kind, block.source) for b in blocks]
        while first > 0 and alike[first - 1]:
            first -= 1
        while last + 1 < len(blocks) and alike[last + 1]:
            last += 1
        text = "\n".join(piece.text for piece in blocks[first : last + 1])
        self.post_message(
            CopyRequested(text, "the tool call" if block.kind == "tool" else f"the {block.kind}")
        )

    def find(self, pattern: re.Pattern[str], onwards: bool) -> None:
        """A search starts from the newest, so the next match is an older one."""
        cursor = self.viewport.cursor
        here = Spot(cursor.section, cursor.row + 1) if self.following else cursor
        if not self._find_in_window(pattern, here, older=onwards) and self.window.pages:
            self.workers.cancel_group(self, "search")
            start(self, partial(self._find_on_disk, pattern, onwards), "search")

    def _find_in_window(self, pattern: re.Pattern[str], beyond: Spot, older: bool) -> bool:
        blocks = self.rows.blocks
        for index in range(beyond.section, -1, -1) if older else range(beyond.section, len(blocks)):
            block = blocks[index]
            if not pattern.search(block.text):
                continue
            hidden = len(pattern.findall(block.text)) > len(self._rows_matching(pattern, index))
            if block.kind in FOLDING and not self.rows.is_open(block) and hidden:
                self.rows.toggle(block)
            # Wrapping can split a match, so that no one row has it.
            spots = self._rows_matching(pattern, index) or [Spot(index, self.rows.rows(index)[0] is GAP)]
            if spots := [spot for spot in spots if (spot < beyond if older else spot > beyond)]:
                self.viewport.jump(spots[-1 if older else 0])
                self._stop_at(self.viewport.cursor, self.viewport.cursor_y)
                return True
        return False

    def _rows_matching(self, pattern: re.Pattern[str], index: int) -> list[Spot]:
        return [
            Spot(index, n) for n, row in enumerate(self.rows.rows(index)) if pattern.search(row.content.plain)
        ]

    async def _find_on_disk(self, pattern: re.Pattern[str], older: bool) -> None:
        window, found = self.window, False
        page = window.pages[0 if older else -1]
        self.say("Searching…")
        while not found and (page.older if older else page.newer):
            try:
                page, found = await in_background(partial(scan, window.sources, page, pattern, older))
            except OSError as error:
                self.say(f"The search failed: {error.strerror}")
                return
            if pattern is not self.pattern or window is not self.window:
                self.say("")
                return
        self.say("" if found else f"No match {'above' if older else 'below'}.")
        if found:
            self.window, self.following = Window(window.sources), False
            self.take(replace(page, goes="instead"))
            end = self.viewport.end
            self._find_in_window(pattern, Spot(end.section, end.row + 1) if older else Spot(0, -1), older)

    def _stop_at(self, cursor: Spot, y: int, following: bool = False) -> None:
        self.workers.cancel_group(self, "search")
        self.following = following
        self.settle(cursor, y)
