"""For each thing that blocks a mission, what the operator can do about it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from towercore.model.errors import Code

if TYPE_CHECKING:
    from towercore.gate.facts import Facts


class Remedy(NamedTuple):
    label: str
    flow: str
    arguments: tuple[object, ...] = ()

    @property
    def binding_id(self) -> str:
        """Of the key that does the same, if there is one."""
        return (
            f"pane.{self.arguments[0]}" if self.flow == "look.pane" else "" if self.arguments else self.flow
        )


_SEND_BACK = Remedy("send it back to its worker", "review.rework")
_READ = Remedy("read the diff", "look.pane", ("diff",))
_SHELL = Remedy("open a shell in its worktree", "outside.shell")
_VERDICT = Remedy("give your verdict", "review.verdict")
_REVIEWER = Remedy("start a reviewer", "review.start")
_CONFIG = Remedy("edit the config", "outside.config")
_REBASE = Remedy("rebase it", "gate.rebase")
_OWN_SHELL = Remedy("open a shell in your checkout", "outside.base_shell")
_OBJECTION = (_SEND_BACK, Remedy("read the review", "look.pane", ("review",)), _VERDICT, _REVIEWER)

FIXED = {
    Code.WORKER_STALE: (Remedy("adopt it", "agent.adopt"),),
    Code.WORKER_BUSY: (Remedy("watch it", "look.pane", ("tail",)), Remedy("interrupt it", "agent.interrupt")),
    Code.BRANCH_MISSING: (Remedy("restore the branch", "agent.by_hand"),),
    Code.WORKTREE_INVALID: (_SHELL,),
    Code.BLOCKERS_PRESENT: (
        Remedy("clear them, and answer", "mission.unblock"),
        Remedy("edit it", "plan.edit"),
    ),
    Code.TASKS_OPEN: (Remedy("tick or drop a task", "mission.tasks"),),
    Code.WORKTREE_DIRTY: (Remedy("commit the changes", "mission.commit"), _SEND_BACK, _READ),
    Code.NOTHING_TO_MERGE: (_SEND_BACK, Remedy("abandon it", "mission.abandon")),
    Code.BASE_REWRITTEN: (_REBASE,),
    Code.STALE_BASE: (_REBASE,),
    Code.OUT_OF_SCOPE: (_SEND_BACK, Remedy("widen the scope", "plan.edit"), _READ),
    Code.EMBEDDED_REPOSITORY: (_SEND_BACK, _SHELL),
    Code.MERGE_CONFLICT: (Remedy("merge the base in, for its worker to resolve", "review.rework"), _SHELL),
    Code.TESTS_FAILED: (_SEND_BACK, Remedy("run the checks again", "gate.test")),
    Code.TESTS_MISSING: (_CONFIG,),
    Code.NO_CHECK_EVIDENCE: (_CONFIG,),
    Code.REVIEW_EXEMPTION_INVALID: (Remedy("require a review of it", "mission.require_review"), _CONFIG),
    Code.REVIEW_HOLD: (_VERDICT, _OBJECTION[1]),
    Code.NOT_CLEAN: _OBJECTION,
    Code.REVIEW_NOT_APPROVED: _OBJECTION,
    Code.NO_REVIEW: (_READ, _REVIEWER, _VERDICT),
    Code.TIP_MOVED: (Remedy("read what changed since", "look.since_review"), _REVIEWER, _VERDICT),
    Code.BASE_BUSY: (_OWN_SHELL,),
    Code.BASE_DIRTY: (_OWN_SHELL,),
    Code.TESTS_PENDING: (Remedy("run them now", "gate.test"),),
    Code.NO_CHECKS: (_CONFIG,),
    Code.HISTORY_OUT_OF_SCOPE: (_READ,),
}


def remedies(code: Code, facts: Facts) -> tuple[Remedy, ...]:
    """The likeliest first."""
    mission, review = facts.mission, facts.review
    if code is Code.MISSION_NOT_COMPLETED:
        return _to_go_on(facts)
    if code is Code.DEPS_UNMERGED:
        going = (
            Remedy(f"go to {it.id}", "look.mission", (it.id,)) for it in facts.waits_for if not it.closed
        )
        return (*going, *(Remedy(f"drop {it.id}", "mission.drop_dep", (it.id,)) for it in facts.waits_for))
    if code in (Code.NOT_CLEAN, Code.REVIEW_NOT_APPROVED, Code.TIP_MOVED) and review:
        ways = FIXED[code if review.covers(facts.tip) else Code.TIP_MOVED]  # else the worker has answered it
        yours = review.by_operator and review.verdict != "merge"  # which no reviewer can replace
        return tuple(way for way in ways if not (yours and way is _REVIEWER))
    if code is Code.TESTS_FAILED and mission.trial and mission.trial.base_failed:
        return (_OWN_SHELL, FIXED[code][1])
    return FIXED.get(code, ())


def _to_go_on(facts: Facts) -> tuple[Remedy, ...]:
    complete = Remedy("complete it yourself", "mission.complete")
    if facts.mission.paused:
        return (Remedy("resume it", "mission.pause"),)
    if facts.worker:
        takeover = Remedy("let a new worker take over", "agent.spawn")
        return (Remedy("message its worker", "agent.message"), takeover, complete)
    start = Remedy("start a worker", "agent.spawn")
    if facts.mission.phase == "planned":
        return (start, Remedy("choose the agent, or work on it by hand", "agent.choose"))
    return (complete, _SHELL, start)
