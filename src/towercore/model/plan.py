"""Turns a plan into missions: whole, or not at all."""

import graphlib
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from pydantic import Field, ValidationInfo, field_validator

from towercore.model import limits
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Kind, Mission, ReviewPolicy, Status, Task
from towercore.model.record import Blocker, Input, Many, Record, Text, Title, Words
from towercore.model.scope import Glob, Scope

ScopeOf = Callable[[Sequence[str]], Scope]


class Outline(Input):
    """One mission, as a plan describes it."""

    key: Words | None = Field(default=None, description="A name for `deps` in this plan.")
    title: Title
    kind: Kind = Field(default="build", description="A survey only reads, and reports.")
    scope: Many[Glob] = Field(
        default=(), validate_default=True, description="Globs from the root that it may change."
    )
    tasks: Many[Words] = ()
    deps: Many[Words] = Field(default=(), description="Keys in this plan, or ids such as M3.")
    context: Text = Field(default="", description="Whatever the worker should know.")
    agent: Words | None = None
    review_policy: ReviewPolicy | None = None
    review_exemption_reason: Text = Field(default="", validate_default=True)
    start_from: Words | None = Field(default=None, description="A ref whose work the branch starts with.")

    # By field, because a validator of the whole would stay silent while any other field is wrong.
    @field_validator("scope")
    @classmethod
    def _a_build_has_one(cls, scope: tuple[str, ...], earlier: ValidationInfo) -> tuple[str, ...]:
        if earlier.data.get("kind") == "build" and not Scope(scope).includes:
            raise ValueError('a build needs a scope, such as "src/auth/**"')
        return scope

    @field_validator("review_exemption_reason")
    @classmethod
    def _an_exemption_has_one(cls, reason: str, earlier: ValidationInfo) -> str:
        if earlier.data.get("review_policy") == "none" and not reason.strip():
            raise ValueError('is required with `review_policy = "none"`')
        return reason


class Plan(Input):
    missions: tuple[Outline, ...] = Field(min_length=1, max_length=limits.PLAN_MISSIONS)


class Proposal(Record):
    """A plan that waits for the operator."""

    author: str
    plan: Plan
    summary: str = ""


def branch_name(mission_id: str, title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", plain.lower())
    return "-".join([f"tower/{mission_id.lower()}", *words])[:56].rstrip("-")


def reference_problems(
    entries: Sequence[Mapping[str, object]], find: Callable[[str], Mission | None]
) -> Iterator[str]:
    """Works on raw entries, so that a plan with other faults still hears about these."""
    keys = [str(entry.get("key") or "").strip() for entry in entries]
    order: dict[str, list[str]] = {}
    for number, (key, entry) in enumerate(zip(keys, entries, strict=True), 1):
        if key and keys.index(key) != number - 1:
            yield f"missions[{number}].key: `{key}` is used twice"
        given = entry.get("deps") or ()
        deps = [str(dep).strip() for dep in (given if isinstance(given, list | tuple) else [given])]
        order[key] = [dep for dep in deps if dep and dep in keys]
        for dep in deps:
            if dep in keys:
                continue
            if not (mission := find(dep.upper())):
                yield f"missions[{number}].deps: `{dep}` is neither a key in this plan nor a mission"
            elif mission.phase is Status.ABANDONED:
                yield f"missions[{number}].deps: {mission.id} is abandoned"
    try:
        graphlib.TopologicalSorter(order).prepare()
    except graphlib.CycleError as cycle:
        yield f"deps form a cycle: {' → '.join(cycle.args[1])}"


def materialise(
    plan: Plan, first_number: int, unfinished: Sequence[Mission], scope_of: ScopeOf
) -> tuple[list[Mission], list[Blocker]]:
    """The plan's missions, each ordered after the unfinished builds that it may collide with."""
    ids = [f"M{first_number + index}" for index in range(len(plan.missions))]
    by_key = {outline.key: id_ for outline, id_ in zip(plan.missions, ids, strict=True)}
    missions = {mission.id: mission for mission in unfinished}
    for outline, id_ in zip(plan.missions, ids, strict=True):
        missions[id_] = Mission(
            **outline.model_dump(exclude={"key", "tasks", "deps"}),
            id=id_,
            tasks=tuple(Task(text=text) for text in outline.tasks),
            deps=tuple(dict.fromkeys(by_key.get(dep, dep.upper()) for dep in outline.deps)),
            branch=branch_name(id_, outline.title) if outline.kind == "build" else None,
        )
    warnings, order, scope_of = [], list(missions), cache(scope_of)
    for place, id_ in enumerate(ids, len(unfinished)):
        ahead = upstream(id_, missions)
        # Latest first: a dependency on it often orders the earlier ones too.
        for other in reversed(order[:place]):
            if other in ahead:
                continue
            if clash := _unordered_clash(missions[id_], missions[other], missions, scope_of):
                warnings.append(_depend(missions, id_, other, clash))
                ahead = upstream(id_, missions)
    return [missions[id_] for id_ in ids], warnings


def rescope(
    mission: Mission, globs: Sequence[str], unfinished: Sequence[Mission], scope_of: ScopeOf
) -> tuple[list[Mission], list[Blocker]]:
    """The missions that change when `mission` takes a new scope, itself first."""
    if mission.kind == "build" and not Scope(globs).includes:
        raise mission.refusal(Code.INVALID_ARGUMENT, "A build needs a scope.")
    before = {other.id: other for other in unfinished}
    missions = before | {mission.id: mission.but(scope=tuple(globs))}
    warnings = []
    for other in unfinished:
        clash = other.id != mission.id and _unordered_clash(other, missions[mission.id], missions, scope_of)
        # If they overlapped before, the operator has let them.
        if not clash or _unordered_clash(other, mission, before, scope_of):
            continue
        if other.phase is not Status.PLANNED:
            raise TowerError(
                Code.SCOPE_OVERLAP, f"`{clash[1]}` overlaps `{clash[0]}` of {other.id}, which has started."
            )
        warnings.append(_depend(missions, other.id, mission.id, clash))
    changed = [other for id_, other in missions.items() if id_ != mission.id and other is not before[id_]]
    return [missions[mission.id], *changed], warnings


def _unordered_clash(
    one: Mission, other: Mission, missions: Mapping[str, Mission], scope_of: ScopeOf
) -> tuple[str, str] | None:
    if any(mission.kind == "survey" or mission.reverts for mission in (one, other)):
        return None
    clash = scope_of(one.scope).overlap(scope_of(other.scope))
    if clash and other.id not in upstream(one.id, missions) and one.id not in upstream(other.id, missions):
        return clash
    return None


def _depend(missions: dict[str, Mission], later: str, earlier: str, clash: tuple[str, str]) -> Blocker:
    missions[later] = missions[later].but(deps=(*missions[later].deps, earlier))
    detail = f"{later} waits for {earlier}: `{clash[0]}` may overlap `{clash[1]}`."
    return Blocker.of(Code.DEPENDENCY_ADDED, detail, later)


def upstream(mission_id: str, missions: Mapping[str, Mission]) -> set[str]:
    """Everything that a mission waits for, at any remove, among `missions`."""
    found: set[str] = set()
    pending = [mission_id]
    while pending:
        if mission := missions.get(pending.pop()):
            pending += set(mission.deps) - found
            found.update(mission.deps)
    return found


def in_landing_order(missions: Sequence[Mission]) -> list[Mission]:
    """Dependencies first, and otherwise first completed, first landed."""
    waiting = sorted(missions, key=lambda m: (m.completion.at if m.completion else float("inf"), m.number))
    ordered = []
    while waiting:
        ids = {mission.id for mission in waiting}
        ordered.append(next(mission for mission in waiting if ids.isdisjoint(mission.deps)))
        waiting.remove(ordered[-1])
    return ordered
