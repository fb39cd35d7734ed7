"""The list of files: beside the diff where there is room, and in its place where there is not."""

from textual.content import Content
from textual.strip import Strip

from towertui.widgets.diff.document import Document
from towertui.widgets.diff.headings import list_entry
from towertui.widgets.pager.painter import Cell, Painter

_ROOM_BESIDE_ONE_COLUMN = 90
_ROOM_BESIDE_TWO_COLUMNS = 150


class FileList:
    def __init__(self) -> None:
        self.width = 0
        self.alone = False
        """Whether it has the whole pane."""
        self._wanted: bool | None = None
        self._top = 0

    def fit(self, width: int, side_by_side: bool) -> None:
        roomy = width >= (_ROOM_BESIDE_TWO_COLUMNS if side_by_side else _ROOM_BESIDE_ONE_COLUMN)
        shown = roomy if self._wanted is None else self._wanted
        self.alone = shown and width < _ROOM_BESIDE_ONE_COLUMN
        self.width = width if self.alone else min(48, width * 3 // 10) if shown else 0

    def toggle(self) -> None:
        self._wanted = None if self.alone else not self.width

    def section_at(self, y: int) -> int:
        return self._top + y

    def strips(self, document: Document, current: int, height: int, painter: Painter) -> list[Strip]:
        count, margin = len(document.sections), min(2, (height - 1) // 2)
        self._top = min(max(self._top, current + margin + 1 - height), current - margin)
        self._top = max(0, min(self._top, count - height))
        rule = [] if self.alone else [Cell(Content("│"), 1, ("diff--rule",))]
        width = self.width - len(rule)
        strips = []
        for index in range(self._top, self._top + height):
            entry = list_entry(document, index, width - 2) if index < count else Content()
            caret, looks = ("▌", ("diff--current",)) if index == current else (" ", ())
            cell = Cell(Content.assemble((caret, "pager--caret"), entry), width, looks)
            strips.append(painter.paint([cell, *rule]))
        return strips
