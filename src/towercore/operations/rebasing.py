"""Moving a mission's branch onto the base."""

from towercore.gate import fast_forward, rules
from towercore.gate.collisions import Lookout
from towercore.gate.facts import Facts
from towercore.gate.replay import replayed
from towercore.gate.situation import Situation
from towercore.git import changes, refs, submodules
from towercore.git.run import NO_HOOKS, failure
from towercore.model.errors import Code
from towercore.model.text import listing
from towercore.operations import desks
from towercore.operations.operation import AboutMission, operation
from towercore.operations.session import Session
from towercore.operations.work import NewTip
from towercore.process.locks import Lock
from towercore.workspace import desk, rescue
from towercore.workspace.project import Project

_UNSAFE_TO_MOVE = (
    Code.WORKER_STALE,
    Code.WORKER_BUSY,
    Code.BRANCH_MISSING,
    Code.WORKTREE_INVALID,
    Code.WORKTREE_DIRTY,
)


def clear_the_way(project: Project, facts: Facts, new: str) -> None:
    """Readies the worktree to take the files of `new`. Git alone would overwrite an ignored one."""
    if not facts.desk:
        return
    paths = changes.changed_paths(project.git, facts.tip or "", new)
    fast_forward.require_room(facts.desk.checkout, facts.tip or "", new)
    desk.make_way(facts.desk, paths)
    if found := Lookout(facts.desk.checkout).collisions(paths, new):
        detail = f"Bringing {facts.base} in would overwrite {listing(found, 20)} in the worktree."
        raise facts.mission.refusal(Code.WORKTREE_DIRTY, detail, "Move those files, then try again.")


def move_branch(project: Project, facts: Facts, new: str, lock: Lock) -> None:
    """Moves the branch, and its files wherever it is checked out, in one step that a crash cannot split."""
    mission, branch, guard = facts.mission, facts.mission.branch or "", project.guard(lock, finish=True)
    rescue.save(project, mission.id, facts.tip or "")
    clear_the_way(project, facts, new)
    if refs.tip_of(project.git, branch) != facts.tip:
        raise mission.refusal(Code.TIP_MOVED, f"{mission.id} got a new commit meanwhile.", "Try again.")
    if checkouts := project.checkouts_of(branch):
        command = (*NO_HOOKS, "checkout", "--quiet", "--no-overwrite-ignore", "-B", branch, new)
        if (reply := checkouts[0].git.attempt(*command, guard=guard)).code:
            # Only the mission's own worktree has been seen clean.
            if facts.desk and fast_forward.refusal(reply).code is not Code.BASE_DIRTY:
                fast_forward.take_back(facts.desk.checkout, facts.tip or "", new)
            raise failure(command, reply)
        if facts.desk:
            submodules.follow(facts.desk.checkout.git, facts.tip or "", new, guard)
    else:
        refs.move(project.git, refs.branch_ref(branch), new, facts.tip, "rebase", guard)


@operation("rebase", slow=True)
def rebase(session: Session, request: AboutMission) -> NewTip:
    """Move a mission's own commits onto the base. An approval carries over, to exactly the new tip."""
    project, store = session.project, session.store
    with desks.hold(session, request.mission) as lock:
        mission = store.mission(request.mission).require_open().require_build().require_started()
        facts = Situation.around(project, mission)
        if blocker := next((it for it in rules.judge(facts).blockers if it.code in _UNSAFE_TO_MOVE), None):
            raise blocker.as_error()
        assert facts.prospect and facts.tip
        if conflicts := facts.prospect.merged.conflicts:
            raise mission.refusal(Code.REBASE_CONFLICT, f"Conflicts in {listing(conflicts, 20)}")
        tip = facts.tip
        if (facts.prospect.behind or facts.prospect.rewritten) and not facts.already_in_base:
            tip = replayed(project, facts)
            # Before the branch moves: after a crash, a tip that never came to be approves nothing.
            with session.changing(mission.id):
                if (review := facts.review) and review.covers(facts.tip):
                    store.reviews.put(review.but(carried_to=(*review.carried_to, tip)))
            move_branch(project, facts, tip, lock)
        if not facts.already_in_base:
            with session.changing(mission.id) as (mission, log):
                store.missions.put(mission.but(tip=tip, fork=facts.base_tip))
                log("rebased", mission.id, old_tip=facts.tip, tip=tip)
    return NewTip(tip=tip)
