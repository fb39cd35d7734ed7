"""Reads a bounded page from one file or from several, merged by time. Never call these on the event loop."""

import heapq
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from towercore.git.hunks import decoded
from towercore.model.limits import KIB, MIB
from towercore.model.transcript import Entry
from towercore.store.entries import parsed
from towercore.store.journal import BEGINNING, Place, Stretch, bytes_after, end_of, lines_after, lines_before
from towertui.widgets.tail.blocks import Block, blocks_of

_BACKWARDS_BYTES = 64 * KIB
_FAR_BEHIND_BYTES = 2 * MIB
_BLOCK_OVERHEAD = 500
_PAGES_PER_SCAN = 8


class Source(NamedTuple):
    name: str
    path: Path
    plain: bool = False
    """A log of plain text, and not a transcript."""


@dataclass(frozen=True)
class Page:
    goes: Literal["before", "after", "instead"]
    """Where it belongs among the pages read so far."""
    blocks: list[Block]
    starts: list[Place]
    ends: list[Place]
    weight: int
    older: bool = True
    newer: bool = True
    """Whether there may be more on that side."""
    unfinished: Block | None = None
    """A log's last line so far, such as a test runner's row of dots."""


def first_page(sources: Sequence[Source]) -> Page:
    return replace(page_after(sources, [BEGINNING] * len(sources)), goes="instead", older=False)


def last_page(sources: Sequence[Source]) -> Page:
    return replace(page_before(sources, [end_of(source.path) for source in sources]), goes="instead")


def page_towards_end(sources: Sequence[Source], places: list[Place]) -> Page:
    """Skips a backlog that would only flash past. It is still there to page back through."""
    behind = sum(bytes_after(source.path, place) for source, place in zip(sources, places, strict=True))
    return last_page(sources) if behind > _FAR_BEHIND_BYTES else page_after(sources, places)


def page_after(sources: Sequence[Source], places: list[Place]) -> Page:
    stretches = [lines_after(source.path, place) for source, place in zip(sources, places, strict=True)]
    blocks, cuts, weight, more = _merged(sources, stretches, direction=1)
    rest = stretches[0].unfinished if sources[0].plain else b""
    unfinished = Block(0, _output(rest)) if rest else None
    return Page("after", blocks, places, cuts, weight, newer=more, unfinished=unfinished)


def page_before(sources: Sequence[Source], places: list[Place]) -> Page:
    share = _BACKWARDS_BYTES // len(sources)
    stretches = [lines_before(s.path, place, share) for s, place in zip(sources, places, strict=True)]
    blocks, cuts, weight, more = _merged(sources, stretches, direction=-1)
    return Page("before", blocks, cuts, places, weight, older=more)


def scan(sources: Sequence[Source], edge: Page, pattern: re.Pattern[str], older: bool) -> tuple[Page, bool]:
    """Looks a few pages beyond `edge`. Returns the last page read, and whether it has a match."""
    for _ in range(_PAGES_PER_SCAN):
        edge = page_before(sources, edge.starts) if older else page_after(sources, edge.ends)
        if any(pattern.search(block.text) for block in edge.blocks):
            return edge, True
        if not (edge.older if older else edge.newer):
            break
    return edge, False


def _merged(
    sources: Sequence[Source], stretches: list[Stretch], direction: int
) -> tuple[list[Block], list[Place], int, bool]:
    """Takes entries only as far in time as every source has been read, and says where each one stopped."""
    read = [
        _entries(source, stretch)[::direction] for source, stretch in zip(sources, stretches, strict=True)
    ]

    def distance(numbered: tuple[int, Entry]) -> float:
        return direction * numbered[1].get("at", 0.0)

    reaches = (max(map(distance, some)) for some, s in zip(read, stretches, strict=True) if some and s.more)
    horizon = min(reaches, default=math.inf)
    runs, cuts, weight, more = [], [], 0, False
    for source, (entries, stretch) in enumerate(zip(read, stretches, strict=True)):
        taken = list(takewhile(lambda numbered: distance(numbered) <= horizon, entries))
        near, far = (stretch.start, stretch.end)[::direction]
        if len(taken) < len(entries):
            far = stretch.place(entries[len(taken)][0] + (direction < 0))
        cuts.append(far)
        runs.append([block for _, entry in taken[::direction] for block in blocks_of(source, entry)])
        weight += abs(far.offset - near.offset) + _BLOCK_OVERHEAD * len(runs[-1])
        more = more or stretch.more or len(taken) < len(entries)
    return list(heapq.merge(*runs, key=lambda block: block.entry.get("at", 0.0))), cuts, weight, more


def _entries(source: Source, stretch: Stretch) -> list[tuple[int, Entry]]:
    """Each with the index of its line."""
    if source.plain:
        return [(0, _output(b"".join(stretch.lines)))] if stretch.lines else []
    return [(index, entry) for index, line in enumerate(stretch.lines) if (entry := parsed(line))]


def _output(lines: bytes) -> Entry:
    return {"kind": "output", "text": decoded(lines).removesuffix("\n")}
