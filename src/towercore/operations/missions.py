"""Changing a mission: its tasks, notes, blockers, scope and state."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from towercore.model.errors import Code, TowerError
from towercore.model.mission import Mission, ReviewPolicy, Status, Task
from towercore.model.plan import rescope
from towercore.model.record import Blocker, Id, Many, Text, Title, Words
from towercore.model.scope import Glob
from towercore.operations import stopping
from towercore.operations.mail import notify
from towercore.operations.operation import AboutMission, operation
from towercore.operations.session import Session
from towercore.operations.status import MissionResult, current

_BLOCKED, _PAUSED = "Blocked: ", "Paused: "


class Edit(AboutMission):
    task_done: tuple[int, ...] = Field(default=(), description="Numbers of tasks that are done, from 1.")
    task_drop: tuple[int, ...] = Field(default=(), description="Numbers of tasks to drop; needs `reason`.")
    task_add: Many[Words] = ()
    note: Many[Words] = Field(default=(), description="Something that the operator should know.")
    blocker: Many[Words] = Field(default=(), description="What stops you. Only the operator clears it.")
    clear_blockers: bool = False
    title: Title | None = None
    context: Text | None = None
    scope: Many[Glob] | None = None
    drop_dep: Many[Id] = ()
    review_policy: ReviewPolicy | None = None
    pause: bool = False
    resume: bool = False
    reopen: bool = False
    abandon: bool = False
    reason: Text = ""

    @classmethod
    def guarded(cls) -> list[str]:
        return [name for name in cls.model_fields if name not in ("mission", "reason")]

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not self.flags():
            raise ValueError("Nothing to change was given.")
        if len(self.given("pause", "resume", "abandon")) > 1 or (self.reopen and self.abandon):
            raise ValueError("Pausing, resuming and abandoning exclude each other.")
        return self


class Edited(MissionResult):
    warnings: Sequence[Blocker] = ()


def _with_lists(mission: Mission, edit: Edit) -> Mission:
    mission = mission.but(tasks=(*mission.tasks, *(Task(text=text) for text in edit.task_add)))
    for number in edit.task_done:
        mission = mission.with_task(number, "done")
    for number in edit.task_drop:
        mission = mission.with_task(number, "dropped", edit.reason)
    if unknown := set(edit.drop_dep) - set(mission.deps):
        raise mission.refusal(Code.INVALID_ARGUMENT, f"{mission.id} does not depend on {min(unknown)}.")
    return mission.but(
        notes=(*mission.notes, *edit.note),
        blockers=(*(() if edit.clear_blockers else mission.blockers), *edit.blocker),
        deps=tuple(dep for dep in mission.deps if dep not in edit.drop_dep),
        reminded=mission.reminded and not edit.clear_blockers,  # so that the autopilot lets its worker go on
    )


def _with_terms(mission: Mission, edit: Edit) -> Mission:
    mission = mission.but(**edit.model_dump(include={"title", "context", "review_policy"}, exclude_none=True))
    return mission.but(review_exemption_reason=edit.reason) if edit.review_policy == "none" else mission


def _with_state(mission: Mission, edit: Edit) -> Mission:
    if edit.reopen:
        if mission.phase is not Status.COMPLETED:
            raise mission.refusal(
                Code.INVALID_TRANSITION, f"{mission.id} is {mission.status}, not completed."
            )
        mission = mission.reopened()
    if edit.resume:
        return mission.resumed()
    if edit.pause:
        return mission.but(paused=edit.reason or "by the operator")
    if edit.abandon:
        return mission.but(phase=Status.ABANDONED, notes=(*mission.notes, f"Abandoned: {edit.reason}"))
    return mission


def pause(session: Session, mission_id: str, why: str) -> None:
    """Tower's own decision to stop spending on a mission, which the operator must hear of."""
    with session.write() as log:
        session.store.missions.put(session.store.mission(mission_id).require_open().but(paused=why))
        log("mission-paused", mission_id, reason=why)
        notify(session, f"{_PAUSED}{why} `tower mission {mission_id} --resume` lets it go on.", mission_id)


@operation("mission")
def edit_mission(session: Session, request: Edit) -> Edited:
    """Tick or drop tasks, and add notes or blockers."""
    store, project = session.store, session.project
    needs_reason = request.task_drop or request.abandon or request.review_policy == "none"
    if needs_reason and not request.reason.strip():
        raise TowerError(Code.INVALID_ARGUMENT, "That needs a reason.", "Add `--reason`.")
    if request.scope is not None:
        project.scope(request.scope)  # asks Git and the config now, rather than inside the write
    tip = current(session, request.mission).tip
    warnings: Sequence[Blocker] = ()
    with session.changing(request.mission) as (mission, log):
        mission = mission.but(tip=tip or mission.tip)
        for change in (_with_lists, _with_terms, _with_state):
            mission = change(mission, request)
        changed = [mission]
        if request.scope is not None:
            changed, warnings = rescope(mission, request.scope, store.missions.live(), project.scope)
        for each in changed:
            store.missions.put(each)
        log("mission-changed", mission.id, **request.model_dump(exclude_defaults=True, exclude={"mission"}))
        for other in changed[1:]:
            log("mission-changed", other.id, deps=other.deps)
        if request.abandon:
            store.outdate(mission.id, "question", "notice")
        if request.clear_blockers:
            store.outdate(mission.id, "question", starting=_BLOCKED)
        if request.resume:
            store.outdate(mission.id, "notice", starting=_PAUSED)
        if request.blocker and session.actor.spawned:
            notify(session, f"{_BLOCKED}{'; '.join(request.blocker)}", mission.id, kind="question")
    if request.abandon:
        stopping.stop_turns(
            session, [agent for agent in project.roster() if agent.mission_id == request.mission]
        )
    return Edited(mission=current(session, request.mission), warnings=warnings)
