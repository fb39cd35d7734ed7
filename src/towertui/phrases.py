"""Wording that the command line and the control room share."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from towercore.model.agent import Agent
    from towercore.operations.board import Board, Row

_COMMIT_FIELDS = ("tip", "old_tip", "commit")
_ENVELOPE = ("seq", "at", "type", "actor", "mission_id")


def compact(number: int) -> str:
    return str(number) if number < 10_000 else f"{number // 1000}k"


def progress_of(row: Row) -> str:
    """Tasks done, commits ahead and lines changed."""
    mission, prospect = row.mission, row.facts and row.facts.prospect
    parts = [
        mission.tasks and f"{len(mission.tasks) - len(mission.open_tasks)}/{len(mission.tasks)}",
        prospect and prospect.ahead and f"↑{prospect.ahead}",
        row.added and f"+{compact(row.added)}",
        row.removed and f"-{compact(row.removed)}",
    ]
    return " ".join(str(part) for part in parts if part)


def standing_of_base(board: Board) -> str:
    """Follows the base's name: its tip, and how it differs from its upstream."""
    name, ahead, behind = board.upstream or ("", 0, 0)
    return f" {(board.base_tip or '')[:7]}" + (f" ↑{ahead} ↓{behind} {name}" if ahead or behind else "")


def usage_of(agent: Agent) -> str:
    context = f"{(agent.context_used or 0) / agent.context_size:.0%}" if agent.context_size else ""
    return " ".join(filter(None, (f"${agent.cost_usd:.2f}" if agent.cost_usd else "", context)))


def event_details(event: dict[str, Any]) -> tuple[str, str]:
    """The local time of an event, and what is particular to it."""

    def shown(key: str, value: object) -> str:
        text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        return f"{key}: {text[:7] if key in _COMMIT_FIELDS else text}"

    when = datetime.fromisoformat(event["at"]).astimezone().strftime("%m-%d %H:%M:%S")
    return when, " · ".join(
        shown(key, value) for key, value in event.items() if value and key not in _ENVELOPE
    )
