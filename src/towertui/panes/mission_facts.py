"""A mission's contract and its worker's words, as the gate pane shows them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from towertui.phrases import progress_of
from towertui.widgets.listing import paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import GOOD, MUTED, STRONG, TITLE, TONES
from towertui.widgets.pager.fitting import spread

if TYPE_CHECKING:
    from towercore.operations.board import Row

_TICKS = {"open": ("○", ""), "done": ("✓", GOOD), "dropped": ("–", MUTED)}


def heading(row: Row, width: int) -> list[Content]:
    mission = row.mission
    title = literal_line(f"{mission.id} {mission.title}", TITLE)
    facts = [
        "survey" if mission.kind == "survey" else mission.fork and mission.branch,
        (mission.tip or "")[:7],
        progress_of(row),
        mission.rounds and f"round {mission.rounds + 1}",
        mission.cost_usd and f"${mission.cost_usd:.2f}",
    ]
    known = " · ".join(str(fact) for fact in facts if fact)
    stage = Content.styled(row.stage.label, TONES[row.stage.tone][1])
    return [spread(title, stage, width), *(paragraph(known, width, MUTED) if known else ())]


def particulars(row: Row, width: int) -> Iterator[Content]:
    mission, completion = row.mission, row.mission.completion

    def section(name: str, text: str) -> list[Content]:
        return [Content.styled(name, STRONG), *paragraph(text, width, indent=2), Content()] if text else []

    if mission.tasks:
        yield Content.styled("Tasks", STRONG)
        for task in mission.tasks:
            first, *rest = paragraph(f"{task.text} ({task.reason})" if task.reason else task.text, width - 4)
            yield Content.assemble("  ", _TICKS[task.status], " ", first)
            yield from (line.pad_left(4) for line in rest)
        yield Content()
    if completion:
        claims = ", ".join(f"{name} exited with {code}" for name, code in completion.claims.items())
        yield from section("Report", completion.report)
        yield from section("Claimed by the worker, and not checked", claims)
    yield from section("Notes", "\n".join(mission.notes))
    yield from section("Scope", "  ".join(mission.scope))
    yield from section("After", " ".join(mission.deps))
    yield from section("Context", mission.context)
