"""The units that the tail is laid out in: an entry, or a few lines of a long one."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from towercore.model.transcript import Entry
from towertui.widgets.literal import uncoloured

FLOWING = ("output", "text", "thought")
FOLDING = ("tool", "briefing", "plan")

_BLOCK_LINES = 40


@dataclass(eq=False, slots=True)
class Block:
    source: int
    entry: Entry
    ending: "Block | None" = None
    """For the start of a tool call, its latest word, which is shown in its place."""

    @property
    def latest(self) -> Entry:
        return self.ending.entry if self.ending else self.entry

    @property
    def kind(self) -> str:
        return self.entry["kind"]

    @property
    def key(self) -> Hashable:
        """The same when its page is read again."""
        return self.source, self.entry.get("id") or self.entry.get("at")

    @property
    def text(self) -> str:
        """All that it holds, folded or not."""
        entry = self.latest
        parts = [entry["text"], *(step["text"] for step in entry.get("steps", ()))]
        for edit in entry.get("edits", ()):
            parts += [edit["path"], edit["old"] or "", edit["new"]]
        return uncoloured("\n".join(filter(None, [*parts, entry.get("output")])))


def blocks_of(source: int, entry: Entry) -> list[Block]:
    if entry["kind"] not in FLOWING or entry["text"].count("\n") < _BLOCK_LINES:
        return [Block(source, entry)]
    lines = entry["text"].split("\n")
    texts = ("\n".join(lines[start : start + _BLOCK_LINES]) for start in range(0, len(lines), _BLOCK_LINES))
    return [Block(source, {**entry, "text": text}) for text in texts]


def with_calls_joined(blocks: Iterable[Block]) -> list[Block]:
    """A tool call is written twice, and shown once: where it started."""
    joined = []
    running: dict[Hashable, Block] = {}
    for block in blocks:
        if "id" not in block.entry:
            joined.append(block)
            continue
        if start := running.pop(block.key, None):
            start.ending = block
        else:
            joined.append(block)
        if block.entry.get("status") == "running":
            running[block.key] = start or block
    return joined
