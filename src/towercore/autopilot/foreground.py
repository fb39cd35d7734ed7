"""`tower run`: the autopilot in the caller's own process."""

from collections.abc import Sequence

from pydantic import Field

from towercore.autopilot.decide import ready
from towercore.autopilot.pilot import Pilot
from towercore.model.agent import AUTOPILOT, Mode
from towercore.model.mission import Status
from towercore.operations.operation import Request, operation
from towercore.operations.session import Session
from towercore.operations.status import Overview, with_tips
from towercore.process.locks import Lock


class Run(Request):
    merge: bool = Field(default=False, description="Also merge what is green.")


class Ran(Overview):
    stuck: Sequence[str]
    """The open missions that need the operator for more than a merge."""


@operation("run")
def run(session: Session, request: Run) -> Ran:
    """Work as `assist` does, or as `auto`, until nothing more can happen."""
    project, mode = session.project, Mode.AUTO if request.merge else Mode.ASSIST
    with Lock.take(project.layout.lock("autopilot-wanted"), shared=True):
        lock = Lock.take(project.layout.lock("autopilot"))
    with lock:
        board = Pilot(Session(project, AUTOPILOT, progress=session.progress), lambda: mode).fly()
    if board.problem:
        raise board.problem

    fine = {facts.mission.id for facts in ready(board.rows)}
    waiting = {
        row.mission.id: row.facts for row in board.rows if row.facts and row.mission.status is Status.PLANNED
    }
    for _ in waiting:  # as often as a chain of them can be long
        fine |= {
            id_ for id_, it in waiting.items() if it.waits_for and all(dep.id in fine for dep in it.waits_for)
        }
    stuck = [row.mission.id for row in board.rows if row.facts and row.mission.id not in fine]
    missions = with_tips(project, session.store.missions.all())
    return Ran(ok=not stuck, base=board.base, mode=board.mode, missions=missions, stuck=stuck)
