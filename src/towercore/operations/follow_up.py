"""Starts whatever a change has made due: turns for agents with mail, and the autopilot."""

from collections.abc import Sequence
from contextlib import suppress

from towercore.model.agent import Agent, AgentState, Mode, Role
from towercore.model.errors import TowerError
from towercore.model.message import Message
from towercore.operations.session import Session
from towercore.process import doorbell
from towercore.process.detached import start_detached
from towercore.process.locks import Lock
from towercore.workspace.project import Project

READY = b"ready"
"""What a new supervisor answers once the agent's process exists. Anything else says why it does not."""

_WAKEABLE = (AgentState.IDLE, AgentState.INTERRUPTED, AgentState.FAILED)


def follow_up(session: Session) -> None:
    """It never fails the change that it follows: the next one tries again."""
    project = session.project
    with suppress(TowerError, OSError):
        if session.actor.spawned:
            # Anything started from here would be in the agent's process tree, and end with its turn.
            doorbell.ring(project.layout.doorbell(session.actor.name))
        else:
            start_what_is_due(project)


def start_what_is_due(project: Project) -> None:
    waiting = {message.to for message in project.store.messages.live() if message.state == "queued"}
    roster = project.roster() if waiting else []
    for agent in roster:
        if waiting.intersection(agent.mailboxes) and _may_wake(project, agent, roster):
            _wake(project, agent.name)
    if project.store.mode is not Mode.MANUAL and (lock := Lock.attempt(project.layout.lock("autopilot"))):
        with lock:
            start_detached(
                "towercore.autopilot", project.common_dir, lock.fd, log=project.layout.errors, fds=[lock.fd]
            )


def queued_for(project: Project, agent: Agent) -> list[Message]:
    return [it for it in project.store.messages.live() if it.to in agent.mailboxes and it.state == "queued"]


def has_turn_due(project: Project, agent: Agent) -> bool:
    mission = project.store.mission(agent.mission_id) if agent.mission_id else None
    if mission and (mission.closed or mission.paused):
        return False
    return any(message.wakes for message in queued_for(project, agent))


def is_engaged(project: Project, agent: Agent) -> bool:
    """Running, or about to run again."""
    return agent.running or (agent.state in _WAKEABLE and has_turn_due(project, agent))


def has_free_slot(project: Project, roster: Sequence[Agent]) -> bool:
    running = sum(agent.running and agent.role is Role.WORKER for agent in roster)
    return running < project.settings().spawn.max_live_workers


def _may_wake(project: Project, agent: Agent, roster: Sequence[Agent]) -> bool:
    if agent.state not in _WAKEABLE or (agent.role is Role.WORKER and not has_free_slot(project, roster)):
        return False
    # A successor holds the place while the worktree is set up, and will get the mail.
    replaced = any(it.running and (it.role, it.mission_id) == (agent.role, agent.mission_id) for it in roster)
    return not replaced and has_turn_due(project, agent)


def _wake(project: Project, name: str) -> None:
    # If its last supervisor still holds the lock, that one looks for mail after letting go.
    if not (lock := Lock.attempt(project.layout.agent_lock(name))):
        return
    with lock:
        with project.store.write("tower") as log:
            agent = project.store.agents.require(name)
            if not _may_wake(project, agent, project.roster()):  # now that nobody else can write
                return
            project.store.agents.put(
                agent.but(state=AgentState.STARTING, reason="", stop=None, retry_at=None)
            )
            log("agent-woken", agent.mission_id, agent=name)
        start_supervisor(project, name, lock)


def start_supervisor(project: Project, name: str, lock: Lock, *ready_fd: int) -> None:
    """The lock is handed over still held, so there is no instant at which the agent looks lost."""
    fds = (lock.fd, *ready_fd)
    start_detached(
        "towercore.agents.supervisor", project.common_dir, name, *fds, log=project.layout.errors, fds=fds
    )
