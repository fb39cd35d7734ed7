"""Looks everything over, and changes nothing. Each examination stands alone, so no fault hides another."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from towercore.config import presets
from towercore.gate import landed
from towercore.gate.checks.suite import Suite
from towercore.git import repository
from towercore.model.agent import AgentState
from towercore.model.errors import Code, TowerError
from towercore.model.limits import MIB
from towercore.model.record import Record
from towercore.model.text import counted, encodable, listing
from towercore.operations.leases import Held
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.process import environment
from towercore.process.locks import is_held
from towercore.store.store import ONLY
from towercore.workspace import desk
from towercore.workspace.project import Project

Health = Literal["ok", "warn", "fail"]
Signs = Iterator[tuple[Health, str, str]]
"""Each with a detail and a hint."""

_LANDINGS_EXAMINED = 30
_FOUNDATIONS = (Code.STATE_CORRUPT, Code.STATE_VERSION_UNSUPPORTED, Code.CONFIG_INVALID, Code.NOT_INITIALIZED)


class Examination(Record):
    name: str
    status: Health
    detail: str
    hint: str


class Diagnosis(Result):
    checks: Sequence[Examination]


def _git(project: Project) -> Signs:
    version = repository.git_version(project.git)
    name = f"Git {version[0]}.{version[1]}"
    yield (
        ("ok", name, "") if version >= repository.OLDEST_GIT else ("fail", name, "Install Git 2.38 or later.")
    )
    if project.git.attempt("var", "GIT_COMMITTER_IDENT").code:
        hint = "Set `user.name` and `user.email` with `git config`."
        yield "warn", "Git has no name to commit under.", hint


def _state(project: Project) -> Signs:
    if not project.initialised:
        raise TowerError(Code.NOT_INITIALIZED, "Tower is not set up in this repository.")
    if problems := project.store.problems():
        raise TowerError(Code.STATE_CORRUPT, listing(problems, 3), "Run `tower restore`.")
    yield "ok", f"{counted(project.store.events.last(), 'event')} in {project.layout.root}", ""


def _config(project: Project) -> Signs:
    project.settings()
    yield "ok", listing(str(path) for path in project.layout.configs if path.exists()) or "defaults", ""


def _repository(project: Project) -> Signs:
    tip = project.base_tip()
    yield "ok", f"{project.store.base} is at {tip[:7]}", ""
    for mission in project.store.missions.past(_LANDINGS_EXAMINED):
        if gone := landed.dropped(project.git, mission, tip):
            yield "warn", gone.detail, gone.hint


def _agents(project: Project) -> Signs:
    settings = project.settings()
    chosen = (settings.spawn.worker, settings.spawn.reviewer, settings.spawn.planner)
    for name in dict.fromkeys(filter(None, (*chosen, *settings.agents))):
        try:
            agent = presets.agent_settings(settings, name)
            local = presets.is_in_worktree(agent.command[0])
            command = (
                agent.command if local else presets.launch_command(agent, environment.isolated() | agent.env)
            )
            if agent.package and f"--package={agent.package}" in command:
                yield "ok", f"{name} is not installed, so `npx` will download {agent.package}", ""
            else:
                yield "ok", f"{name} runs {' '.join(command[:3])}", ""
        except TowerError as error:
            yield "warn", f"{name}: {error.message}", error.hint


def _roster(project: Project) -> Signs:
    agents = project.roster()
    if lost := [agent.name for agent in agents if agent.state is AgentState.LOST]:
        yield "warn", f"Lost: {listing(lost)}", Code.WORKER_STALE.hint
    else:
        yield "ok", f"{counted(len(agents), 'agent')}, {sum(agent.running for agent in agents)} running", ""


def _worktrees(project: Project) -> Signs:
    missions = [mission for mission in project.store.missions.all() if mission.worktree]
    for mission in missions:
        if mission.finished or is_held(project.layout.lock(f"mission-{mission.id}")):
            continue
        if not (place := desk.inspect(project, mission)):
            yield (
                "warn",
                f"The worktree of {mission.id} is gone.",
                f"Run `tower spawn {mission.id} --manual`.",
            )
        elif place.problem:
            yield "warn", f"The worktree of {mission.id} {place.problem}.", Code.WORKTREE_INVALID.hint
    root, agents = project.worktree_root(), project.roster()
    owned = {Path(it.worktree or "") for it in missions} | {root / agent.name for agent in agents}
    if orphans := [path for path in root.glob("[!.]*") if path not in owned and not path.match("scratch-*")]:
        hint = "Look inside, then remove each with `git worktree remove`."
        yield "warn", f"No mission owns {listing(map(str, orphans))}", hint
    finished = sum(mission.finished for mission in missions)
    hint = f"`tower teardown` would remove {counted(finished, 'worktree')}." if finished else ""
    yield "ok", f"{len(missions)} in {root}", hint


def _intents(project: Project) -> Signs:
    if (intent := project.store.intents.get(ONLY)) and not is_held(project.layout.lock("landing")):
        ids = " ".join(car.mission_id for car in intent.cars)
        yield "warn", f"The landing of {ids} was cut short.", f"Run `tower merge {ids}` to settle it."
    else:
        yield "ok", "No landing is unsettled.", ""


def _checks(project: Project) -> Signs:
    settings = project.settings()
    if checks := Suite.of(settings, project.git, project.base_tip()).checks:
        yield "ok", listing(check.name for check in checks), ""
    else:
        yield "fail" if settings.gates.require_tests else "warn", "None is configured.", Code.NO_CHECKS.hint
    if settings.tests.cluster:
        from towercore.gate.checks import cluster

        yield (
            "ok",
            f"{settings.tests.cluster} runs {cluster.worker_count(settings.tests.cluster)} at once",
            "",
        )


def _leases(project: Project) -> Signs:
    leases = [*map(Held.of, project.store.leases.all())]
    for lease in (lease for lease in leases if lease.expired):
        yield "warn", f"`{lease.name}` has expired.", f"Run `tower lease release {lease.name} --force`."
    yield "ok", f"{len(leases)} held", ""


def _disk(project: Project) -> Signs:
    root = project.worktree_root()
    places = (project.common_dir, next(path for path in (root, *root.parents) if path.exists()))
    free = min(shutil.disk_usage(place).free for place in places) // MIB
    health: Health = "fail" if free < 50 else "warn" if free < 1024 else "ok"
    yield (
        health,
        f"{free:,} MiB free",
        "" if health == "ok" else "Free some space; `tower teardown` may help.",
    )


_EXAMINATIONS: tuple[Callable[[Project], Signs], ...] = (
    _git,
    _state,
    _config,
    _repository,
    _agents,
    _roster,
    _worktrees,
    _intents,
    _checks,
    _leases,
    _disk,
)


def failed(name: str, error: TowerError) -> Examination:
    return Examination(name=name, status="fail", detail=encodable(error.message), hint=error.hint)


@operation("doctor", changes=False)
def doctor(session: Session, request: Request) -> Diagnosis:
    """Examine Git, the state, the config, agents and worktrees, and say how to fix what is wrong."""
    found: list[Examination] = []
    broken: set[Code] = set()
    for examine in _EXAMINATIONS:
        name = examine.__name__.removeprefix("_")
        try:
            for status, detail, hint in examine(session.project):
                found.append(Examination(name=name, status=status, detail=encodable(detail), hint=hint))
        except Exception as error:
            refusal = TowerError.wrapping(error)
            if refusal.code in _FOUNDATIONS and (refusal.code in broken or Code.NOT_INITIALIZED in broken):
                found.append(
                    Examination(name=name, status="warn", detail="Not examined.", hint="Mend the above.")
                )
            else:
                found.append(failed(name, refusal))
            broken.add(refusal.code)
    return Diagnosis(ok=all(it.status != "fail" for it in found), checks=found)
