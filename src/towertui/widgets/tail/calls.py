"""Lays out a tool call: one row when folded, and its edits and output when open."""

from collections.abc import Iterator

from textual.content import Content

from towercore.git.hunks import Hunk, hunks
from towercore.model.text import counted, encodable
from towercore.model.transcript import Edit, Entry
from towertui.widgets.literal import coloured_lines, literal, literal_line, literal_text
from towertui.widgets.pager.changed_lines import LINE_LOOKS, SIGN_LOOKS, changed_words, paired, tally, twins
from towertui.widgets.pager.fitting import chopped, ending
from towertui.widgets.tail.rows import Row, fold_row

_MARKS = {
    "running": ("● ", "text--warning"),
    "completed": ("✓ ", "text--good"),
    "failed": ("✗ ", "text--bad"),
}
_EDGE = Content.styled("  │ ", "tail--rule")


def call_rows(call: Entry, width: int, opened: bool) -> list[Row]:
    output, status = call.get("output", "").rstrip(), call.get("status", "completed")
    edits = [(edit["path"], _hunks(edit)) for edit in call.get("edits", ())]
    signs = [line.sign for _, found in edits for hunk in found for line in hunk.lines]
    size = tally(signs.count("+"), signs.count("-"))
    if output and not size:
        size = Content.styled(counted(output.count("\n") + 1, "line"), "text--muted")
    first_line, more_lines, _ = call["text"].strip().partition("\n")
    title = Content.assemble(
        _MARKS.get(status, ""), literal_line(first_line[:500]), " …" if more_lines else ""
    )
    cut = bool(more_lines) or title.cell_length + size.cell_length + 4 > width
    rows = [fold_row(title, size, width, opened if output or edits or cut else None)]

    inner = width - _EDGE.cell_length
    if opened:
        lines = literal(call["text"], "tail--code").split("\n") if cut else []
        rows += [Row(_EDGE + row) for line in lines for row in chopped(line, inner)]
        for path, found in edits:
            rows.append(Row(_EDGE + ending(literal_line(path, "text--strong"), inner)))
            rows += _edit_rows(found, inner)
        lines = coloured_lines(output) if output else []
        rows += [Row(_EDGE + row) for line in lines for row in chopped(line, inner)]
    elif status == "failed" and output:
        last_words = coloured_lines(output.rpartition("\n")[2][:1000])[0]
        rows.append(Row(Content.styled("  └ ", "tail--rule") + last_words.stylize_before("text--muted")))
    return rows


def _hunks(edit: Edit) -> list[Hunk]:
    # An edit is often a fragment, whose lack of a last newline means nothing.
    old, new = (
        encodable(text.removesuffix("\n") + "\n").encode() if text else b""
        for text in (edit["old"], edit["new"])
    )
    return hunks(old, new)


def _edit_rows(found: list[Hunk], width: int) -> Iterator[Row]:
    for index, hunk in enumerate(found):
        if index:
            yield Row(_EDGE + Content.styled("⋯", "text--muted"))
        others = twins(list(paired(hunk.lines)))
        for line in hunk.lines:
            text, twin = literal_text(line.text), others.get(line)
            code = Content(text, changed_words(line.sign, text, literal_text(twin.text)) if twin else [])
            for row in chopped(code, width - 2):
                signed = Content.assemble((f"{line.sign} ", SIGN_LOOKS.get(line.sign, "")), row)
                padded = signed.pad_right(max(0, width - signed.cell_length))
                yield Row(_EDGE + padded.stylize_before(LINE_LOOKS.get(line.sign, "")))
