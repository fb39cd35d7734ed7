"""Undoing a mission that has landed."""

import time

from towercore.gate.landed import landed_since
from towercore.gate.situation import Situation
from towercore.git import changes, refs
from towercore.git.merging import merge_trees
from towercore.git.run import Git
from towercore.model.errors import Code
from towercore.model.limits import TITLE_CHARACTERS
from towercore.model.mission import Completion, Mission, Status
from towercore.model.plan import branch_name
from towercore.model.text import encodable, listing
from towercore.operations import desks
from towercore.operations.operation import AboutMission, operation
from towercore.operations.session import Session
from towercore.operations.status import MissionResult


@operation("revert", slow=True)
def revert(session: Session, request: AboutMission) -> MissionResult:
    """Make a completed mission that undoes a merged one. It goes through the gate like any other."""
    project, store, git = session.project, session.store, session.project.git
    landed = store.mission(request.mission)
    if not landed.merged_commit:
        raise landed.refusal(Code.INVALID_TRANSITION, f"{landed.id} is {landed.status}, not merged.")
    if landed.reconciled:
        before, after = landed_since(git, landed), landed.tip
    else:
        before, after = f"{landed.merged_commit}^", landed.merged_commit
    base_tip = project.base_tip()
    undone = merge_trees(Git.trusting(Situation(project, []).attributes_from), base_tip, before, after)
    if undone.conflicts:
        hint = "Later work builds on it. Plan a mission to take it out."
        raise landed.refusal(
            Code.MERGE_CONFLICT, f"Undoing it conflicts in {listing(undone.conflicts)}", hint
        )
    if not (paths := changes.changed_paths(git, base_tip, undone.tree)):
        raise landed.refusal(
            Code.NOTHING_TO_MERGE, f"The base holds nothing of {landed.id}.", "Nothing needs doing."
        )
    title = f"Revert {landed.id}: {landed.title}"[:TITLE_CHARACTERS]
    report = f"This undoes {landed.id}, which landed in {landed.merged_commit}."
    message = f"{title}\n\n{report}\n"
    tip = refs.real_commit(git, undone.tree, base_tip, message=message, signing=project.signing())
    with session.write():
        mission_id = store.new_id("M")
    branch = desks.free_branch(project, branch_name(mission_id, title))
    refs.move(git, refs.branch_ref(branch), tip, None, "revert")
    moved_since = project.scope(landed.scope).strays(paths)
    mission = Mission(
        id=mission_id,
        title=title,
        scope=(*landed.scope, *map(encodable, moved_since)),
        reverts=landed.id,
        phase=Status.COMPLETED,
        branch=branch,
        fork=base_tip,
        tip=tip,
        completion=Completion(report=report, tip=tip, at=time.time()),
    )
    with session.write() as log:
        log("mission-planned", mission_id, title=title, reverts=landed.id)
        return MissionResult(mission=store.missions.put(mission))
