"""Compares two texts. It needs no repository, so no setting or attribute can hide a change from it."""

from collections.abc import Iterator
from itertools import accumulate
from operator import itemgetter, mul
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pygit2 import DiffHunk, Patch


class Line(NamedTuple):
    sign: str
    """`+`, `-`, a space, or a backslash for Git's remark that the line above has no newline."""
    old: int
    new: int
    """Line numbers, from 1. Zero on a side that does not have the line."""
    text: str


class Hunk(NamedTuple):
    header: str
    lines: list[Line]


def hunks(old: bytes, new: bytes) -> list[Hunk]:
    patch = _patch(old, new)
    texts = decoded(patch.data).removesuffix("\n").replace("\n\\ ", "\n\\").split("\n@@ ")[1:]
    return [_hunk(hunk, text.split("\n")[1:]) for hunk, text in zip(patch.hunks, texts, strict=True)]


def _hunk(hunk: "DiffHunk", rows: list[str]) -> Hunk:
    """A column at a time: a loop over pygit2's own lines takes twice as long."""
    signs = "".join(map(itemgetter(0), rows))

    def numbers(side: str, first: int) -> Iterator[int]:
        present = [*map(side.__contains__, signs)]
        return map(mul, accumulate(present, initial=first), present)

    texts = map(itemgetter(slice(1, None)), rows)
    columns = zip(signs, numbers(" -", hunk.old_start), numbers(" +", hunk.new_start), texts, strict=True)
    return Hunk(hunk.header.rstrip(), [*map(Line._make, columns)])


def hunks_text(old: bytes, new: bytes) -> str:
    """A unified diff from its first `@@` on."""
    _header, marker, rest = decoded(_patch(old, new).data).partition("\n@@ ")
    return marker[1:] + rest


def moved_line(old: bytes, new: bytes, line: int) -> int | None:
    """Where a line of `old` is in `new`. None if it was changed or removed."""
    shift = 0
    for hunk in _patch(old, new, context=0).hunks:
        # A hunk that only adds names the line that it comes after.
        first = hunk.old_start if hunk.old_lines else hunk.old_start + 1
        if line < first:
            break
        if line < first + hunk.old_lines:
            return None
        shift += hunk.new_lines - hunk.old_lines
    return line + shift


def decoded(content: bytes) -> str:
    return content.decode("utf-8", "surrogateescape")


def _patch(old: bytes, new: bytes, context: int = 3) -> "Patch":
    from pygit2 import Patch
    from pygit2.enums import DiffOption

    flags = DiffOption.FORCE_TEXT | DiffOption.INDENT_HEURISTIC
    return Patch.create_from(old, new, flag=flags, context_lines=context)
