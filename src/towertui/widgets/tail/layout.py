"""Lays blocks out as rows, as they are asked for."""

from collections.abc import Hashable

from textual.content import Content

from towercore.model.limits import MIB
from towercore.model.text import counted
from towercore.model.transcript import Entry
from towertui.widgets.literal import coloured_lines, literal_line
from towertui.widgets.pager.fitting import wrapped
from towertui.widgets.tail.blocks import Block
from towertui.widgets.tail.calls import call_rows
from towertui.widgets.tail.prose import FENCE, hanging, prose_rows
from towertui.widgets.tail.rows import GAP, Row, fold_row

_STEPS = {
    "completed": ("  ✓ ", "text--good", "text--muted"),
    "in_progress": ("  ● ", "text--warning", "text--strong"),
}
_PENDING_STEP = ("  ○ ", "text--muted", "")
_FENCE_REACH = 300
_CACHE_WEIGHT = 16 * MIB
_ROW_WEIGHT = 1000


class Layout:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.width = 80
        self._toggled: set[Hashable] = set()
        self._rows: dict[Hashable, list[Row]] = {}
        self._cached = 0

    def is_open(self, block: Block) -> bool:
        return (block.kind == "plan") != (block.key in self._toggled)

    def toggle(self, block: Block) -> None:
        self._toggled ^= {block.key}

    def rows(self, index: int) -> list[Row]:
        block, before = self.blocks[index], self.blocks[index - 1] if index else None
        key = (block, block.ending, before, self.width, self.is_open(block))
        if (rows := self._rows.get(key)) is None:
            if self._cached > _CACHE_WEIGHT:
                self._rows, self._cached = {}, 0
            # Calls and lines of one kind run on; anything else starts a paragraph.
            runs_on = not before or (before.kind == block.kind and block.kind != "message")
            self._rows[key] = rows = self._own_rows(index) if runs_on else [GAP, *self._own_rows(index)]
            # The key keeps the block alive, however little of it shows.
            self._cached += _ROW_WEIGHT * len(rows) + len(block.text)
        return rows

    def output_lines(self, index: int) -> list[str]:
        """For each row of a block of output, the whole line that it is part of."""
        lines = coloured_lines(self.blocks[index].entry["text"])
        whole = [line.plain for line in lines for _ in wrapped(line, self.width)]
        return whole[: self.rows(index)[0] is GAP] + whole

    def _own_rows(self, index: int) -> list[Row]:
        block, width = self.blocks[index], self.width
        entry, text, opened = block.latest, block.latest["text"], self.is_open(block)
        match entry["kind"]:
            case "output":
                return [Row(row) for line in coloured_lines(text) for row in wrapped(line, width)]
            case "text":
                return [Row(row) for row in prose_rows(text, width, self._starts_fenced(index))]
            case "thought":
                return [Row(row.stylize("tail--thought")) for row in prose_rows(text, width)]
            case "tool":
                return call_rows(entry, width, opened)
            case "plan":
                return _plan_rows(entry, width, opened)
            case "briefing":
                size = Content.styled(counted(text.count("\n") + 1, "line"), "text--muted")
                body = prose_rows(text, width - 2) if opened else []
                title = fold_row(Content.styled("Briefing", "text--strong"), size, width, opened)
                return [title, *(Row(row.pad_left(2)) for row in body)]
            case "message":
                sender = literal_line(entry.get("sender", "tower"), "tail--sender")
                edge = Content.styled("┃ ", "tail--sender")
                return [Row(edge + row, "tail--message") for row in [sender, *prose_rows(text, width - 2)]]
            case "state":
                lines = [row for line in coloured_lines(text) for row in wrapped(line, width - 3)]
                return [
                    Row(row.pad_left(3) if n else "── " + row, "tail--state") for n, row in enumerate(lines)
                ]

    def _starts_fenced(self, index: int) -> bool:
        source, fences = self.blocks[index].source, 0
        for block in reversed(self.blocks[max(0, index - _FENCE_REACH) : index]):
            if block.source == source:
                if block.kind != "text":
                    break
                fences += len(FENCE.findall(block.entry["text"]))
        return fences % 2 == 1


def _plan_rows(plan: Entry, width: int, opened: bool) -> list[Row]:
    steps = plan.get("steps", [])
    done = Content.styled(f"{sum(s['status'] == 'completed' for s in steps)}/{len(steps)}", "text--muted")
    rows = [fold_row(Content.styled("Plan", "text--strong"), done, width, opened)]
    for step in steps if opened else ():
        mark, mark_look, look = _STEPS.get(step["status"], _PENDING_STEP)
        rows += map(Row, hanging(Content.styled(mark, mark_look), literal_line(step["text"], look), width))
    return rows
