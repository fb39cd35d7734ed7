"""What a worker does with its work: commit it, and call it complete."""

import time
from collections.abc import Collection, Sequence

from pydantic import Field

from towercore.gate import rules
from towercore.gate.merge_commit import refusal
from towercore.gate.situation import Situation
from towercore.git import changes, refs
from towercore.git.run import Git
from towercore.model.agent import Role
from towercore.model.errors import Code
from towercore.model.mission import Completion, Mission, Status
from towercore.model.record import Blocker, Words
from towercore.model.text import listing
from towercore.operations import desks
from towercore.operations.follow_up import queued_for
from towercore.operations.operation import AboutMission, Result, operation
from towercore.operations.session import Session
from towercore.operations.status import MissionResult, current
from towercore.workspace import desk


class Commit(AboutMission):
    message: Words = Field(description="The commit message.")


class NewTip(Result):
    tip: str


class Complete(AboutMission):
    report: Words = Field(description="What you did or found, and what the reader should look at.")
    checks: dict[Words, int] = Field(default={}, description="The exit code of each check that you ran.")


class Completed(MissionResult):
    blockers: Sequence[Blocker] = ()


def _with_markers(git: Git, tree: str) -> set[str]:
    found = git.attempt("grep", "--no-color", "-z", "-l", "-a", "-E", "^(<{7,}|>{7,}) ", tree).fields
    return {name.removeprefix(f"{tree}:") for name in found}


def _require_resolved(git: Git, mission: Mission, tree: str, sides: Collection[str]) -> None:
    """A file that had such lines before the merge, such as a test of merging, is not held against it."""
    if marked := _with_markers(git, tree).difference(*(_with_markers(git, side) for side in sides)):
        raise mission.refusal(
            Code.CONFLICT_UNRESOLVED, f"Conflict markers remain in {listing(sorted(marked))}."
        )


def _require_in_scope(session: Session, mission: Mission, git: Git, head: str, tree: str) -> None:
    strays = set(session.project.scope(mission.scope).strays(changes.changed_paths(git, head, tree)))
    if not strays:
        return
    base_tip = session.project.base_tip()
    # Bringing a path back to a version that the base has, or had where the branch meets it, is no change.
    for version in {base_tip, *(refs.merge_base(git, base_tip, side) for side in ("HEAD", "MERGE_HEAD"))}:
        strays &= set(changes.changed_paths(git, version, tree)) if version else strays
    if strays:
        hint = "Undo those changes, or ask the operator to widen the scope."
        raise mission.refusal(Code.OUT_OF_SCOPE, f"Outside the scope: {listing(sorted(strays), 20)}", hint)


@operation("commit", slow=True)
def commit(session: Session, request: Commit) -> NewTip:
    """Commit every change in the mission's worktree. Refuses conflict markers and changes out of scope."""
    project = session.project
    with desks.hold(session, request.mission) as lock:
        mission = session.store.mission(request.mission).require_open().require_build().require_started()
        if not (place := desk.require_usable(project, mission)) or not place.head:
            hint = f"Run `tower spawn {mission.id} --manual` to restore it."
            raise mission.refusal(
                Code.WORKTREE_INVALID, f"The worktree or branch of {mission.id} is gone.", hint
            )
        git, tree = place.checkout.git, place.checkout.tree_with(place.dirt)
        if not place.merging and tree == refs.tree_of(git, place.head):
            if place.dirt:
                hint = "Commit inside a submodule first, or undo the change."
                raise mission.refusal(
                    Code.WORKTREE_DIRTY, f"No commit can hold {listing(place.paths)}.", hint
                )
            return NewTip(tip=place.head)
        if place.merging or mission.resolving or any(item.unmerged for item in place.dirt):
            _require_resolved(git, mission, tree, [place.head, project.base_tip()])
        _require_in_scope(session, mission, git, place.head, tree)
        place.checkout.stage(place.dirt)
        # It is not empty, but Git thinks so of a submodule's pointer that a setting hides.
        options = ("--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-")
        command = ("-c", f"core.hooksPath={project.hooks_dir()}", "commit", *options)
        if (reply := git.attempt(*command, stdin=request.message.encode(), guard=project.guard(lock))).code:
            raise refusal("commit", reply, signed=bool(project.signing()))
        tip = refs.resolve(git, "HEAD") or ""
        with session.write() as log:
            mission = session.store.mission(mission.id)
            if not mission.closed:
                reopens = session.actor.spawned and mission.phase is Status.COMPLETED
                session.store.missions.put(
                    (mission.reopened() if reopens else mission).but(tip=tip, resolving=False)
                )
            log("committed", mission.id, tip=tip, subject=request.message.partition("\n")[0])
    return NewTip(tip=tip)


@operation("complete")
def complete(session: Session, request: Complete) -> Completed:
    """Declare the mission done, with a report. Needs every task settled and all work committed."""
    project, store = session.project, session.store
    mission = store.mission(request.mission).require_open().require_started()
    facts = Situation.around(project, mission)
    tip, fork = facts.tip or mission.fork or "", mission.fork
    if mission.kind == "survey" and facts.desk and (facts.desk.dirty or facts.desk.head != fork):
        raise mission.refusal(
            Code.READ_ONLY_SURVEY, f"{mission.id} changed {listing(facts.desk.paths) or 'its history'}."
        )
    if blockers := rules.completion_blockers(facts):
        return Completed(ok=False, mission=facts.mission, blockers=blockers)
    if facts.prospect and facts.prospect.ahead:
        since = facts.prospect.since
        if since and since != fork and refs.contains(project.git, facts.base_tip, since):
            fork = since  # the base was merged in
        if mission.resolving:
            _require_resolved(project.git, mission, tip, [facts.base_tip, *filter(None, [mission.tip])])
    with session.changing(mission.id) as (mission, log):
        if session.actor.spawned and queued_for(project, store.agents.require(session.actor.name)):
            raise mission.refusal(Code.UNREAD_INBOX, "You have unread mail.")
        completion = Completion(report=request.report, tip=tip, at=time.time(), claims=request.checks)
        mission = mission.but(phase=Status.COMPLETED, completion=completion, tip=tip, fork=fork)
        store.missions.put(mission.but(resolving=False, rework_message=None))
        store.outdate(mission.id, "question", by=Role.WORKER)
        log("mission-completed", mission.id, tip=tip)
    return Completed(mission=current(session, mission.id))
