"""The detached process that runs one agent's turns, and holds its lock for as long as it does.

python -m towercore.agents.supervisor COMMON_DIR NAME LOCK_FD [READY_FD]
"""

import asyncio
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from towercore.agents import launch
from towercore.agents.briefing import briefing, letter
from towercore.agents.command import CommandDriver
from towercore.agents.debrief import debrief
from towercore.agents.host import TurnHost
from towercore.agents.turn import Driver, Outcome
from towercore.config.presets import agent_settings
from towercore.model.agent import Actor, Agent, AgentState, Role
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Status
from towercore.operations import stopping
from towercore.operations.follow_up import READY, queued_for, start_what_is_due
from towercore.operations.session import Session
from towercore.process.doorbell import Doorbell
from towercore.process.locks import Lock
from towercore.store.transcripts import TranscriptWriter
from towercore.workspace.project import Project


class Supervisor:
    def __init__(self, session: Session, ready_fd: int | None) -> None:
        self._session, self._name, self._ready_fd = session, session.actor.name, ready_fd
        self._transcript = TranscriptWriter(session.project.layout.transcript(self._name))
        self._news = asyncio.Event()

    async def run(self) -> Agent | None:
        """The agent at rest, or None if its first start failed and `spawn` is taking it back."""
        bell = Doorbell(self._session.project.layout.doorbell(self._name))

        def rung() -> None:
            bell.clear()
            self._news.set()

        asyncio.get_running_loop().add_reader(bell, rung)
        while True:
            outset = self._session.store.events.last()
            host = TurnHost(self._session, self._transcript, self._news, lambda: self._answer_spawn(READY))
            outcome = await self._turn(host)
            if outcome.failure and self._ready_fd is not None:
                with self._session.write():
                    stopping.settle_mail(self._session, self._session.store.agents.require(self._name))
                self._answer_spawn(os.fsencode(outcome.failure))
                return None
            agent = debrief(self._session, outset, outcome)
            self._answer_spawn(READY)
            if not agent.running:
                text = f"{agent.state}: {agent.reason}" if agent.reason else agent.state.value
                host.record({"kind": "state", "text": text})
                return agent

    def _answer_spawn(self, answer: bytes) -> None:
        if self._ready_fd is not None:
            with suppress(BrokenPipeError), os.fdopen(self._ready_fd, "wb") as pipe:
                pipe.write(answer)
            self._ready_fd = None

    async def _turn(self, host: TurnHost) -> Outcome:
        try:
            if not (driver := self._driver(host)):
                return Outcome()
            self._news.set()  # a ring may have come before anybody listened
            running, attending = asyncio.create_task(driver.run()), asyncio.create_task(host.attend(driver))
            attending.add_done_callback(lambda _: driver.stop())
            try:
                return await running
            finally:
                host.over = True
                self._news.set()
                await attending
        except Exception as error:
            refusal = TowerError.wrapping(error)
            if refusal.code is Code.INTERNAL_ERROR:
                traceback.print_exc()
            return Outcome(failure=f"{refusal.message}\n{refusal.hint}")

    def _driver(self, host: TurnHost) -> Driver | None:
        """Takes the agent's mail for the prompt. None if it was interrupted before it began."""
        project, store = self._session.project, self._session.store
        tip = stopping.workers_tip(self._session, store.agents.require(self._name))
        with self._session.write():
            if (agent := store.agents.require(self._name)).stop == "interrupt":
                return None
            agent = agent.but(stop=None, prompted=False, supervisor_pid=os.getpid(), outset_tip=tip)
            store.agents.put(agent)
            mail = [store.messages.put(it.but(state="delivered")) for it in queued_for(project, agent)]

        settings = agent_settings(project.settings(), agent.preset)
        # With no conversation to go on with, the briefing is all that the agent knows.
        opening = "" if agent.session_id else briefing(project, agent, has_tools=settings.protocol == "acp")
        prompt = "\n\n".join(filter(None, [opening, *map(letter, mail)])) or "Go on."
        turn = launch.prepare(project, agent, settings, f"{prompt}\n")
        if not agent.briefed:
            host.record({"kind": "briefing", "text": opening})
        host.record_mail(mail)
        if settings.protocol == "command":
            return CommandDriver(turn, host)
        from towercore.agents.acp.driver import AcpDriver

        return AcpDriver(turn, host)


def _test_what_it_completed(project: Project, agent: Agent) -> None:
    if agent.role is not Role.WORKER or agent.state is AgentState.RETIRED or not agent.mission_id:
        return
    mission = project.store.mission(agent.mission_id)
    if mission.status is Status.COMPLETED and mission.branch and project.settings().tests.admission != "off":
        from towercore.gate.checks.tester import Tester
        from towercore.operations.landing import try_mission

        try_mission(Tester(project, "tower", background=True), mission.id, again=False)


def main(common_dir: str, name: str, lock_fd: str, ready_fd: str | None = None) -> None:
    project = Project(Path(common_dir))
    with Lock(int(lock_fd)) as lock:
        hired = project.store.agents.require(name)
        session = Session(project, Actor(name, hired.role, hired.mission_id))
        with Lock.take(project.layout.lock(f"after-{name}"), shared=True):
            agent = asyncio.run(Supervisor(session, int(ready_fd) if ready_fd else None).run())
            lock.release()
            if not agent:
                return
            with suppress(TowerError):  # the gate reports the same trouble when it is next asked
                start_what_is_due(project)
                _test_what_it_completed(project, agent)
    project.store.signal()
    with suppress(TowerError):
        start_what_is_due(project)


if __name__ == "__main__":
    main(*sys.argv[1:])
