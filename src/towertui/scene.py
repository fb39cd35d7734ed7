"""What the operator was looking at when they pressed a key."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from towercore.operations.board import Board, Row
    from towercore.operations.roster import Seen


class Inapplicable(Exception):
    """Why a key does nothing here, in words for the operator."""


@dataclass(frozen=True)
class Scene:
    board: Board
    mission_id: str | None = None
    agent_name: str | None = None
    """Set while the selection was made in the roster or the inbox."""

    @property
    def row(self) -> Row | None:
        return self.board.row(self.mission_id)

    @property
    def agents(self) -> list[Seen]:
        """The selected agent, or else those of the selected mission: the likeliest to be meant first."""
        if self.agent_name and (named := [it for it in self.board.agents if it.name == self.agent_name]):
            return named
        own = [it for it in self.board.agents if self.mission_id and it.mission_id == self.mission_id]
        return sorted(own, key=lambda agent: (not agent.running, agent.role != "worker"))

    @property
    def latest_to_speak(self) -> list[Seen]:
        """One of `agents`, if there is any."""
        running = [agent for agent in self.agents if agent.running]
        return (running or sorted(self.agents, key=lambda agent: -(agent.active_at or 0)))[:1]

    def require_row(self) -> Row:
        if not self.row:
            raise Inapplicable("No mission is selected.")
        return self.row

    def require_open(self) -> Row:
        if (row := self.require_row()).mission.closed:
            raise Inapplicable(f"{row.mission.id} is {row.mission.phase}.")
        return row

    def require_branch(self) -> Row:
        mission = (row := self.require_open()).mission
        if mission.kind == "survey":
            raise Inapplicable(f"{mission.id} is a survey, so it has no branch.")
        if not mission.fork:
            raise Inapplicable(f"{mission.id} has not started.")
        return row
