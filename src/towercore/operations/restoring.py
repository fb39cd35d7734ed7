"""The way back from damaged state: the backup, brought up to date from the activity log and from Git."""

import time
from collections.abc import Sequence

from towercore.gate import touchdown
from towercore.gate.landed import landed_ref
from towercore.gate.merge_commit import mission_trailer
from towercore.git import refs
from towercore.model.agent import Mode
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Mission
from towercore.model.plan import branch_name
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.process import environment
from towercore.process.locks import Lock, is_held, wait_until
from towercore.process.tree import end_processes
from towercore.store import database
from towercore.store.events import Event
from towercore.workspace.project import Project

_STOP_SECONDS = 20


class Restored(Result):
    set_aside: str
    """Where the damaged file is now."""
    to_check: Sequence[str]
    """Missions that changed after the backup. They are paused."""


def _require_damage(project: Project) -> None:
    try:
        if not project.store.problems():
            raise TowerError(Code.INVALID_TRANSITION, "The state is sound.", "Nothing needs restoring.")
    except TowerError as error:
        if error.code is not Code.STATE_CORRUPT:
            raise
    if not project.layout.backup.exists():
        hint = f"Move {project.layout.database} away and run `tower init`. Branches and worktrees are kept."
        raise TowerError(Code.STATE_CORRUPT, "There is no backup.", hint)


def _stop_agents(project: Project) -> None:
    """Their supervisors would go on writing to the damaged file."""
    locks = [path for path in project.layout.agent_lock("*").parent.glob("agent-*") if is_held(path)]
    for path in locks:
        end_processes(mark=environment.mark(path.name.removeprefix("agent-"), project.layout.root))
    if not wait_until(lambda: not any(map(is_held, locks)), _STOP_SECONDS):
        raise TowerError(Code.WORKSPACE_BUSY, "An agent's supervisor is still running.")


def _take_up(session: Session, event: Event, branches: set[str]) -> None:
    store = session.store
    if event["type"] == "base-set":
        store.set_value("base", event["base"])
    if event["type"] == "mission-planned" and not store.missions.get(id_ := event["mission_id"]):
        branch = branch_name(id_, event["title"]) if event.get("kind") != "survey" else None
        known = {field: event[field] for field in ("title", "kind", "scope", "deps") if field in event}
        start_from = branch if refs.branch_ref(branch or "") in branches else None
        store.missions.put(Mission(id=id_, branch=branch, start_from=start_from, **known))


def _settle_against_git(session: Session) -> None:
    project = session.project
    touchdown.settle(project, session.actor.name)
    for mission in session.store.missions.live():
        if commit := refs.resolve(project.git, landed_ref(mission.id)):
            message = project.git("cat-file", "commit", commit).text
            by_gate = f"\n{mission_trailer(mission.id)}\n" in message
            tip = refs.resolve(project.git, f"{commit}^2") if by_gate else mission.tip
            touchdown.record_merged(
                project, session.actor.name, mission.id, tip or commit, commit, None, reconciled=not by_gate
            )


@operation("restore", changes=False)
def restore(session: Session, request: Request) -> Restored:
    """Replace damaged state with its backup, and settle that against Git. The damaged file is kept."""
    project, store, layout = session.project, session.store, session.project.layout
    _require_damage(project)
    _stop_agents(project)
    set_aside = layout.database.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}.db")
    branches = set(refs.names(project.git, "refs/heads"))
    with Lock.within(layout.lock("landing"), _STOP_SECONDS, "A merge is running."):
        with Lock.take(layout.lock("store")):
            store.database.close()
            database.restore(layout.backup, layout.database, set_aside)
        with session.write():
            since = store.recover_events()
            for event in since:
                _take_up(session, event, branches)
            store.set_value("mode", Mode.MANUAL)
        _settle_against_git(session)

    # A verdict or a failed check may be among what was lost, so these must not land unseen.
    touched = {event["mission_id"] for event in since}
    with session.write() as log:
        to_check = [mission.id for mission in store.missions.live() if mission.id in touched]
        for mission_id in to_check:
            store.missions.update(
                mission_id, paused=f"it changed after the backup; see `tower log {mission_id}`."
            )
        log("restored", events=len(since))
    return Restored(set_aside=str(set_aside), to_check=to_check)
