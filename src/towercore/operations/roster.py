"""Agents that exist: seeing them, stopping them, and taking back those that were lost."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import Field

from towercore.model.agent import Agent, AgentState
from towercore.model.errors import Code, TowerError
from towercore.model.record import Words
from towercore.operations.follow_up import has_turn_due, queued_for
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.process import doorbell, environment
from towercore.process.locks import Lock, is_held, wait_until
from towercore.store import transcripts
from towercore.workspace.project import Project, worker_of

_STOP_SECONDS = 40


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


def _listed(session: Session, agents: Sequence[Agent]) -> Agents:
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


def stop_turns(session: Session, agents: Sequence[Agent]) -> None:
    """Returns once their processes are gone."""
    project, store = session.project, session.store
    with session.write() as log:
        for agent in (store.agents.get(it.name) for it in agents):
            if not agent or agent.state is AgentState.RETIRED:
                continue
            for message in queued_for(project, agent):  # or this mail would start it again at once
                store.messages.put(message.but(wakes=False))
            if agent.running:
                store.agents.put(agent.but(stop="interrupt"))
                log("interrupt-requested", agent.mission_id, agent=agent.name)
    for agent in agents:
        doorbell.ring(project.layout.doorbell(agent.name))

    def stopped(name: str) -> bool:
        agent = store.agents.get(name)
        return not agent or agent.stop is None or not project.as_it_is(agent).running

    if not wait_until(lambda: all(stopped(agent.name) for agent in agents), _STOP_SECONDS):
        hint = "It stops as soon as it can; `tower roster` shows when."
        raise TowerError(Code.WORKSPACE_BUSY, f"{agents[0].name} has not stopped yet.", hint)
    for agent in agents:
        take_back(session, agent.name)


def take_back(session: Session, name: str) -> Agent | None:
    """If the agent is lost, ends what it left running and marks it interrupted."""
    from towercore.process.tree import end_processes

    project, store = session.project, session.store
    if not (agent := store.agents.get(name)) or not agent.running:
        return None
    if not (lock := Lock.attempt(project.layout.agent_lock(name))):
        return None
    with lock:
        end_processes(mark=environment.mark(name, project.layout.root))
        with session.write() as log:
            if not (agent := store.agents.get(name)) or not agent.running:
                return None
            log("agent-adopted", agent.mission_id, agent=name)
            return put_to_rest(session, agent.but(crashes=agent.crashes + 1), AgentState.INTERRUPTED)


def put_to_rest(session: Session, agent: Agent, state: AgentState, reason: str = "") -> Agent:
    """Part of the caller's write."""
    settle_mail(session, agent)
    return session.store.agents.put(
        agent.but(state=state, reason=reason, stop=None, pid=None, supervisor_pid=None)
    )


def settle_mail(session: Session, agent: Agent) -> None:
    """At the end of a turn: what it was given is read, and what it asked is withdrawn."""
    for message in session.store.messages.live():
        if message.sender == agent.name and message.awaits_answer:
            session.store.messages.put(message.but(answer="withdrawn", state="read"))
        elif message.to in agent.mailboxes and message.state == "delivered":
            # Mail taken for a prompt that was never given goes back in the queue.
            session.store.messages.put(
                message.but(state="read") if agent.prompted else message.but(state="queued", wakes=False)
            )


def is_busy(project: Project, agent: Agent) -> bool:
    """Running, about to run again, or still testing what it completed."""
    if agent.running or is_held(project.layout.lock(f"after-{agent.name}"), shared=True):
        return True
    return agent.state not in (AgentState.LOST, AgentState.RETIRED) and has_turn_due(project, agent)


@operation("roster", changes=False)
def roster(session: Session, request: Roster) -> Agents:
    """List the agents, and what each is doing."""
    project = session.project
    return _listed(
        session, [*session.store.agents.past(), *project.roster()] if request.all else project.roster()
    )


@operation("interrupt")
def interrupt(session: Session, request: AboutAgent) -> Agents:
    """End an agent's turn and every process that it started. Its files are kept."""
    agents = [agent for agent in find(session, request.target) if agent.state is not AgentState.RETIRED]
    stop_turns(session, agents)
    names = {agent.name for agent in agents}
    return _listed(session, [agent for agent in session.project.roster() if agent.name in names])


@operation("adopt")
def adopt(session: Session, request: Request) -> Agents:
    """End what lost agents left running, and mark them interrupted. A message then wakes them."""
    lost = [agent for agent in session.project.roster() if agent.state is AgentState.LOST]
    return _listed(session, [agent for it in lost if (agent := take_back(session, it.name))])


@operation("tail", changes=False)
def tail(session: Session, request: Tail) -> Entries:
    """Read the end of an agent's transcript."""
    agents = find(session, request.target)
    agent = worker_of(request.target.upper(), agents) or agents[-1]
    path = session.project.layout.transcript(agent.name)
    return Entries(agent=agent.name, entries=transcripts.last_entries(path, request.last))
