"""One diff as sections of rows, laid out as they are asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from towercore.git.changes import Change
from towertui.widgets.diff.contents import Contents, LoadedFile
from towertui.widgets.diff.description import Diff, Remark
from towertui.widgets.diff.rows import (
    HEADING,
    LOADING,
    Row,
    about,
    commit_rows,
    file_rows,
    lines_of,
    remark_rows,
)
from towertui.widgets.diff.sections import Section, sections_of
from towertui.widgets.pager.viewport import Spot


class Bookmark(NamedTuple):
    """The cursor's place, in terms that outlast a new layout or a new commit."""

    key: tuple[str, str]
    spot: Spot
    row: Row


class Document:
    def __init__(self, diff: Diff, earlier: "Document | None") -> None:
        self.diff = diff
        self.sections = sections_of(diff)
        self.files = [index for index, section in enumerate(self.sections) if section.change]
        same_mission = earlier is not None and earlier.diff.mission_id == diff.mission_id
        self.contents: Contents = earlier.contents if earlier and same_mission else Contents()
        self.folds: dict[tuple[str, str], bool] = earlier.folds if earlier and same_mission else {}
        """Where the operator has overridden the default."""
        self._layout = (0, False)
        self._rows: dict[int, list[Row]] = {}

    @cached_property
    def index_of(self) -> dict[tuple[str, str], int]:
        return {section.key: index for index, section in enumerate(self.sections)}

    def lay_out(self, width: int, side_by_side: bool) -> None:
        if self._layout != (width, side_by_side):
            self._layout, self._rows = (width, side_by_side), {}
        self._rows = {index: rows for index, rows in self._rows.items() if self.is_loaded(index)}

    def file(self, index: int) -> LoadedFile | None:
        change = self.sections[index].change
        return self.contents.files.get(change) if change else None

    def is_loaded(self, index: int) -> bool:
        return self.sections[index].change is None or self.file(index) is not None

    def is_folded(self, index: int) -> bool:
        section = self.sections[index]
        return self.folds.get(section.key, section.viewed or section.kind == "commits")

    def changes(self, indexes: Sequence[int] | range) -> list[Change]:
        sections = (self.sections[index] for index in indexes if 0 <= index < len(self.sections))
        return [section.change for section in sections if section.change]

    def counts(self, section: Section) -> tuple[int, int] | None:
        if not section.change:
            return None
        # The counts that were given take a rename for a whole new file.
        given = section.kind == "file" and not section.change.old_path
        known = self.diff.counts.get(section.change.path) if given else None
        return known or self.contents.counts.get(section.change)

    def rows(self, index: int) -> list[Row]:
        return [HEADING] if self.is_folded(index) else self.unfolded_rows(index)

    def unfolded_rows(self, index: int) -> list[Row]:
        if index not in self._rows:
            if not self.is_loaded(index):
                return [HEADING, LOADING]
            self._rows[index] = [HEADING, *self._body(index)]
        return self._rows[index]

    def row(self, spot: Spot) -> Row:
        return self.rows(spot.section)[spot.row]

    def bookmark(self, spot: Spot) -> Bookmark:
        return Bookmark(self.sections[spot.section].key, spot, self.row(spot))

    def find(self, mark: Bookmark) -> Spot:
        """The nearest line that reads the same, or failing that the same row."""
        if (index := self.index_of.get(mark.key)) is None:
            return Spot(mark.spot.section, 0)
        rows = self.rows(index)
        if not (marked := lines_of(mark.row)) or mark.row in rows[mark.spot.row : mark.spot.row + 1]:
            return Spot(index, mark.spot.row)
        sought = marked[0]
        alike = (
            (line.sign != sought.sign, abs(line.old - sought.old) + abs(line.new - sought.new), number)
            for number, row in enumerate(rows)
            for line in lines_of(row)
            if line.text == sought.text
        )
        return Spot(index, min(alike, default=(mark.spot.row,))[-1])

    def line_near(self, spot: Spot) -> int | None:
        """The new side's line at a spot; for a removed line, the one that took its place or is next to it."""
        rows = self.unfolded_rows(spot.section)
        after, before = range(spot.row, len(rows)), range(spot.row - 1, 0, -1)
        file, here = self.file(spot.section), lines_of(rows[spot.row])
        if file and here and here[0].sign == "-" and here[0] in file.twins:
            return file.twins[here[0]].new
        for numbers in (before, after) if isinstance(about(rows[spot.row]), Remark) else (after, before):
            for number in numbers:
                if (lines := lines_of(rows[number])) and lines[0].new > 0:
                    return lines[0].new
        return None

    def _body(self, index: int) -> list[Row]:
        section, (width, side_by_side) = self.sections[index], self._layout
        if file := self.file(index):
            # A file that has only one side gains nothing from two columns.
            two_sides = bool(file.diff.versions.old and file.diff.versions.new)
            return file_rows(file, section.remarks, width, side_by_side and two_sides)
        if section.kind == "commits":
            return list(commit_rows(self.diff))
        rows: list[Row] = []
        for remark in section.remarks:
            place = ":".join(str(part) for part in (remark.item.path, remark.item.line) if part)
            rows += remark_rows(remark, width, place)
        return rows
