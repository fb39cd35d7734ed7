"""An operation is written once: a typed request, a function, a typed result. Every door calls it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from towercore.model.agent import Role
from towercore.model.errors import TowerError
from towercore.model.record import Id, Input, Record
from towercore.operations import identity, roles
from towercore.operations.session import Session
from towercore.store.store import ONLY


class Request(Input):
    @classmethod
    def guarded(cls) -> Iterable[str]:
        """The fields that the role table judges on their own."""
        return ()

    def flags(self) -> list[str]:
        return self.given(*self.guarded())

    def subjects(self) -> tuple[str, ...]:
        """The missions that it concerns."""
        return ()

    def given(self, *fields: str) -> list[str]:
        kinds = type(self).model_fields
        return [name.replace("_", "-") for name in fields if getattr(self, name) != kinds[name].default]


class AboutMission(Request):
    mission: Id

    def subjects(self) -> tuple[str, ...]:
        return (self.mission,)


class Result(Record):
    ok: bool = True


Q = TypeVar("Q", bound=Request)
R = TypeVar("R", bound=Result)

_LANDING_SECONDS = 30


@dataclass(frozen=True)
class Operation(Generic[Q, R]):
    name: str
    request: type[Q]
    perform: Callable[[Session, Q], R]
    changes: bool
    slow: bool
    """It may run checks, hooks or set-up, so the control room gives it a process of its own."""

    @property
    def description(self) -> str:
        return " ".join((self.perform.__doc__ or "").split())

    def __call__(self, session: Session, /, **fields: object) -> R:
        request = self.admit(session, fields)
        if not self.changes:
            return self.perform(session, request)
        from towercore.operations.follow_up import follow_up

        _let_landing_settle(session, request)
        try:
            return self.perform(session, request)
        finally:
            follow_up(session)

    def admit(self, session: Session, fields: Mapping[str, Any]) -> Q:
        """Validates a request and checks it against the role table."""
        request = self.request.parse(dict(fields))
        for act in (self.name, *(f"{self.name} --{flag}" for flag in request.flags())):
            # Anyone may read, so finding out who asks would be time wasted.
            if roles.GRANTS.get(act) is roles.READ and not identity.claimed_name():
                continue
            if session.actor.role not in (Role.OPERATOR, Role.AUTOPILOT):
                roles.authorise(session.actor, act, request.subjects(), session.store.mode)
        return request


def operation(
    name: str, *, changes: bool = True, slow: bool = False
) -> Callable[[Callable[[Session, Q], R]], Operation[Q, R]]:
    def define(perform: Callable[[Session, Q], R]) -> Operation[Q, R]:
        request = inspect.get_annotations(perform)["request"]
        return Operation(name, request, perform, changes, slow)

    return define


def answer_of(work: Callable[[], object]) -> dict[str, Any]:
    """What `--json` would print, for a result and for a failure alike."""
    try:
        result = work()
        if isinstance(result, Result):
            return result.model_dump(mode="json")
        return cast("dict[str, Any]", result)
    except Exception as error:
        return {"ok": False, "error": TowerError.wrapping(error).as_json()}


def _let_landing_settle(session: Session, request: Request) -> None:
    if not session.store.intents.get(ONLY):
        return
    from towercore.gate.touchdown import settle_after_crash
    from towercore.process.locks import wait_until

    def settled() -> bool:
        settle_after_crash(session.project, session.actor.name)
        return not any(map(session.is_landing, request.subjects()))

    wait_until(settled, _LANDING_SECONDS)
