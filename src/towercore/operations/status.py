"""Reading where missions stand, and what has happened. Kept light: scripts call it in loops."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from towercore.git import refs
from towercore.model import limits
from towercore.model.agent import Mode
from towercore.model.mission import Mission
from towercore.model.record import Id
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.workspace.project import Project


class Status(Request):
    mission: Id | None = Field(default=None, description="One mission in full; leave out for all of them.")
    open: bool = Field(default=False, description="Leave out the finished ones.")


class MissionResult(Result):
    mission: Mission


class Overview(Result):
    base: str
    mode: Mode
    missions: list[Mission]


class Log(Request):
    mission: Id | None = None
    after: int = Field(default=0, ge=0, le=limits.COUNT, description="Only events with a higher `seq`.")
    last: int = Field(
        default=200, ge=0, le=limits.COUNT, description="At most this many of the latest; 0 for all."
    )


class Events(Result):
    events: Sequence[dict[str, Any]]


def with_tips(project: Project, missions: Sequence[Mission]) -> list[Mission]:
    moving = [mission for mission in missions if mission.branch and mission.fork and not mission.closed]
    found = refs.resolve_all(project.git, [refs.branch_ref(mission.branch or "") for mission in moving])
    current = {mission.id: mission.but(tip=tip) for mission, tip in zip(moving, found, strict=True)}
    return [current.get(mission.id, mission) for mission in missions]


def current(session: Session, mission_id: str) -> Mission:
    return with_tips(session.project, [session.store.mission(mission_id)])[0]


@operation("status", changes=False)
def status(session: Session, request: Status) -> MissionResult | Overview:
    """Show the missions, or one of them: its scope, tasks, notes, blockers and report."""
    if request.mission:
        return MissionResult(mission=current(session, request.mission))
    store = session.store
    missions = store.missions.live() if request.open else store.missions.all()
    return Overview.model_construct(
        base=store.base, mode=store.mode, missions=with_tips(session.project, missions)
    )


@operation("log", changes=False)
def log(session: Session, request: Log) -> Events:
    """List what has happened, oldest first."""
    mission_id = session.store.mission(request.mission).id if request.mission else None
    return Events(events=session.store.events.read(mission_id, request.after, request.last or -1))
