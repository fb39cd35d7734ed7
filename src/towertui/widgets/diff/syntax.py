"""Syntax colours. They come from the file and not from the hunk, which may start inside a string."""

from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from textual.content import Span

from towercore.git.hunks import Line, decoded
from towertui.widgets.diff.contents import LoadedFile, shown

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_CHUNK_LINES = 1000
_LONGEST_LINE = 500  # some lexers take quadratic time on minified code

_TOKEN_LOOKS = {
    "Comment": "comment",
    "Comment.Preproc": "keyword",
    "Generic.Heading": "function",
    "Generic.Subheading": "function",
    "Keyword": "keyword",
    "Keyword.Constant": "constant",
    "Keyword.Type": "type",
    "Literal.Number": "constant",
    "Literal.String": "string",
    "Name.Attribute": "type",
    "Name.Builtin": "type",
    "Name.Class": "function",
    "Name.Constant": "constant",
    "Name.Decorator": "constant",
    "Name.Exception": "type",
    "Name.Function": "function",
    "Name.Tag": "function",
    "Operator.Word": "keyword",
}
SYNTAX_LOOKS = " ".join(_TOKEN_LOOKS.values())

Chunk = tuple[bool, int]
"""Whether it is of the old side, and its number."""


def chunk_of(line: Line) -> Chunk:
    return line.sign == "-", (_number(line) - 1) // _CHUNK_LINES


def colours_of(file: LoadedFile, line: Line) -> list[Span]:
    """None until the line's chunk has been coloured."""
    chunk, index = file.colours.get(chunk_of(line), []), (_number(line) - 1) % _CHUNK_LINES
    return chunk[index] if index < len(chunk) else []


def colour_chunk(file: LoadedFile, chunk: Chunk) -> list[list[Span]]:
    versions, (old, number) = file.diff.versions, chunk
    if not (lexer := _lexer(PurePosixPath(versions.change.path).name)):
        return []
    start, end = number * _CHUNK_LINES, (number + 1) * _CHUNK_LINES
    lines = (versions.old if old else versions.new).split(b"\n", end)[start:end]
    source = "".join(f"{shown(decoded(line)) if len(line) <= _LONGEST_LINE else ''}\n" for line in lines)
    colours: list[list[Span]] = [[]]
    column = 0
    for _, token, text in lexer.get_tokens_unprocessed(source):
        look = _look(token)
        for index, piece in enumerate(text.split("\n")):
            if index:
                colours.append([])
                column = 0
            if look and piece:
                colours[-1].append(Span(column, column + len(piece), look))
            column += len(piece)
    return colours


def _number(line: Line) -> int:
    return line.old if line.sign == "-" else line.new


@lru_cache(maxsize=256)
def _look(token: tuple[str, ...]) -> str:
    looks = (_TOKEN_LOOKS.get(".".join(token[:depth])) for depth in (2, 1))
    return next((f"diff--{look}" for look in looks if look), "")


@lru_cache(maxsize=256)
def _lexer(name: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:
        return None
