"""Finds which removed line became which added line, and what changed within them."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest
from typing import NamedTuple

from textual.content import Content, Span

from towercore.git.hunks import Line

LINE_LOOKS = {"+": "pager--added", "-": "pager--removed"}
SIGN_LOOKS = {"+": "text--good", "-": "text--bad"}

_WORD_LOOKS = {"+": "pager--added-word", "-": "pager--removed-word"}
_TOKEN = re.compile(r"\w+|\s+|.")
_MOST_TOKENS = 200  # matching is quadratic
_MOST_PAIRINGS = 100


class Pair(NamedTuple):
    old: Line | None
    new: Line | None


def tally(added: int, removed: int) -> Content:
    signed = (("+", added), ("-", removed))
    return Content(" ").join(Content.styled(f"{sign}{n}", SIGN_LOOKS[sign]) for sign, n in signed if n)


def paired(lines: Sequence[Line]) -> Iterator[Pair]:
    """An unchanged line is paired with itself."""
    removed: list[Line] = []
    added: list[Line] = []
    notes: dict[str, Line] = {}
    for line in lines:
        if line.sign == "\\":
            notes["+" if added else "-" if removed else " "] = line
        elif line.sign == " ":
            if removed or added:
                yield from _aligned(removed, added)
                removed, added = [], []
            yield Pair(line, line)
        else:
            (added if line.sign == "+" else removed).append(line)
    yield from _aligned(removed, added)
    if notes:
        yield Pair(notes.get("-") or notes.get(" "), notes.get("+") or notes.get(" "))


def twins(pairs: Sequence[Pair]) -> dict[Line, Line]:
    """For each line that was replaced or is a replacement, the other one."""
    forwards = {old: new for old, new in pairs if old and new and old is not new}
    return forwards | {new: old for old, new in forwards.items()}


def changed_words(sign: str, text: str, twin: str) -> list[Span]:
    """None if the lines have so little in common that marks would be noise."""
    old, new = (_TOKEN.findall(side) for side in ((text, twin) if sign == "-" else (twin, text)))
    if max(len(old), len(new)) > _MOST_TOKENS:
        return [_between_common_ends(sign, text, twin)]
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    common = sum(len("".join(old[a : a + size]).strip()) for a, _, size in matcher.get_matching_blocks())
    if common < 0.4 * min(len(text.strip()), len(twin.strip())):
        return []
    offsets = [0, *accumulate(map(len, old if sign == "-" else new))]
    ranges = (code[1:3] if sign == "-" else code[3:5] for code in matcher.get_opcodes() if code[0] != "equal")
    return [Span(offsets[start], offsets[end], _WORD_LOOKS[sign]) for start, end in ranges if start < end]


def _between_common_ends(sign: str, text: str, twin: str) -> Span:
    def common(one: str, other: str) -> int:
        differing = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
        return next(differing, min(len(one), len(other)))

    start = common(text, twin)
    return Span(start, len(text) - common(text[start:][::-1], twin[start:][::-1]), _WORD_LOOKS[sign])


def _aligned(removed: list[Line], added: list[Line]) -> Iterator[Pair]:
    """Slides the shorter run along the longer, to where they share the most words."""
    shorter, longer = sorted((removed, added), key=len)
    shifts, shift = range(len(longer) - len(shorter) + 1), 0
    if len(shifts) > 1 and 0 < len(shifts) * len(shorter) <= _MOST_PAIRINGS:
        few, many = ([set(_TOKEN.findall(line.text[:200])) for line in run] for run in (shorter, longer))
        shift = max(shifts, key=lambda by: sum(len(a & b) for a, b in zip(few, many[by:], strict=False)))
    slid: list[Line | None] = [*[None] * shift, *shorter]
    return map(Pair._make, zip_longest(slid, added) if shorter is removed else zip_longest(removed, slid))
