"""Fits text to a width."""

import re

from rich.cells import cell_len, chop_cells
from textual.content import Content

_WORD = re.compile(r" *[^ ]+ *")


def chopped(line: Content, width: int) -> list[Content]:
    """Breaks at the edge, as a terminal does."""
    return _divided(line, _chops(line.plain, max(2, width)))


def wrapped(line: Content, width: int) -> list[Content]:
    """Breaks between words where it can."""
    width = max(2, width)
    if line.cell_length <= width:
        return [line]
    cuts, used = [], 0
    for match in _WORD.finditer(line.plain):
        word, start = match[0].rstrip(" "), match.start()
        if used and used + cell_len(word) > width:
            cuts.append(start)
            used = 0
        if inner := _chops(word, width):
            cuts += [match.start() + cut for cut in inner]
            start = cuts[-1]
        used += cell_len(line.plain[start : match.end()])
    return [row.rstrip() for row in _divided(line, cuts)]


def spread(left: Content, right: Content, width: int) -> Content:
    """One row with `right` against the edge. `left` gives way."""
    room = max(0, width - right.cell_length - bool(right))
    left = left.truncate(room, ellipsis=True) if left.cell_length > room else left
    return Content.assemble(left, " " * (width - left.cell_length - right.cell_length), right)


def ending(text: Content, width: int) -> Content:
    """Gives up the start, since the end of a path says the most."""
    if text.cell_length <= width:
        return text
    start = max(0, len(text) - width)
    while start < len(text) and cell_len(text.plain[start:]) >= width:
        start += 1
    return Content.assemble(("…", "text--muted"), text[start:])


def _chops(text: str, width: int) -> list[int]:
    if text.isascii():
        return list(range(width, len(text), width))
    cuts = [0]
    for piece in chop_cells(text, width)[:-1]:
        cuts.append(cuts[-1] + len(piece))
    return cuts[1:]


def _divided(line: Content, cuts: list[int]) -> list[Content]:
    return line.divide(cuts) if cuts else [line]
