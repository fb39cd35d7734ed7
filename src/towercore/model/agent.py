"""Who acts: roles, running agents, and how much Tower does unasked."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from towercore.model.record import Record


class Role(StrEnum):
    WORKER = "worker"
    REVIEWER = "reviewer"
    PLANNER = "planner"
    LEAD = "lead"
    OPERATOR = "operator"
    AUTOPILOT = "autopilot"


class Mode(StrEnum):
    MANUAL = "manual"
    ASSIST = "assist"
    AUTO = "auto"


class AgentState(StrEnum):
    STARTING = "starting"
    WORKING = "working"
    WAITING = "waiting"
    IDLE = "idle"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    LOST = "lost"
    RETIRED = "retired"


class Agent(Record):
    name: str
    role: Role
    preset: str
    mission_id: str | None = None
    cwd: str = ""
    commit: str | None = None
    """What a reviewer or planner was shown."""
    goal: str = ""

    state: AgentState = AgentState.STARTING
    reason: str = ""
    """Why it failed."""
    pid: int | None = None
    supervisor_pid: int | None = None
    stop: Literal["interrupt", "restart"] | None = None
    """What its supervisor has been asked to do with the turn."""
    hired: bool = False
    """False while `spawn` only holds its place."""
    briefed: bool = False
    prompted: bool = False
    """Whether the prompt of its latest turn reached it."""
    outset_tip: str | None = None
    """Where a worker's branch was when the turn under way began."""
    session_id: str | None = None
    crashes: int = 0

    cost_usd: float | None = None
    session_cost_usd: float = 0
    """The running total that the agent last gave for its conversation."""
    context_used: int | None = None
    context_size: int | None = None
    retry_at: float | None = None
    """Set when the provider's rate limit ended its turn."""

    @property
    def running(self) -> bool:
        return self.state in (AgentState.STARTING, AgentState.WORKING, AgentState.WAITING)

    @property
    def mailboxes(self) -> tuple[str, ...]:
        """A worker also gets what was sent to its mission while that had no worker."""
        return (self.name, self.mission_id) if self.role is Role.WORKER and self.mission_id else (self.name,)


@dataclass(frozen=True)
class Actor:
    name: str
    role: Role
    mission_id: str | None = None

    @property
    def spawned(self) -> bool:
        return self.role in (Role.WORKER, Role.REVIEWER, Role.PLANNER)


OPERATOR = Actor("operator", Role.OPERATOR)
LEAD = Actor("lead", Role.LEAD)
AUTOPILOT = Actor("autopilot", Role.AUTOPILOT)
