"""The agents that exist, and what each is doing."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import Field

from towercore.model.agent import Agent, AgentState
from towercore.model.errors import Code, TowerError
from towercore.model.record import Words
from towercore.operations.follow_up import is_engaged
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.process.locks import is_held
from towercore.store import transcripts
from towercore.workspace.project import Project, worker_of


class Roster(Request):
    all: bool = Field(default=False, description="Retired agents too.")


class Seen(Agent):
    activity: str = ""
    active_at: float | None = None
    silent: bool = False


class Agents(Result):
    agents: Sequence[Seen]


class AboutAgent(Request):
    target: Words = Field(description="An agent's name, or a mission's id.")


class Tail(AboutAgent):
    last: int = Field(default=50, ge=1, le=100_000)


class Entries(Result):
    agent: str
    entries: Sequence[Any]


def seen(project: Project, agents: Iterable[Agent]) -> tuple[Seen, ...]:
    try:
        stale_after = project.settings().spawn.stale_after
    except TowerError:  # a broken config must not hide who is running
        stale_after = math.inf
    return tuple(_with_activity(project, agent, stale_after) for agent in agents)


def _with_activity(project: Project, agent: Agent, stale_after: float) -> Seen:
    activity, at = transcripts.activity(project.layout.transcript(agent.name)) or ("", None)
    # One that hangs as it starts has a process, and is as silent as one that hangs later.
    should_speak = agent.state is AgentState.WORKING or (
        agent.state is AgentState.STARTING and agent.pid is not None
    )
    silent = should_speak and at is not None and time.time() - at > stale_after
    fields: dict[str, Any] = {**dict(agent), "activity": activity, "active_at": at, "silent": silent}
    return Seen.model_construct(**fields)


def listed(session: Session, agents: Sequence[Agent]) -> Agents:
    return Agents(agents=seen(session.project, agents))


def find(session: Session, target: str) -> list[Agent]:
    """The agent of that name, or those of that mission."""
    if agent := session.store.agents.get(target.lower()):
        return [session.project.as_it_is(agent)]
    if not target[1:].isdigit():
        raise TowerError(
            Code.INVALID_ARGUMENT, f"Nobody is called `{target}`.", "Run `tower roster` to see who is here."
        )
    mission = session.store.mission(target.upper())
    if agents := session.store.agents.about(mission.id):
        return [session.project.as_it_is(agent) for agent in agents]
    raise mission.refusal(
        Code.INVALID_ARGUMENT, f"{mission.id} has no agent.", f"Start one with `tower spawn {mission.id}`."
    )


def is_busy(project: Project, agent: Agent) -> bool:
    """Engaged, or still testing what it completed."""
    return is_engaged(project, agent) or is_held(project.layout.lock(f"after-{agent.name}"), shared=True)


@operation("roster", changes=False)
def roster(session: Session, request: Roster) -> Agents:
    """List the agents, and what each is doing."""
    project = session.project
    return listed(
        session, [*session.store.agents.past(), *project.roster()] if request.all else project.roster()
    )


@operation("tail", changes=False)
def tail(session: Session, request: Tail) -> Entries:
    """Read the end of an agent's transcript."""
    agents = find(session, request.target)
    agent = worker_of(request.target.upper(), agents) or agents[-1]
    path = session.project.layout.transcript(agent.name)
    return Entries(agent=agent.name, entries=transcripts.last_entries(path, request.last))
