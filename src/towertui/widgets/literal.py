"""The one way for outside text to reach the screen: never as markup, never as a command to the terminal."""

import re
from functools import lru_cache

from rich.style import Style as RichStyle
from textual.color import Color
from textual.content import Content, Span
from textual.style import Style

from towercore.model.text import one_line, visible

TAB_SIZE = 4

_COLOUR = re.compile(r"(\x1b\[[0-9;:]{0,64}m)")
# Tools send these along with colour, and they carry nothing to read.
_NOISE = re.compile(r"\x1b\[[0-2]?K|\x1b\(B|\x1b\[\?25[hl]|\r+$", re.MULTILINE)


def literal(text: str, style: str = "") -> Content:
    """Keeps newlines, and turns tabs into spaces."""
    return Content.styled(literal_text(text), style)


def literal_line(text: str, style: str = "") -> Content:
    """Shows newlines and tabs as symbols, for a row or a title."""
    return Content.styled(one_line(text), style)


def literal_text(text: str) -> str:
    """The characters that `literal` shows."""
    return visible(text).expandtabs(TAB_SIZE)


def coloured_lines(text: str) -> list[Content]:
    """A program's output, line by line. Of its escape sequences, only colour and emphasis are obeyed."""
    text = _NOISE.sub("", text)
    if "\x1b" not in text:
        return [Content(line) for line in visible(text).expandtabs().split("\n")]

    from rich.ansi import AnsiDecoder

    decoder = AnsiDecoder()
    lines = []
    for line in text.split("\n"):
        parts = _COLOUR.split(line)
        parts[::2] = map(visible, parts[::2])
        decoded = decoder.decode_line("".join(parts))
        decoded.expand_tabs()
        spans = [Span(a, b, _legible(style)) for a, b, style in decoded.spans if isinstance(style, RichStyle)]
        lines.append(Content(decoded.plain, spans))
    return lines


def uncoloured(text: str) -> str:
    """What `coloured_lines` shows, for searching and copying."""
    return visible(_COLOUR.sub("", _NOISE.sub("", text)))


@lru_cache(maxsize=1024)
def _legible(style: RichStyle) -> Style:
    """Leaves out blinking and concealment."""
    return Style(
        background=Color.from_rich_color(style.bgcolor)
        if style.bgcolor and not style.bgcolor.is_default
        else None,
        foreground=Color.from_rich_color(style.color) if style.color and not style.color.is_default else None,
        bold=style.bold,
        dim=style.dim,
        italic=style.italic,
        underline=style.underline,
    )
