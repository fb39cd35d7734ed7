"""The requests that Tower makes of an agent."""

from asyncio import StreamReader, StreamWriter
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from typing import Any, Literal

from towercore.agents.acp import Json
from towercore.agents.acp.consent import Consent
from towercore.agents.acp.sdk import Connection, RequestError
from towercore.agents.acp.tool_call import SERVER
from towercore.agents.acp.updates import Updates
from towercore.agents.failures import Refusal
from towercore.agents.turn import Turn
from towercore.model.agent import Role
from towercore.model.text import encodable, listing

_VERSION = 1
"""Of the protocol. Not the SDK's latest, since the messages here are written by hand."""
_RESUME_FIX = (
    "Its conversation could not be resumed, and is kept. Send it a message to try again, "
    "or start afresh with `tower spawn --takeover`."
)


class Session:
    def __init__(
        self, turn: Turn, streams: tuple[StreamWriter, StreamReader], updates: Updates, consent: Consent
    ) -> None:
        self._turn, self._updates, self._consent = turn, updates, consent
        self._connection = Connection(self._handle, *streams)
        self.id = ""
        self.resumable = self._steerable = False
        self._live = False
        """False while the agent replays a loaded conversation."""
        self.prompting = False

    async def open(self) -> None:
        client = {"name": "tower", "version": version("towertui")}
        hello = {"protocolVersion": _VERSION, "clientCapabilities": {}, "clientInfo": client}
        agent = await self._request("initialize", hello)
        if agent.get("protocolVersion") != _VERSION:
            spoken = f"It speaks version {agent.get('protocolVersion')} of ACP, and Tower {_VERSION}."
            raise Refusal(spoken, fix="Install a version of the agent that Tower supports.")
        self.resumable = bool((agent.get("agentCapabilities") or {}).get("loadSession"))
        self._steerable = bool(((agent.get("_meta") or {}).get("steering") or {}).get("supported"))

        turn = self._turn
        env = [{"name": name, "value": value} for name, value in turn.tools_env.items()]
        tools = {"name": SERVER, "command": turn.tools_command[0], "args": turn.tools_command[1:], "env": env}
        place = {"cwd": str(turn.cwd), "mcpServers": [tools]}
        if turn.session_id:
            self.id, self.resumable = turn.session_id, True
            opened = await self._request("session/load", {"sessionId": self.id, **place}, _RESUME_FIX)
        else:
            opened = await self._request("session/new", place)
            self.id = opened["sessionId"]
        if turn.agent.model:
            await self._choose("model", turn.agent.model, "model", opened)
        # Every time, because some agents forget their mode when a conversation is loaded.
        setting = "worker_mode" if turn.role is Role.WORKER else "read_only_mode"
        if mode := getattr(turn.agent, setting):
            await self._choose("mode", mode, setting, opened)

    async def prompt(self, text: str) -> str:
        """Returns the reason for which the agent stopped."""
        self._live = self.prompting = True
        try:
            return str((await self._request("session/prompt", self._saying(text))).get("stopReason"))
        finally:
            self.prompting = False

    async def steer(self, text: str) -> bool:
        if not (self._steerable and self.prompting):
            return False
        # If the turn has just ended, the agent must not start another that nobody is watching.
        only_if_busy = {"_meta": {"steering": {"idleBehavior": "promptRequired"}}}
        try:
            reply = await self._request("_session/steering", self._saying(text) | only_if_busy)
        except (Refusal, ConnectionError):
            return False
        return reply.get("outcome") == "injected"

    async def cancel(self) -> None:
        with suppress(ConnectionError):
            await self._connection.send_notification("session/cancel", {"sessionId": self.id})

    async def close(self) -> None:
        await self._connection.close()

    def _saying(self, text: str) -> Json:
        return {"sessionId": self.id, "prompt": [{"type": "text", "text": encodable(text)}]}

    async def _choose(
        self, category: Literal["mode", "model"], wanted: str, setting: str, opened: Json
    ) -> None:
        options = opened.get("configOptions") or []
        option = next((option for option in options if option.get("category") == category), None)
        offered = dict(_choices(option["options"])) if option else {}
        fix = f"It did not take the {category} `{wanted}`. Correct the agent's `{setting}` in the config"
        fix += f"; it offers {listing(offered.values())}." if offered else "."
        if option:
            choice = {"configId": option["id"], "value": offered.get(wanted, wanted)}
            await self._request("session/set_config_option", {"sessionId": self.id, **choice}, fix)
        else:  # the older way, which Gemini keeps to
            await self._request(
                f"session/set_{category}", {"sessionId": self.id, f"{category}Id": wanted}, fix
            )

    async def _request(self, method: str, params: Json, fix: str = "") -> Json:
        try:
            return await self._connection.send_request(method, params) or {}
        except RequestError as error:
            raise Refusal(str(error), code=error.code, data=error.data, fix=fix) from None

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        if method == "session/request_permission":
            return await self._consent.answer(params)
        if not is_notification:
            raise RequestError.method_not_found(method)
        if method == "session/update" and self._live:
            self._updates.take(params["update"])
        return None


def _choices(options: list[Json]) -> Iterator[tuple[str, str]]:
    """Each name with its value. The list may be in groups."""
    for option in options:
        if "options" in option:
            yield from _choices(option["options"])
        else:
            yield option["name"], option["value"]
