"""Answers the agent's permission requests: by rule, or with the operator's word."""

import asyncio

from towercore.agents.acp import Json
from towercore.agents.acp.updates import Updates
from towercore.agents.permissions.rules import rule_on
from towercore.agents.turn import Host, Turn

_CANCELLED = {"outcome": {"outcome": "cancelled"}}


class Consent:
    def __init__(self, turn: Turn, host: Host, updates: Updates) -> None:
        self._turn, self._host, self._updates = turn, host, updates
        self._questions: set[asyncio.Task[bool]] = set()
        self._closed = False
        self._denial: tuple[str, int] | None = None

    async def answer(self, asked: Json) -> Json:
        if self._closed:
            return _CANCELLED
        request = self._updates.tool_call(asked["toolCall"]).request()
        ruling = rule_on(request, self._turn, self._host.settings())
        allowed, reason = ruling.verdict == "allow", f"A {self._turn.role} only reads, so may not"
        if ruling.verdict == "ask":
            question = asyncio.create_task(self._host.ask(f"asks to {request.wording}", ruling.prefix))
            self._questions.add(question)
            try:
                allowed, reason = await question, "The operator denied the request to"
            except asyncio.CancelledError:
                return _CANCELLED
            finally:
                self._questions.discard(question)
        if not allowed:
            self._denial = (f"{reason} {request.wording}", self._updates.acts)
            self._updates.note(self._denial[0])
        # Never `allow_always`: the agent would remember it where Tower cannot take it back.
        for kind in ("allow_once",) if allowed else ("reject_once", "reject_always"):
            for option in asked["options"]:
                if option["kind"] == kind:
                    return {"outcome": {"outcome": "selected", "optionId": option["optionId"]}}
        return _CANCELLED

    def take_last_denial(self) -> str | None:
        """What was denied, if the agent has done nothing since."""
        denial, self._denial = self._denial, None
        return denial[0] if denial and denial[1] == self._updates.acts else None

    async def close(self) -> None:
        """Withdraws every open question. Some agents do not end a turn until each has its answer."""
        self._closed = True
        for question in self._questions:
            question.cancel()
        await asyncio.gather(*self._questions, return_exceptions=True)
