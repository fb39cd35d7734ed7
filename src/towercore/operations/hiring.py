"""Takes an agent on. Its place is held while its worktree is made, and a refusal leaves nothing behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from towercore.config import presets
from towercore.model.agent import Agent, AgentState, Role
from towercore.model.errors import Code, TowerError
from towercore.operations import stopping
from towercore.operations.follow_up import READY, has_free_slot, queued_for, start_supervisor
from towercore.operations.session import Session
from towercore.process import environment
from towercore.process.locks import Lock
from towercore.workspace import worktrees


@dataclass(frozen=True)
class Vacancy:
    session: Session
    agent: Agent
    lock: Lock
    predecessors: tuple[Agent, ...]

    def fill(self, cwd: Path | str, commit: str | None = None, goal: str = "") -> None:
        """Starts the agent, and returns once its program is running."""
        session, store, name = self.session, self.session.store, self.agent.name
        for old in self.predecessors:  # first, because nobody would come back for a retired one's checkout
            clear_away(session, old)
        with session.write() as log:
            store.agents.update(name, hired=True, cwd=str(cwd), commit=commit, goal=goal)
            for old in self.predecessors:
                for message in queued_for(session.project, old) if old.role is Role.WORKER else ():
                    store.messages.put(message.but(to=old.mission_id))
                store.agents.update(old.name, state=AgentState.RETIRED)
            log("agent-spawned", self.agent.mission_id, agent=name, preset=self.agent.preset)
        reader, writer = os.pipe()
        with os.fdopen(reader, "rb") as answers:
            try:
                start_supervisor(session.project, name, self.lock, writer)
            finally:
                os.close(writer)
                self.lock.release()
            answer = answers.read()
        if answer != READY:
            with session.write() as log:
                for old in self.predecessors:
                    if old.role is Role.WORKER:
                        store.agents.put(old)
                log("spawn-failed", self.agent.mission_id, agent=name)
            why = os.fsdecode(answer) or f"Its supervisor died; see {session.project.layout.errors}."
            raise TowerError(Code.SPAWN_FAILED, f"{name} could not start. {why}")


def clear_away(session: Session, agent: Agent) -> None:
    """A reviewer's or planner's checkout is thrown away with it."""
    if agent.role is not Role.WORKER and agent.cwd:
        worktrees.remove(session.project, Path(agent.cwd))


def _predecessors(session: Session, role: Role, mission_id: str | None) -> list[Agent]:
    return [it for it in session.project.roster() if (it.role, it.mission_id) == (role, mission_id)]


def _check_place(session: Session, role: Role, mission_id: str | None, takeover: bool) -> list[Agent]:
    predecessors = _predecessors(session, role, mission_id)
    for old in predecessors:
        if old.running:
            hint = f"Wait for it, or run `tower interrupt {old.name}`."
            raise TowerError(Code.WORKER_BUSY, f"{old.name} is {old.state}.", hint)
        never_ran = old.state is AgentState.LOST and not old.briefed
        if role is Role.WORKER and not takeover and not never_ran:
            raise TowerError(
                Code.TAKEOVER_REQUIRED, f"{mission_id} has {old.name}, which is {old.state}.", "", mission_id
            )
    if role is Role.WORKER and not has_free_slot(session.project, session.project.roster()):
        raise TowerError(Code.WORKER_LIMIT, "Every worker slot is in use.")
    return predecessors


def _check_program(session: Session, preset: str) -> None:
    settings = session.project.settings()
    agent = presets.agent_settings(settings, preset)
    if not presets.is_in_worktree(agent.command[0]):
        presets.launch_command(agent, environment.isolated() | agent.env)
    if (lease := settings.spawn.require_lease) and not session.store.leases.get(lease):
        raise TowerError(
            Code.LEASE_REQUIRED, f"Nobody holds the lease `{lease}`.", f"Run `tower lease acquire {lease}`."
        )


@contextmanager
def vacancy(
    session: Session, role: Role, preset: str, mission_id: str | None, takeover: bool = False
) -> Iterator[Vacancy]:
    project, store = session.project, session.store
    _check_program(session, preset)
    for old in _check_place(session, role, mission_id, takeover):
        takeover |= bool(stopping.take_back(session, old.name))
    with session.write():
        for held in store.agents.live():
            if not held.hired and not project.as_it_is(held).running:  # by a spawn that was killed
                store.agents.delete(held.name)
        predecessors = _check_place(session, role, mission_id, takeover)
        stem = f"{role}-{mission_id.lower()}" if mission_id else str(role)
        name = next(it for n in count(1) if not store.agents.get(it := stem if n == 1 else f"{stem}-{n}"))
        lock = Lock.within(
            project.layout.agent_lock(name), 10, f"{name} is still being started by another command."
        )
        agent = store.agents.put(Agent(name=name, role=role, preset=preset, mission_id=mission_id))
    try:
        with lock:
            yield Vacancy(session, agent, lock, tuple(predecessors))
    except BaseException as error:
        # A Ctrl-C that comes once the supervisor is on its way must not pull the agent from under it.
        if not (isinstance(error, KeyboardInterrupt) and store.agents.require(name).hired):
            with session.write():
                store.agents.delete(name)
            project.layout.transcript(name).unlink(missing_ok=True)
        raise
