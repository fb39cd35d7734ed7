"""Sends a mission back to its worker, with everything that the worker can put right."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from towercore.gate import rules
from towercore.gate.facts import Facts
from towercore.gate.situation import Situation
from towercore.git import refs, submodules
from towercore.git.run import AS_TOWER, NO_HOOKS, configured, failure
from towercore.model.errors import Code
from towercore.model.mission import Status
from towercore.model.record import Blocker, Text
from towercore.model.text import listing
from towercore.operations import desks, roster
from towercore.operations.mail import post
from towercore.operations.operation import AboutMission, operation
from towercore.operations.rebasing import clear_the_way, move_branch
from towercore.operations.session import Session
from towercore.operations.status import MissionResult, current
from towercore.process import doorbell
from towercore.process.locks import Lock
from towercore.store.files import tail_text

_FOR_THE_WORKER = {
    Code.TASKS_OPEN: "Finish each, or drop it with a reason.",
    Code.WORKTREE_INVALID: "Finish or abort that, and switch back to the mission's branch.",
    Code.WORKTREE_DIRTY: "Commit what belongs to the mission, and remove the rest.",
    Code.NOTHING_TO_MERGE: "Commit your work.",
    Code.OUT_OF_SCOPE: "Restore the base's version of each. If one must change, add a blocker saying why.",
    Code.EMBEDDED_REPOSITORY: "Remove its `.git` and commit its files, or add it as a real submodule.",
    Code.MERGE_CONFLICT: "",
    Code.TESTS_FAILED: "Fix the cause, not the test.",
    Code.NOT_CLEAN: "",
    Code.REVIEW_NOT_APPROVED: "",
    Code.REVIEW_HOLD: "",
}
_LOG_BYTES = 6000


class Rework(AboutMission):
    note: Text = Field(default="", description="Anything more that the worker should be told.")


def faults(facts: Facts) -> list[Blocker]:
    """The blockers that are the worker's to fix."""
    trial = facts.mission.trial
    blameless = {Code.TESTS_FAILED} if trial and trial.base_failed else set()
    return [it for it in rules.judge(facts).blockers if it.code in _FOR_THE_WORKER.keys() - blameless]


def fingerprint(facts: Facts) -> str:
    """Tells whether these same faults were sent back before."""
    return _occasion(facts) + " ".join(fault.code for fault in faults(facts))


def _occasion(facts: Facts) -> str:
    return f"{facts.tip} {facts.review.id if facts.review else ''} "


def _is_being_reworked(session: Session, facts: Facts) -> bool:
    mission, worker = facts.mission, facts.worker
    asked = mission.phase is Status.ACTIVE and (mission.sent_back_for or "").startswith(_occasion(facts))
    return asked and worker is not None and roster.is_busy(session.project, worker)


def _paragraphs(facts: Facts, found: Sequence[Blocker]) -> Iterator[str]:
    for fault in found:
        if advice := _FOR_THE_WORKER[fault.code]:
            yield f"**{fault.code}**: {fault.detail}\n{advice}"
        if fault.code is Code.TESTS_FAILED and facts.failure:
            for check in facts.failure.failures:
                lines = tail_text(check.log, _LOG_BYTES).splitlines() if check.log else []
                yield "\n".join(
                    [f"The output of `{check.name}` ends:", "", *(f"    {line}" for line in lines)]
                )
    if (review := facts.review) and review.verdict != "merge":
        heading = (
            f"**Review** of {review.commit[:7]} by {review.reviewer}: {review.verdict}. {review.summary}"
        )
        yield "\n".join([heading.strip(), *(f"- {item}" for item in review.items)])


def _bring_base_in(session: Session, facts: Facts, lock: Lock) -> str:
    """Leaves any conflict in the worktree for the worker, and says what was done."""
    project, place, prospect = session.project, facts.desk, facts.prospect
    assert place and prospect
    conflicts = listing(prospect.merged.conflicts, 50)
    resolve = f"Resolve the conflicts in {conflicts}, keeping what both sides meant. Do not abort."
    if place.merging:
        return f"A merge is under way in your worktree. {resolve}"
    if place.problem or place.dirt:
        return f"It conflicts in {conflicts}. Once your worktree is clean, Tower merges {facts.base} in."
    clear_the_way(project, facts, prospect.merged.tree)
    with session.changing(facts.mission.id):
        session.store.missions.update(facts.mission.id, resolving=bool(conflicts), tip=facts.tip)
    git, guard = place.checkout.git, project.guard(lock, finish=True)
    if prospect.rewritten:  # merging would keep the commits that the base dropped
        work = refs.scratch_commit(git, f"{facts.tip}^{{tree}}", prospect.since or "")
        move_branch(project, facts, facts.base_tip, lock)
        with session.changing(facts.mission.id):
            session.store.missions.update(facts.mission.id, fork=facts.base_tip)
        command = ["cherry-pick", "--no-commit", work]
    else:
        command = ["merge", "--no-ff", "--no-commit", "--no-autostash", "--strategy=ort", facts.base_tip]
    options = configured(f"branch.{facts.mission.branch}.mergeOptions=", "merge.verifySignatures=false")
    reply = git.attempt(*NO_HOOKS, *options, *command, env=AS_TOWER, guard=guard)
    if reply.code:
        unmerged = any(item.unmerged for item in place.checkout.standing().dirt)
        if not (unmerged or place.checkout.in_progress()):
            raise failure(command, reply)
    if conflicts:
        done = f"**merge-conflict**: Tower has merged {facts.base} into your worktree. {resolve}"
    else:
        done = f"Tower has merged {facts.base} into your worktree, uncommitted, to show what was tested."
    if behind := submodules.follow(git, "HEAD", prospect.merged.tree, guard):
        done += f" Run `git submodule update` before you commit, or that would point {listing(behind)} back."
    return done


@operation("rework", slow=True)
def rework(session: Session, request: Rework) -> MissionResult:
    """Reopen a mission and send its worker all that blocks it. For a conflict, merge the base in first."""
    project, store = session.project, session.store
    store.mission(request.mission).require_open().require_started().require_unpaused()
    with desks.opened(session, request.mission) as (mission, lock):
        facts = Situation.around(project, mission)
        if not (found := faults(facts)) and not request.note.strip():
            hint = f"Say what you want with `tower rework {mission.id} --note TEXT`."
            raise mission.refusal(
                Code.INVALID_TRANSITION, f"Nothing blocks {mission.id} that its worker could fix.", hint
            )
        if not request.note.strip() and _is_being_reworked(session, facts):
            raise mission.refusal(Code.WORKER_BUSY, f"{mission.id} is back with its worker already.")
        parts = [*_paragraphs(facts, found), request.note]
        codes, busy = {fault.code for fault in found}, bool(facts.worker and facts.worker.running)
        if Code.MERGE_CONFLICT in codes:
            if busy:
                raise mission.refusal(Code.WORKER_BUSY, "The base cannot be merged in while its worker runs.")
            parts.append(_bring_base_in(session, facts, lock))
        elif Code.TESTS_FAILED in codes and not busy and _only_lacks_the_base(facts):
            parts.append(_bring_base_in(session, facts, lock))
        body = "\n\n".join(
            filter(None, [f"{mission.id} cannot land yet.", *parts, "Then commit, and complete again."])
        )
        to = facts.worker.name if facts.worker else mission.id
        with session.changing(mission.id) as (mission, log):
            rounds, told = mission.rounds + 1, post(session, to, body, mission.id)
            store.missions.put(
                mission.reopened().but(
                    rounds=rounds, sent_back_for=fingerprint(facts), rework_message=told.id
                )
            )
            log("rework", mission.id, round=rounds, codes=sorted(codes))
    doorbell.ring(project.layout.doorbell(to))
    return MissionResult(mission=current(session, mission.id))


def _only_lacks_the_base(facts: Facts) -> bool:
    """Then the worker could not see the failure without it."""
    clean = facts.desk and not facts.desk.dirty and not facts.desk.problem
    return bool(
        facts.worker and clean and facts.prospect and facts.prospect.behind and not facts.prospect.rewritten
    )
