"""The one table of who may do what. Anything that is not in it is the operator's alone."""

from collections.abc import Collection
from dataclasses import dataclass

from towercore.model.agent import Actor, Mode, Role
from towercore.model.errors import Code, TowerError


@dataclass(frozen=True)
class Grant:
    agents: Collection[Role] = ()
    own_mission: bool = False
    lead_from: Mode | None = None
    """The first mode in which a lead may do it."""


_ALL = (Role.WORKER, Role.REVIEWER, Role.PLANNER)
READ = Grant(_ALL, lead_from=Mode.MANUAL)
_OWN_WORK = Grant([Role.WORKER], own_mission=True)
_ASSIST = Grant(lead_from=Mode.ASSIST)

GRANTS = {
    "status": READ,
    "diff": READ,
    "preflight": READ,
    "roster": READ,
    "tail": READ,
    "log": READ,
    "config": READ,
    "doctor": READ,
    "finding-list": READ,
    "batch-status": READ,
    "lease-list": READ,
    "import-list": READ,
    "import-plan": READ,
    "mode": READ,
    "mode --set": Grant(lead_from=Mode.MANUAL),  # and only with `mode.allow_agent_control`
    "inbox": Grant(_ALL, lead_from=Mode.MANUAL),
    "send": Grant(_ALL, lead_from=Mode.MANUAL),
    "send --to": Grant(_ALL, lead_from=Mode.ASSIST),
    "send --interrupt": _ASSIST,
    "mission": _OWN_WORK,
    "mission --task-done": _OWN_WORK,
    "mission --task-drop": _OWN_WORK,
    "mission --note": _OWN_WORK,
    "mission --blocker": _OWN_WORK,
    "commit": _OWN_WORK,
    "complete": _OWN_WORK,
    "review": Grant([Role.REVIEWER], own_mission=True),
    "propose": Grant([Role.PLANNER], lead_from=Mode.MANUAL),
    "finding-add": Grant([Role.WORKER, Role.REVIEWER], lead_from=Mode.MANUAL),
    "finding-set": Grant([Role.WORKER]),
    "spawn": _ASSIST,
    "rework": _ASSIST,
    "test": _ASSIST,
    "rebase": _ASSIST,
    "adopt": _ASSIST,
    "lease-acquire": _ASSIST,
    "lease-release": _ASSIST,
    "merge": Grant(lead_from=Mode.AUTO),
}
_ONLY_OF_USE_TO_A_LEAD = ("config", "doctor", "mode", "batch-status", "import-list", "import-plan")


def could_ever(role: Role, act: str) -> bool:
    grant = GRANTS.get(act, Grant())
    return role in grant.agents or (role is Role.LEAD and grant.lead_from is not None)


def operations_of(role: Role) -> list[str]:
    """Those that it is offered as tools. Each costs tokens on every turn."""
    useless = () if role is Role.LEAD else _ONLY_OF_USE_TO_A_LEAD
    return [act for act in GRANTS if " " not in act and could_ever(role, act) and act not in useless]


def tool_name(operation: str) -> str:
    return f"tower_{operation.replace('-', '_')}"


def authorise(actor: Actor, act: str, mission_ids: Collection[str], mode: Mode) -> None:
    grant = GRANTS.get(act, Grant())
    if not could_ever(actor.role, act):
        raise TowerError(Code.NOT_AUTHORIZED, f"A {actor.role} may not `{act}`.")
    if grant.own_mission and set(mission_ids) != {actor.mission_id}:
        raise TowerError(Code.NOT_AUTHORIZED, f"{actor.name} may `{act}` only for {actor.mission_id}.")
    modes = list(Mode)
    if actor.role is Role.LEAD and grant.lead_from and modes.index(mode) < modes.index(grant.lead_from):
        hint = f"Ask the operator to do it, or to run `tower mode {grant.lead_from}`."
        raise TowerError(Code.NOT_AUTHORIZED, f"A lead may not `{act}` in {mode} mode.", hint)
