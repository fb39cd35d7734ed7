"""`MISSIONS.md`: the board, for people."""

from collections.abc import Sequence

from towercore.model.mission import Mission
from towercore.model.text import markdown

RECENT = 20


def _row(mission: Mission) -> str:
    tasks = f"{len(mission.tasks) - len(mission.open_tasks)}/{len(mission.tasks)}"
    cells = (
        mission.id,
        mission.title,
        mission.status,
        tasks,
        ", ".join(mission.scope),
        ", ".join(mission.deps),
    )
    return f"| {' | '.join(map(markdown, cells))} |"


def _table(heading: str, missions: Sequence[Mission]) -> list[str]:
    columns = ["| Id | Title | Status | Tasks | Scope | After |", "|---|---|---|---|---|---|"]
    return ["", f"## {heading}", "", *columns, *map(_row, missions)] if missions else []


def render(unfinished: Sequence[Mission], finished: Sequence[Mission]) -> str:
    lines = ["# Missions", "", "Tower rewrites this file on every change."]
    return "\n".join([*lines, *_table("Open", unfinished), *_table("Latest finished", finished), ""])
