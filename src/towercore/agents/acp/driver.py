"""One turn of an ACP agent: start it, open its conversation, prompt it, and end it."""

import asyncio
from dataclasses import replace

from towercore.agents.acp.consent import Consent
from towercore.agents.acp.program import Program
from towercore.agents.acp.session import Session
from towercore.agents.acp.updates import Updates
from towercore.agents.failures import Refusal, died, refused
from towercore.agents.turn import Host, Outcome, Turn

_CANCEL_SECONDS = 2.0
_MOST_DENIALS = 10
_EARLY_STOPS = {
    "max_tokens": "The model reached its limit of tokens.",
    "max_turn_requests": "The agent reached its limit of requests for one turn.",
    "refusal": "The model refused to go on.",
}


class AcpDriver:
    def __init__(self, turn: Turn, host: Host) -> None:
        self._turn, self._host = turn, host
        self._updates = Updates(turn, host)
        self._consent = Consent(turn, host, self._updates)
        self._session: Session | None = None
        self._stopping = asyncio.Event()

    async def run(self) -> Outcome:
        program = Program(self._turn)
        try:
            self._host.started(program.pid)
            problem = await self._talk_until_stopped(program)
        finally:
            await self._consent.close()
            exit_code = await program.end()
            if self._session:
                await self._session.close()
            self._updates.finish()
        if isinstance(problem, Refusal):
            outcome = refused(problem, self._turn)
        elif isinstance(problem, ConnectionError):
            outcome = died(exit_code, program.last_errors, self._turn)
        elif problem:
            raise problem
        else:
            outcome = Outcome()
        return replace(outcome, last_words=self._updates.last_words.strip())

    async def steer(self, text: str) -> bool:
        return bool(self._session and not self._stopping.is_set() and await self._session.steer(text))

    def stop(self) -> None:
        self._stopping.set()

    async def _talk_until_stopped(self, program: Program) -> BaseException | None:
        streams = await program.streams()
        self._session = session = Session(self._turn, streams, self._updates, self._consent)
        talk, stop = asyncio.create_task(self._talk(session)), asyncio.create_task(self._stopping.wait())
        tasks = [talk, stop]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if talk.done():
                return talk.exception()
            if session.prompting:
                # As a task, because an agent that has stopped reading would block the write.
                tasks.append(asyncio.create_task(session.cancel()))
                await self._consent.close()
                await asyncio.wait([talk], timeout=_CANCEL_SECONDS)
            return None
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _talk(self, session: Session) -> None:
        await session.open()
        self._host.prompted(session.id if session.resumable else None)
        reason = await session.prompt(self._turn.prompt)
        # Some agents end their turn at a denial. A reviewer would then never give its verdict.
        for _ in range(_MOST_DENIALS):
            if self._stopping.is_set() or not (denial := self._consent.take_last_denial()):
                break
            self._updates.finish()
            reason = await session.prompt(f"{denial}\nGo on without it, or say why you cannot.")
        if self._updates.broke_down:
            raise Refusal(self._updates.last_words.strip() or "The turn ended in an error.")
        if reason in _EARLY_STOPS:
            self._updates.note(_EARLY_STOPS[reason])
            self._updates.last_words += f"\n{_EARLY_STOPS[reason]}"
