"""Starting workers, reviewers and the planner."""

from typing import Literal

from pydantic import Field

from towercore.gate.checks.suite import Suite
from towercore.gate.checks.tester import Subject, Tester
from towercore.git import refs
from towercore.model.agent import Agent, Role
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Mission, Status
from towercore.model.record import Words
from towercore.model.text import listing
from towercore.operations import desks, roster
from towercore.operations.hiring import Vacancy, vacancy
from towercore.operations.operation import AboutMission, Request, Result, operation
from towercore.operations.session import Session
from towercore.operations.status import MissionResult, current
from towercore.process.locks import wait_until
from towercore.workspace import worktrees


class Spawn(AboutMission):
    agent: Words | None = Field(
        default=None, description="Which agent; unset, the mission's or the config's."
    )
    role: Literal["worker", "reviewer"] = "worker"
    manual: bool = False
    start_from: Words | None = None
    takeover: bool = Field(default=False, description="Replace the mission's resting worker with a new one.")
    early: bool = False
    wait: bool = False

    @classmethod
    def guarded(cls) -> list[str]:
        return ["manual", "start_from", "takeover", "early", "wait"]


class Spawned(MissionResult):
    agent: Agent | None = None


class Goal(Request):
    goal: Words
    agent: Words | None = None


class PlannerStarted(Result):
    agent: Agent


def _check_start(session: Session, mission: Mission, request: Spawn) -> None:
    if not (request.manual and mission.phase is not Status.PLANNED):
        mission.require_unpaused()
    waits = [dep for dep in map(session.store.mission, mission.deps) if not dep.delivered]
    if not waits or mission.phase is not Status.PLANNED or request.early:
        return
    first = waits[0]
    if first.closed:
        hint = f"{first.id} is abandoned: run `tower mission {mission.id} --drop-dep {first.id}`."
    else:
        hint = f"{'Land' if first.branch else 'Complete'} {first.id} first, or start anyway with `--early`."
    message = f"{mission.id} waits for {listing(dep.id for dep in waits)}."
    raise mission.refusal(Code.DEPS_UNMERGED, message, hint)


def _require_passing_base(session: Session) -> None:
    project, tip = session.project, session.project.base_tip()
    if not (suite := Suite.of(project.settings(), project.git, tip)).checks:
        return
    tester = Tester(project, session.actor.name, session.progress)
    if failures := tester.verify(suite, Subject(tip, refs.tree_of(project.git, tip), suite.names)).failures:
        hint = f"Fix the base, or change `tests.admission`. The log is {failures[0].log}."
        raise TowerError(
            Code.TESTS_FAILED, f"The base itself fails {failures[0].name}: {failures[0].problem}.", hint
        )


def _by_hand(session: Session, request: Spawn) -> None:
    with (
        desks.opened(session, request.mission, request.start_from),
        session.changing(request.mission) as (mission, log),
    ):
        if mission.phase is Status.PLANNED:
            session.store.missions.put(mission.but(phase=Status.ACTIVE, by_hand=True))
        log("worktree-opened", mission.id, worktree=mission.worktree)


def _worker(session: Session, mission: Mission, request: Spawn) -> str:
    store, settings = session.store, session.project.settings()
    preset = request.agent or mission.agent or settings.spawn.worker
    with vacancy(session, Role.WORKER, preset, mission.id, request.takeover) as place:
        if settings.tests.admission == "spawn":
            _require_passing_base(session)
        with desks.opened(session, mission.id, request.start_from):
            with session.changing(mission.id) as (before, _):
                store.missions.put(before.but(phase=Status.ACTIVE, by_hand=False, reminded=False))
            try:
                place.fill(before.worktree or "")
            except TowerError:
                with session.changing(mission.id):
                    store.missions.update(mission.id, phase=before.phase, by_hand=before.by_hand)
                raise
    return place.agent.name


def _reviewer(session: Session, mission: Mission, request: Spawn) -> str:
    mission = current(session, mission.require_build().require_started().id)
    if not mission.tip or mission.tip == mission.fork:
        raise mission.refusal(Code.NOTHING_TO_MERGE, f"{mission.id} has no commit to review.")
    spawn = session.project.settings().spawn
    with vacancy(
        session, Role.REVIEWER, request.agent or spawn.reviewer or spawn.worker, mission.id
    ) as place:
        _fill_in_throwaway(place, mission.tip)
    return place.agent.name


def _fill_in_throwaway(place: Vacancy, commit: str, goal: str = "") -> None:
    project = place.session.project
    path = project.worktree_root() / place.agent.name
    try:
        worktrees.finish(worktrees.add(project, path, commit))
        place.fill(path, commit, goal)
    except TowerError:
        worktrees.remove(project, path)
        raise


def wait_for_rest(session: Session, name: str) -> Agent:
    """Until its turn, and the checks that follow it, are over."""

    def look() -> Agent:
        return session.project.as_it_is(session.store.agents.require(name))

    session.progress(f"Waiting for {name}")
    wait_until(lambda: not roster.is_busy(session.project, look()))
    return look()


@operation("spawn", slow=True)
def spawn(session: Session, request: Spawn) -> Spawned:
    """Start a worker on a mission, or a reviewer on its tip."""
    mission = session.store.mission(request.mission).require_open()
    if request.role == "reviewer":
        if request.manual:
            raise mission.refusal(
                Code.INVALID_ARGUMENT, "To review by hand, run `tower diff` and `tower review`."
            )
        name = _reviewer(session, mission, request)
    else:
        _check_start(session, mission, request)
        if request.manual:
            _by_hand(session, request)
            return Spawned(mission=current(session, mission.id))
        name = _worker(session, mission, request)
    agent = wait_for_rest(session, name) if request.wait else session.store.agents.require(name)
    return Spawned(mission=current(session, mission.id), agent=agent)


@operation("goal", slow=True)
def goal(session: Session, request: Goal) -> PlannerStarted:
    """Start a planner, which reads the base and proposes missions."""
    spawn = session.project.settings().spawn
    with vacancy(session, Role.PLANNER, request.agent or spawn.planner or spawn.worker, None) as place:
        _fill_in_throwaway(place, session.project.base_tip(), request.goal)
    return PlannerStarted(agent=session.store.agents.require(place.agent.name))
