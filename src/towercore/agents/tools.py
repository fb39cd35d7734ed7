"""Operations as tools: what a role is offered, and what a call answers. It knows nothing of the wire."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from concurrent.futures import wait as wait_for
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from towercore.model import limits
from towercore.model.agent import Role
from towercore.model.errors import Code, TowerError
from towercore.model.record import Input
from towercore.operations import catalog, identity, roles
from towercore.operations.operation import AboutMission, Operation, answer_of
from towercore.operations.session import Session
from towercore.process.locks import Lock, wait_until

Json = dict[str, Any]

PATIENCE_SECONDS = 45
"""Some agents give a tool call one minute."""
_MOST_EVENTS = 100


class Wait(Input):
    """Wait for a call that is still running, or else for the next events. Use it in place of polling."""

    seconds: float = Field(
        default=PATIENCE_SECONDS, gt=0, description=f"At most {PATIENCE_SECONDS} are waited."
    )
    after: int | None = Field(
        default=None, ge=0, le=limits.COUNT, description="An event's `seq`; unset, the last that you got."
    )


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json
    read_only: bool


def _plain(schema: Any, definitions: Json) -> Any:
    """Without references, titles and null choices, which cost tokens and which some models refuse."""
    if isinstance(schema, list):
        return [_plain(part, definitions) for part in schema]
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    definitions = definitions | schema.pop("$defs", {})
    if reference := schema.pop("$ref", None):
        return _plain(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if choices := schema.pop("anyOf", None):
        return _plain(next(it for it in choices if it.get("type") != "null") | schema, definitions)
    fields = {name: _plain(field, definitions) for name, field in schema.pop("properties", {}).items()}
    kept = {key: _plain(it, definitions) for key, it in schema.items() if key != "title" and it is not None}
    return kept | ({"properties": fields} if schema.get("type") == "object" else {})


class Toolbox:
    def __init__(self, session: Session) -> None:
        self._session, self._actor = session, session.actor
        self._operations = {roles.tool_name(name): name for name in roles.operations_of(self._actor.role)}
        self._running: dict[Future[Json], str] = {}
        self._seen = session.store.events.last()
        self._lead_lock: Lock | None = None
        self._mutex = threading.Lock()

    def offered(self) -> list[Tool]:
        tools = [
            self._describe(name, catalog.find(operation)) for name, operation in self._operations.items()
        ]
        schema = _plain(Wait.model_json_schema(), {})
        return [*tools, Tool(roles.tool_name("wait"), schema.pop("description"), schema, read_only=True)]

    def _describe(self, name: str, operation: Operation[Any, Any]) -> Tool:
        schema = _plain(operation.request.model_json_schema(), {})
        for field in operation.request.guarded():
            if not roles.could_ever(self._actor.role, f"{operation.name} --{field.replace('_', '-')}"):
                del schema["properties"][field]
        if self._actor.mission_id and issubclass(operation.request, AboutMission):
            schema["required"].remove("mission")
            schema["properties"]["mission"]["description"] = "Leave out for your own."
        reads = roles.GRANTS[operation.name] is roles.READ and "set" not in schema["properties"]
        return Tool(name, operation.description, schema, reads)

    def call(self, name: str, arguments: Mapping[str, Any]) -> Json:
        """Answers within `PATIENCE_SECONDS`, and never raises."""
        if name == roles.tool_name("wait"):
            return answer_of(lambda: self._wait(Wait.parse(dict(arguments))))
        future = _in_thread(lambda: answer_of(lambda: self._perform(name, dict(arguments))))
        if wait_for([future], PATIENCE_SECONDS).done:
            return future.result()
        self._running[future] = name
        return {"ok": True, "running": True, "hint": "It has not finished. Call `tower_wait` for its result."}

    def _perform(self, name: str, arguments: Json) -> object:
        if name not in self._operations:
            raise TowerError(Code.NOT_AUTHORIZED, f"A {self._actor.role} has no tool `{name}`.")
        session, operation = self._session, catalog.find(self._operations[name])
        if self._actor.spawned:
            identity.agent_called(session.project, self._actor.name)  # it may have been replaced since
        if self._actor.mission_id and issubclass(operation.request, AboutMission):
            arguments = arguments | {"mission": arguments.get("mission") or self._actor.mission_id}
        if self._actor.role is Role.LEAD and (operation.changes or arguments.get("set")):
            operation.admit(session, arguments)
            self._become_the_lead()
        return operation(session, **arguments)

    def _become_the_lead(self) -> None:
        with self._mutex:
            self._lead_lock = self._lead_lock or Lock.attempt(self._session.project.layout.lock("lead"))
        if not self._lead_lock:
            raise TowerError(
                Code.WORKSPACE_BUSY, "Another lead is at work here.", "Read only, or close the other."
            )

    def _wait(self, request: Wait) -> Json:
        events, seconds = self._session.store.events, min(request.seconds, PATIENCE_SECONDS)
        after = self._seen if request.after is None else min(request.after, events.last())
        if self._running:
            wait_for(list(self._running), seconds, return_when="FIRST_COMPLETED")
        else:
            wait_until(lambda: events.last() > after, seconds)
        with self._mutex:
            done = [call for call in list(self._running) if call.done()]
            finished = [{"tool": self._running.pop(call), **call.result()} for call in done]
        news = events.read(after=after, until=after + _MOST_EVENTS)
        self._seen = news[-1]["seq"] if news else after
        return {"ok": True, "finished": finished, "running": list(self._running.values()), "events": news}


def _in_thread(work: Callable[[], Json]) -> Future[Json]:
    """Not an executor's thread, which would hold the process up after its client has gone."""
    future: Future[Json] = Future()
    threading.Thread(target=lambda: future.set_result(work()), daemon=True).start()
    return future
