"""Pieces of output for people. Whatever comes from outside passes through `cell` or `block`."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import click

from towercore.model.text import one_line, visible

if TYPE_CHECKING:
    from towercore.model.record import Blocker

_COLOURS = {
    "green": "ok ready merged completed fixed closed added idle",
    "red": "fail failed lost blocked attention deleted",
    "yellow": "warn waiting paused interrupted untested",
    "cyan": "active working starting busy",
}
_COLOUR_OF = {word: colour for colour, words in _COLOURS.items() for word in words.split()}


def cell(value: object) -> str:
    return "" if value is None else one_line(str(value))


def block(text: str, indent: str = "  ") -> Iterator[str]:
    return (f"{indent}{line}" for line in visible(text).split("\n"))


def dim(text: str) -> str:
    return click.style(text, dim=True)


def bold(text: str) -> str:
    return click.style(text, bold=True)


def toned(word: str, tone: str | None = None) -> str:
    return click.style(cell(word), fg=_COLOUR_OF.get(tone or word))


def _width(text: str) -> int:
    plain = click.unstyle(text)
    return sum(
        0 if unicodedata.combining(it) else 1 + (unicodedata.east_asian_width(it) in "WF") for it in plain
    )


def table(headings: str, rows: Iterable[Sequence[str]], empty: str = "") -> Iterator[str]:
    lines: list[Sequence[str]] = [[*map(dim, headings.split())], *rows]
    if len(lines) == 1:
        yield empty
        return
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "  ".join(
            text + " " * (width - _width(text)) for text, width in zip(line, widths, strict=True)
        ).rstrip()


def blockers(found: Iterable["Blocker"], *, warning: bool = False) -> Iterator[str]:
    for blocker in found:
        label = click.style(
            f"{'!' if warning else '✗'} [tower:{blocker.code}]", fg="yellow" if warning else "red"
        )
        first, *rest = block(blocker.detail, "    ")
        yield from (f"{label} {first.lstrip()}", *rest, dim(f"    {cell(blocker.hint)}"))
