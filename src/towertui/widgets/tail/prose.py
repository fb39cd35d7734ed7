"""Light Markdown, a line at a time, because prose arrives that way."""

import re

from textual.content import Content

from towertui.widgets.literal import literal_text
from towertui.widgets.pager.fitting import chopped, wrapped

FENCE = re.compile(r"^ *(?:```|~~~)[^`\n]*$", re.MULTILINE)

_HEADING = re.compile(r"#{1,6} +(.*)")
_LEAD = re.compile(r"( *)(?:([-*+]) +|(\d{1,3}[.)] +)|(>) ?)?")
_INLINE = re.compile(
    r"`(?P<code>[^`]{1,500})`"
    r"|\*\*(?P<bold>[^\s*][^*]{0,500})\*\*"
    r"|(?<![\w*/.])\*(?P<italic>\w[^*]{0,500})(?<![\s/.])\*(?![\w*])"
    r"|(?<!\w)\[(?P<link>[^\[\]]{1,200})\](?=\(https?://)"
)


def prose_rows(text: str, width: int, fenced: bool = False) -> list[Content]:
    """`fenced` says that the text starts inside a block of code."""
    rows = []
    for line in literal_text(text).split("\n"):
        if FENCE.match(line):
            fenced = not fenced
            rows.append(Content.styled(line, "tail--rule"))
        elif fenced:
            rows += [row.pad_left(2) for row in chopped(Content.styled(line, "tail--code"), width - 2)]
        elif heading := _HEADING.fullmatch(line):
            rows += wrapped(_inline(heading[1]).stylize_before("tail--heading"), width)
        else:
            rows += _paragraph(line, width)
    return rows


def hanging(lead: Content, text: Content, width: int) -> list[Content]:
    first, *rest = wrapped(text, width - lead.cell_length)
    return [lead + first, *(row.pad_left(lead.cell_length) for row in rest)]


def _paragraph(line: str, width: int) -> list[Content]:
    match = _LEAD.match(line)
    assert match
    indent, bullet, number, quote = match.groups()
    mark = "• " if bullet else "▎ " if quote else number or ""
    return hanging(
        Content.styled(indent[: width // 2] + mark, "text--muted"), _inline(line[match.end() :]), width
    )


def _inline(text: str) -> Content:
    parts: list[str | Content] = []
    end = 0
    for match in _INLINE.finditer(text):
        kind = str(match.lastgroup)
        inner = Content(match[kind]) if kind == "code" else _inline(match[kind])
        parts += [
            text[end : match.start()],
            inner.stylize_before(f"tail--{kind}"),
            " " if kind == "link" else "",
        ]
        end = match.end()
    return Content.assemble(*parts, text[end:])
