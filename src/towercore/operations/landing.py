"""The gate, as operations: ask it, test for it, and land through it."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from towercore.gate import rules
from towercore.gate.checks import runs
from towercore.gate.checks.tester import Tester
from towercore.gate.facts import Facts
from towercore.gate.merge_commit import rehearsal_car
from towercore.gate.queue import Queue
from towercore.gate.situation import Situation
from towercore.gate.trials import Trials
from towercore.model.agent import Role
from towercore.model.errors import Code, TowerError
from towercore.model.landing import Landing
from towercore.model.mission import Status
from towercore.model.receipt import Receipt
from towercore.model.record import Blocker, Id, Many
from towercore.operations.follow_up import is_engaged
from towercore.operations.operation import AboutMission, Request, Result, operation
from towercore.operations.session import Session

_Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{7,64}$", to_lower=True)]


class Preflight(Result):
    tip: str | None
    blockers: Sequence[Blocker]
    warnings: Sequence[Blocker]


class Tested(Result):
    receipt: Receipt
    blockers: Sequence[Blocker] = ()


class Merge(Request):
    missions: Many[Id] = ()
    all: bool = Field(default=False, description="Every completed build.")
    expect: dict[Id, _Sha] = Field(default={}, description="For each mission, the tip that you mean to land.")
    timeout: float | None = Field(default=None, gt=0, description="Seconds allowed for Git and its hooks.")

    def subjects(self) -> tuple[str, ...]:
        return self.missions

    @model_validator(mode="after")
    def _names_its_missions(self) -> Self:
        if bool(self.missions) == self.all:
            raise ValueError("name the missions, or say `all`")
        return self


class Merged(Result):
    results: Sequence[Landing]


class Cancel(Request):
    run: str | None = None


@operation("preflight", changes=False)
def preflight(session: Session, request: AboutMission) -> Preflight:
    """List all that keeps a mission from landing, in the order in which to fix it. Changes nothing."""
    facts = Situation.around(session.project, session.store.mission(request.mission))
    ruling = rules.judge(facts)
    return Preflight(
        ok=not ruling.blockers, tip=facts.mission.tip, blockers=ruling.blockers, warnings=ruling.warnings
    )


def try_mission(tester: Tester, mission_id: str, *, again: bool) -> Receipt | None:
    """Tests a mission merged into the base. Unless `again`, only if nothing is known yet."""
    project = tester.project
    mission = project.store.mission(mission_id).require_open().require_build()
    facts = Situation(project, [mission]).facts(mission, None)
    if not again and (not facts.untested or facts.waits_for):  # without its dependency it may well fail
        return None
    if not facts.suite.checks:
        raise mission.refusal(Code.TESTS_MISSING, "No check is configured.")
    if not facts.prospect or facts.prospect.merged.conflicts:
        untestable = (Code.BRANCH_MISSING, Code.MERGE_CONFLICT, Code.NOTHING_TO_MERGE)
        raise next(it for it in rules.judge(facts).blockers if it.code in untestable).as_error()
    return (
        Trials(tester).hold(facts.suite, [rehearsal_car(project, facts, facts.base_tip)], again=again).receipt
    )


@operation("test", slow=True)
def test(session: Session, request: AboutMission) -> Tested:
    """Run the checks on the mission merged into the base, even if that tree was tested before."""
    receipt = try_mission(
        Tester(session.project, session.actor.name, session.progress), request.mission, again=True
    )
    assert receipt
    blockers = () if receipt.ok else preflight.perform(session, request).blockers
    return Tested(
        ok=receipt.ok, receipt=receipt, blockers=[it for it in blockers if it.code is Code.TESTS_FAILED]
    )


def _left_to_the_operator(session: Session, facts: Facts) -> list[Blocker]:
    """What the gate admits, and yet neither the autopilot nor a lead may land."""
    project, mission_id = session.project, facts.mission.id
    if session.actor.role is Role.OPERATOR:
        return []
    if not facts.evidenced:
        detail = "Only the operator may merge what has neither a passing receipt nor an approval."
        return [Blocker.of(Code.NOT_AUTHORIZED, detail)]
    return [
        Blocker.of(Code.WORKER_BUSY, f"{agent.name} is at work on it, or has mail waiting.", mission_id)
        for agent in project.roster()
        if agent.mission_id == mission_id and (is_engaged(project, agent) or agent.retry_at)
    ]


@operation("merge", slow=True)
def merge(session: Session, request: Merge) -> Merged:
    """Land missions through the gate: one merge commit each, and one run of the checks on top."""
    store = session.store
    ids = [store.mission(id_).require_build().id for id_ in dict.fromkeys(request.missions)]
    if request.all:
        ids = [mission.id for mission in store.missions.live() if mission.status is Status.COMPLETED]
    if stray := request.expect.keys() - set(ids):
        raise TowerError(
            Code.INVALID_ARGUMENT, f"A tip is expected of {min(stray)}, which is not being merged."
        )
    tester = Tester(session.project, session.actor.name, session.progress)
    queue = Queue(
        tester, ids, request.expect, seconds=request.timeout, veto=partial(_left_to_the_operator, session)
    )
    results = queue.land()
    with session.write() as log:
        for result in (result for result in results if not result.merged):
            log("merge-refused", result.mission_id, codes=[blocker.code for blocker in result.blockers])
    return Merged(ok=all(result.merged for result in results), results=results)


@operation("cancel")
def cancel(session: Session, request: Cancel) -> Result:
    """Cancel running checks. A merge that waits for them lands nothing."""
    if not (running := [run for run in runs.running(session.project) if request.run in (None, run.id)]):
        raise TowerError(Code.INVALID_TRANSITION, "No check is running.", "Nothing needs doing.")
    for run in running:
        runs.cancel(session.project, run)
    return Result()
