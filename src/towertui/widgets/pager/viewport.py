"""Which rows are on screen. Positions are relative to sections, so nothing ever measures the whole."""

from collections.abc import Callable
from typing import NamedTuple

_MARGIN = 2


class Spot(NamedTuple):
    section: int
    row: int


START = Spot(0, 0)


class Viewport:
    def __init__(self, count: Callable[[], int], height_of: Callable[[int], int]) -> None:
        """Every section has at least one row."""
        self._count, self._height_of = count, height_of
        self.top = self.cursor = START
        self.height = 1

    @property
    def end(self) -> Spot:
        last = self._count() - 1
        return Spot(last, self._height_of(last) - 1) if last >= 0 else START

    @property
    def cursor_y(self) -> int:
        spots = self.spots()
        return spots.index(self.cursor) if self.cursor in spots else 0

    def spots(self) -> list[Spot]:
        spots: list[Spot] = []
        section, first = self.top
        while section < self._count() and len(spots) < self.height:
            last = min(self._height_of(section), first + self.height - len(spots))
            spots += [Spot(section, row) for row in range(first, last)]
            section, first = section + 1, 0
        return spots

    def step(self, spot: Spot, rows: int) -> Spot:
        """Stops at either end. A spot that no longer exists counts as the nearest one that does."""
        if not (count := self._count()):
            return START
        section = min(spot.section, count - 1)
        row = min(spot.row, self._height_of(section) - 1) + rows
        while row < 0 and section > 0:
            section -= 1
            row += self._height_of(section)
        while row >= self._height_of(section) and section < count - 1:
            row -= self._height_of(section)
            section += 1
        return Spot(section, max(0, min(row, self._height_of(section) - 1)))

    def place(self, spot: Spot, y: int) -> None:
        """Puts the cursor on `spot`, and that on screen row `y` unless it would leave rows empty."""
        self.cursor = self.step(spot, 0)
        self._set_top(self.step(self.cursor, -max(0, min(y, self.height - 1))))

    def go(self, spot: Spot) -> None:
        """Scrolls as little as will show the cursor with some rows around it."""
        self.cursor = self.step(spot, 0)
        highest = self.step(self.cursor, self._margin + 1 - self.height)
        self._set_top(max(highest, min(self.top, self.step(self.cursor, -self._margin))))

    def jump(self, spot: Spot) -> None:
        """Like `go`, but shows what follows a spot that is low on the screen or out of sight."""
        if spot in self.spots()[: self.height * 2 // 3]:
            self.go(spot)
        else:
            self.place(spot, self.height // 3)

    def scroll(self, rows: int) -> None:
        """The cursor keeps its screen row, until the text can move no further."""
        before, y = self.top, self.cursor_y
        self._set_top(self.step(self.top, rows))
        self.cursor = self.step(self.cursor, rows) if self.top == before else self.step(self.top, y)

    @property
    def _margin(self) -> int:
        return min(_MARGIN, (self.height - 1) // 2)

    def _set_top(self, top: Spot) -> None:
        self.top = self.step(top, 0)
        self.top = self.step(self.top, len(self.spots()) - self.height)
