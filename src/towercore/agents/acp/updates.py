"""Turns the agent's stream of updates into transcript entries and usage."""

import asyncio
from typing import Literal

from towercore.agents.acp import Json
from towercore.agents.acp.tool_call import ToolCall
from towercore.agents.turn import Host, Turn
from towercore.model import limits
from towercore.model.transcript import Entry, PlanStep

_Prose = Literal["text", "thought"]

_PROSE: dict[str, _Prose] = {"agent_message_chunk": "text", "agent_thought_chunk": "thought"}
_PAUSE_SECONDS = 1.0
_PROSE_CHARACTERS = 4 * limits.KIB


class Updates:
    def __init__(self, turn: Turn, host: Host) -> None:
        self._turn, self._host = turn, host
        self.last_words = ""
        self.acts = 0
        """Rises whenever the agent speaks or starts a tool."""
        self.broke_down = False
        """Codex ends a failed turn as it would any other, with the error as its last words."""
        self._calls: dict[str, ToolCall] = {}
        self._shown: dict[str, Entry] = {}
        self._ended: set[str] = set()
        self._speaking: tuple[_Prose, str | None] | None = None
        self._unfinished_line = ""
        self._pause: asyncio.TimerHandle | None = None
        self._session_cost = 0 if turn.agent.cost_restarts else turn.session_cost_usd

    def take(self, update: Json) -> None:
        match update.get("sessionUpdate"):
            case kind if kind in _PROSE:
                if text := update["content"].get("text"):
                    self._say(_PROSE[kind], update.get("messageId"), text)
            case "tool_call" | "tool_call_update":
                if update["sessionUpdate"] == "tool_call" or update["toolCallId"] not in self._ended:
                    self.tool_call(update)
            case "plan":
                steps = [PlanStep(text=step["content"], status=step["status"]) for step in update["entries"]]
                self._record(Entry(kind="plan", text="", steps=steps))
            case "usage_update":
                self._use(update)
            case "session_info_update":
                if status := ((update.get("_meta") or {}).get("codex") or {}).get("threadStatus"):
                    self.broke_down = status["type"] == "systemError"

    def tool_call(self, update: Json) -> ToolCall:
        """A permission request is an update too, and makes sense only with those before it."""
        call_id = update["toolCallId"]
        if call_id not in self._calls:
            self._calls[call_id] = ToolCall(call_id, self._turn)
            self._ended.discard(call_id)
            self.acts += 1
        call = self._calls[call_id]
        call.absorb(update)
        asking = "sessionUpdate" not in update
        if (asking or not call.taking_shape) and (entry := call.entry()) != self._shown.get(call_id):
            self._shown[call_id] = entry
            self._record(entry.copy())
        if call.ended:
            self._ended.add(call_id)
            del self._calls[call_id], self._shown[call_id]
        return call

    def note(self, text: str) -> None:
        self._record(Entry(kind="state", text=text))

    def finish(self) -> None:
        """Leaves nothing unwritten, and no tool shown as running."""
        self._flush()
        self._speaking = None
        for call_id in list(self._shown):
            self.tool_call({"toolCallId": call_id, "status": "failed"})

    def _record(self, entry: Entry) -> None:
        self._flush()
        self._speaking = None
        self._host.record(entry)

    def _say(self, kind: _Prose, message_id: str | None, text: str) -> None:
        if self._speaking != (kind, message_id):
            self._flush()
            self._speaking = (kind, message_id)
            if kind == "text":
                self.last_words = ""
        if kind == "text":
            self.acts += 1
            self.last_words = (self.last_words + text)[-_PROSE_CHARACTERS:]
        lines, newline, self._unfinished_line = (self._unfinished_line + text).rpartition("\n")
        if newline:
            self._host.record(Entry(kind=kind, text=lines))
        if len(self._unfinished_line) > _PROSE_CHARACTERS:
            self._flush()
        if self._pause:
            self._pause.cancel()
        self._pause = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._flush)

    def _flush(self) -> None:
        line, self._unfinished_line = self._unfinished_line, ""
        if line and self._speaking:
            self._host.record(Entry(kind=self._speaking[0], text=line))

    def _use(self, update: Json) -> None:
        context, cost = (update["used"], update["size"]), update.get("cost") or {}
        if cost.get("currency") != "USD":
            self._host.used(context=context)
            return
        # The amount runs over the whole conversation, unless the agent lost count and began again.
        total = float(cost["amount"])
        spent = total - self._session_cost if total >= self._session_cost else total
        self._session_cost = total
        self._host.used(cost_usd=spent, context=context, session_cost_usd=total)
