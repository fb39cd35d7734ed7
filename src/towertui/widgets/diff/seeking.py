"""Looks through a diff for a row, pausing where a file has not been read yet."""

import re
from collections import deque
from collections.abc import Callable, Iterable

from towercore.git.changes import Change
from towercore.git.hunks import Hunk, Line
from towertui.widgets.diff.description import Remark
from towertui.widgets.diff.document import Document
from towertui.widgets.diff.rows import HEADING, Label, Row, lines_of
from towertui.widgets.pager.viewport import Spot

_READ_AHEAD = 200


class Search:
    def __init__(
        self,
        start: Spot,
        sections: Iterable[int],
        forwards: bool,
        wanted: Callable[[int, Row], bool],
        when_none: str,
    ) -> None:
        """Looks in `sections`, in turn. If the first of them is `start`'s, it looks only beyond `start`."""
        self._start: Spot | None = start
        self._sections, self._forwards, self._wanted = deque(sections), forwards, wanted
        self.when_none = when_none
        self.waiting_for: list[Change] = []

    def advance(self, document: Document) -> Spot | None:
        self.waiting_for = []
        while self._sections:
            if not document.is_loaded(index := self._sections[0]):
                self.waiting_for = document.changes(list(self._sections)[:_READ_AHEAD])
                return None
            rows = document.unfolded_rows(index)
            numbers = range(len(rows))
            if self._start and self._start.section == index:
                numbers = numbers[self._start.row + 1 :] if self._forwards else numbers[: self._start.row]
            for number in numbers if self._forwards else reversed(numbers):
                if self._wanted(index, rows[number]):
                    return Spot(index, number)
            self._sections.popleft()
            self._start = None
        return None


def for_hunk(document: Document, start: Spot, forwards: bool) -> Search:
    sections = (index for index in _onwards(document, start, forwards) if not document.is_folded(index))
    return Search(start, sections, forwards, _leads(Hunk), _none_left("hunk", forwards))


def for_remark(document: Document, start: Spot, forwards: bool) -> Search:
    sections = (index for index in _onwards(document, start, forwards) if document.sections[index].remarks)
    return Search(start, sections, forwards, _leads(Remark), _none_left("comment", forwards))


def for_end(document: Document) -> Search:
    last = len(document.sections) - 1
    return Search(
        Spot(-1, 0), [last], False, lambda _, row: row is HEADING or not document.is_folded(last), ""
    )


def for_text(document: Document, start: Spot, forwards: bool, pattern: re.Pattern[str]) -> Search:
    """Goes round the end, and looks in folded files too."""

    def matches(index: int, row: Row) -> bool:
        if isinstance(row, Line):
            return pattern.search(row.text) is not None
        if row is HEADING:
            return pattern.search(document.sections[index].key[1]) is not None
        if isinstance(row, Label):
            return not isinstance(row.about, Hunk) and pattern.search(row.content.plain) is not None
        return any(matches(index, line) for line in lines_of(row))

    count, step = len(document.sections), 1 if forwards else -1
    sections = ((start.section + step * turn) % count for turn in range(count + 1))
    return Search(start, sections, forwards, matches, "No match.")


def _onwards(document: Document, start: Spot, forwards: bool) -> range:
    return range(start.section, len(document.sections)) if forwards else range(start.section, -1, -1)


def _leads(kind: type) -> Callable[[int, Row], bool]:
    return lambda _, row: isinstance(row, Label) and row.leads and isinstance(row.about, kind)


def _none_left(noun: str, forwards: bool) -> str:
    return f"No {noun} {'below' if forwards else 'above'}."
