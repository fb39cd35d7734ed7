"""Draws lines of code, in one column or two."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.content import Content

from towercore.git.hunks import Line
from towertui.widgets.diff.contents import LoadedFile, shown
from towertui.widgets.diff.syntax import colours_of
from towertui.widgets.pager.changed_lines import LINE_LOOKS, SIGN_LOOKS, Pair, changed_words
from towertui.widgets.pager.painter import Cell

_ROOM_FOR_BOTH_NUMBERS = 64


@dataclass(frozen=True)
class CodeDrawing:
    file: LoadedFile
    scrolled: int
    mark_matches: Callable[[Content], Content]

    def cells(self, row: Line | Pair, width: int) -> list[Cell]:
        if isinstance(row, Pair):
            half = (width - 1) // 2
            return [
                *self._column(row.old, [row.old.old if row.old else 0], half),
                Cell(Content("│"), 1, ("diff--rule",)),
                *self._column(row.new, [row.new.new if row.new else 0], width - half - 1),
            ]
        both = width >= _ROOM_FOR_BOTH_NUMBERS
        return self._column(row, [row.old, row.new] if both else [row.new if row.new > 0 else row.old], width)

    def _column(self, line: Line | None, numbers: list[int], width: int) -> list[Cell]:
        if line is None:
            return [Cell(Content(), width, ("diff--absent",))]
        gutter = Content.assemble(
            ("".join(f"{n if n > 0 else '':>{max(3, self.file.digits)}} " for n in numbers), "diff--number"),
            (f"{line.sign} ", SIGN_LOOKS.get(line.sign, "text--muted")),
        )
        looks, room = (LINE_LOOKS.get(line.sign, ""),), max(0, width - len(gutter))
        return [Cell(gutter, width - room, looks), Cell(self._code(line), room, looks, self.scrolled)]

    def _code(self, line: Line) -> Content:
        if line.sign == "\\":
            return Content.styled(line.text, "text--muted")
        text, twin = shown(line.text), self.file.twins.get(line)
        words = changed_words(line.sign, text, shown(twin.text)) if twin else []
        return self.mark_matches(Content(text, [*colours_of(self.file, line), *words]))
