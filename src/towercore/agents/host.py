"""The supervisor's side of one turn: what a driver reports goes to the store, and the store's news back."""

import asyncio
import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from towercore.agents.briefing import letter
from towercore.agents.debrief import outdate_failures
from towercore.agents.turn import Driver
from towercore.config.settings import Settings
from towercore.model.agent import Agent, AgentState
from towercore.model.errors import TowerError
from towercore.model.message import TOWER, Message
from towercore.model.transcript import Entry
from towercore.operations.follow_up import queued_for, start_what_is_due
from towercore.operations.mail import post
from towercore.operations.missions import pause
from towercore.operations.session import Session
from towercore.store.transcripts import TranscriptWriter


class TurnHost:
    def __init__(
        self,
        session: Session,
        transcript: TranscriptWriter,
        news: asyncio.Event,
        on_start: Callable[[], None],
    ) -> None:
        self._session, self._store, self._name = session, session.store, session.actor.name
        self._transcript, self._news, self._on_start = transcript, news, on_start
        self._questions: dict[str, asyncio.Future[bool]] = {}
        self._mail_waits = False
        self.over = False

    def _agent(self) -> Agent:
        return self._store.agents.require(self._name)

    def started(self, pid: int) -> None:
        with self._session.write() as log:
            agent = self._store.agents.update(self._name, pid=pid, supervisor_pid=os.getpid())
            log("turn-started", agent.mission_id)
        self._on_start()

    def prompted(self, session_id: str | None) -> None:
        changes = {"state": AgentState.WORKING, "briefed": True, "prompted": True, "session_id": session_id}
        with self._session.write():
            self._store.agents.update(self._name, **changes)
            outdate_failures(self._session)

    def record(self, entry: Entry) -> None:
        with suppress(OSError):  # a full disk costs the transcript, not the turn
            self._transcript.write(entry)
        if self._mail_waits and entry["kind"] == "tool":
            self._news.set()  # the mail may have come before there was a turn to steer

    def record_mail(self, mail: Sequence[Message]) -> None:
        for message in mail:
            text = "\n".join([message.body, *message.attachments])
            self.record({"kind": "message", "sender": message.sender, "text": text})

    def used(
        self, *, cost_usd: float = 0, context: tuple[int, int] | None = None, session_cost_usd: float = 0
    ) -> None:
        with self._session.write():
            agent = self._agent()
            if context:
                agent = agent.but(context_used=context[0], context_size=context[1])
            if cost_usd:
                agent = agent.but(cost_usd=(agent.cost_usd or 0) + cost_usd)
            if cost_usd and agent.mission_id and self._spend(agent.mission_id, cost_usd):
                # It comes to rest as idle, and not as interrupted, so that resuming lets it go on.
                agent = agent.but(stop=agent.stop or "restart")
                self._news.set()
            self._store.agents.put(agent.but(session_cost_usd=session_cost_usd or agent.session_cost_usd))

    def _spend(self, mission_id: str, cost_usd: float) -> bool:
        """True if that used the budget up. Resuming the mission grants the same again."""
        before = self._store.mission(mission_id).cost_usd
        mission = self._store.missions.update(mission_id, cost_usd=before + cost_usd)
        budget = settings.spawn.budget_usd if (settings := self.settings()) else None
        if not budget or mission.finished or mission.cost_usd // budget == before // budget:
            return False
        pause(
            self._session, mission_id, f"it has cost ${mission.cost_usd:.2f}, with a budget of ${budget:.2f}."
        )
        return True

    def settings(self) -> Settings | None:
        try:
            return self._session.project.settings()
        except TowerError:
            return None

    async def ask(self, question: str, prefix: str | None) -> bool:
        session, store = self._session, self._store
        with session.write():
            message = post(
                session, TOWER, question, session.actor.mission_id, kind="permission", prefix=prefix
            )
            store.agents.update(self._name, state=AgentState.WAITING)
        self.record({"kind": "state", "text": f"{self._name} {question}"})
        self._questions[message.id] = asyncio.get_running_loop().create_future()
        try:
            if allowed := await self._questions[message.id]:
                self.record({"kind": "state", "text": "The operator allowed it."})
            return allowed
        finally:
            del self._questions[message.id]
            with session.write():
                if store.messages.require(message.id).awaits_answer:
                    store.messages.update(message.id, answer="withdrawn", state="read")
                if not self._questions:
                    store.agents.update(self._name, state=AgentState.WORKING)

    async def attend(self, driver: Driver) -> None:
        """Acts on each ring of the doorbell, until `over` is set and it is rung once more."""
        steering: asyncio.Task[None] | None = None
        while await self._news.wait() and not self.over:
            self._news.clear()
            if self._agent().stop:
                driver.stop()
                continue
            for message_id, question in self._questions.items():
                if (answer := self._store.messages.require(message_id).answer) and not question.done():
                    question.set_result(answer in ("allow", "always"))
            # As a task, because an agent that never replies must not hold up an interrupt or an answer.
            if not steering or steering.done():
                if steering:
                    steering.result()
                steering = asyncio.create_task(self._steer(driver))
            with suppress(TowerError, OSError):
                start_what_is_due(self._session.project)
        if steering:
            await steering

    async def _steer(self, driver: Driver) -> None:
        self._mail_waits = False
        while mail := queued_for(self._session.project, self._agent()):
            if not await driver.steer("\n\n".join(map(letter, mail))):
                self._mail_waits = True
                return
            with self._session.write():
                for message in mail:
                    self._store.messages.update(message.id, state="delivered")
            self.record_mail(mail)
