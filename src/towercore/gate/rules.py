"""The gate: pure rules over facts. Each yields what is wrong, and the order of `Code` is the order to fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from towercore.gate.facts import Facts
from towercore.model.agent import AgentState
from towercore.model.errors import Code
from towercore.model.mission import Status
from towercore.model.record import Blocker
from towercore.model.text import counted, listing

Objections = Iterator[tuple[Code, str] | tuple[Code, str, str]]
"""A code, a detail, and a hint where the code's own would mislead."""

_ORDER = {code: place for place, code in enumerate(Code)}


@dataclass(frozen=True)
class Ruling:
    blockers: tuple[Blocker, ...]
    warnings: tuple[Blocker, ...] = ()

    @property
    def codes(self) -> set[Code]:
        return {blocker.code for blocker in self.blockers}


def mission_is_done(facts: Facts) -> Objections:
    mission = facts.mission
    if mission.paused:
        hint = f"Run `tower mission {mission.id} --resume`."
        yield Code.MISSION_NOT_COMPLETED, f"{mission.id} is paused: {mission.paused}", hint
    elif mission.phase is Status.PLANNED:
        yield Code.MISSION_NOT_COMPLETED, f"{mission.id} has not started.", f"Run `tower spawn {mission.id}`."
    elif mission.phase is Status.ACTIVE:
        yield Code.MISSION_NOT_COMPLETED, f"{mission.id} is still active."


def nothing_is_left_open(facts: Facts) -> Objections:
    if tasks := facts.mission.open_tasks:
        yield Code.TASKS_OPEN, f"Still open: {listing(f'{number}. {task.text}' for number, task in tasks)}"
    if facts.mission.blockers:
        yield Code.BLOCKERS_PRESENT, listing(facts.mission.blockers)


def dependencies_landed(facts: Facts) -> Objections:
    if not (waits := facts.waits_for):
        return
    states = (f"{dep.id} ({'no longer in the base' if dep.merged_commit else dep.status})" for dep in waits)
    if gone := next((dep for dep in waits if dep.closed), None):
        hint = f"To go on without it, run `tower mission {facts.mission.id} --drop-dep {gone.id}`."
    else:
        hint = f"Land {waits[0].id} first, or drop the dependency with `--drop-dep`."
    yield Code.DEPS_UNMERGED, f"It waits for {listing(states)}.", hint


def worker_is_at_rest(facts: Facts) -> Objections:
    if facts.worker and facts.worker.running:
        yield Code.WORKER_BUSY, f"{facts.worker.name} is {facts.worker.state}."
    elif facts.worker and facts.worker.state is AgentState.LOST:
        yield Code.WORKER_STALE, f"{facts.worker.name} was lost."


def worktree_is_clean(facts: Facts) -> Objections:
    desk = facts.desk
    if desk and desk.problem:
        yield Code.WORKTREE_INVALID, f"{desk.checkout.path} {desk.problem}.", desk.hint
    elif desk and desk.dirty and desk.head:  # without its branch, every file would look uncommitted
        yield Code.WORKTREE_DIRTY, f"Uncommitted: {listing(desk.paths) or 'a merge'}"


def branch_has_work(facts: Facts) -> Objections:
    if facts.mission.kind == "survey":
        return
    if facts.mission.fork and not facts.tip:
        yield Code.BRANCH_MISSING, f"{facts.mission.branch} no longer exists."
    elif facts.mission.phase is Status.PLANNED:
        yield Code.NOTHING_TO_MERGE, "It has no commit of its own.", f"Run `tower spawn {facts.mission.id}`."
    elif not facts.prospect or not (facts.prospect.has_own_change or facts.already_in_base):
        undone = facts.prospect and facts.prospect.ahead
        yield (
            Code.NOTHING_TO_MERGE,
            "Its commits undo each other." if undone else "It has no commit of its own.",
        )


def merge_is_sound(facts: Facts) -> Objections:
    if not (prospect := facts.prospect):
        return
    if prospect.rewritten:
        yield (
            Code.BASE_REWRITTEN,
            f"{facts.base} no longer holds {(facts.mission.fork or '')[:7]}, where it forked.",
        )
    elif facts.stale:
        yield Code.STALE_BASE, f"It is behind {facts.base}."
    if facts.strays:
        yield Code.OUT_OF_SCOPE, f"Outside the scope: {listing(facts.strays, 20)}"
    if prospect.embedded:
        yield Code.EMBEDDED_REPOSITORY, f"Only a pointer is committed of {listing(prospect.embedded)}"
    if prospect.merged.conflicts:
        yield Code.MERGE_CONFLICT, f"Conflicts in {listing(prospect.merged.conflicts, 20)}"


def tip_is_the_expected_one(facts: Facts) -> Objections:
    if facts.tip and facts.expected_tip and not facts.tip.startswith(facts.expected_tip):
        detail = f"The branch is at {facts.tip[:7]}, not {facts.expected_tip[:7]}."
        yield Code.TIP_MOVED, detail, f"Read `tower diff {facts.mission.id}`, then merge again."


def checks_have_not_failed(facts: Facts) -> Objections:
    mission, trial = facts.mission, facts.mission.trial
    if not facts.failure or not trial:
        return
    detail = "; ".join(f"{check.name}: {check.problem}" for check in facts.failure.failures) + "."
    if trial.base_failed:
        hint = f"Fix {facts.base} first; this clears when it moves. `tower test {mission.id}` tries again."
        yield Code.TESTS_FAILED, f"{detail} The base itself fails this, without {mission.id}.", hint
    else:
        together = f" It was combined with {listing(trial.combined_with)}." if trial.combined_with else ""
        yield Code.TESTS_FAILED, detail + together


def evidence_exists(facts: Facts) -> Objections:
    if facts.suite.checks:
        return
    gates, completion = facts.settings.gates, facts.mission.completion
    if gates.require_tests:
        yield Code.TESTS_MISSING, "`gates.require_tests` is on, and no check is configured."
    if gates.require_checks and not (completion and 0 in completion.claims.values()):
        yield Code.NO_CHECK_EVIDENCE, "No check is configured, and the report names none that passed."


def no_objection_stands(facts: Facts) -> Objections:
    """An objection holds across new commits, and whether or not review is required."""
    review = facts.review
    if not review or review.verdict == "merge":
        return
    if review.covers(facts.tip):
        hint = ""
    elif review.by_operator:
        hint = f"Only you can replace your verdict: `tower review {facts.mission.id} --verdict merge`."
    else:
        hint = f"It has changed since. Review it, or run `tower spawn {facts.mission.id} --role reviewer`."
    if review.items:
        items = listing(map(str, review.items), 3)
        yield Code.NOT_CLEAN, f"{review.reviewer} raised {counted(len(review.items), 'item')}: {items}", hint
    code = Code.REVIEW_HOLD if review.verdict == "hold" else Code.REVIEW_NOT_APPROVED
    yield code, f"{review.reviewer} says {review.verdict}. {review.summary}".strip(), hint


def review_is_current(facts: Facts) -> Objections:
    """A review approves one commit, so a later commit needs its own."""
    mission, settings = facts.mission, facts.settings
    if (
        mission.review_policy == "none"
        and settings.review.require_review
        and not settings.gates.allow_review_exemption
    ):
        yield Code.REVIEW_EXEMPTION_INVALID, f"It asks to skip review: {mission.review_exemption_reason}"
    if not facts.review_required:
        return
    if not facts.review:
        yield Code.NO_REVIEW, "Nobody has reviewed it."
    elif facts.tip and not facts.review.covers(facts.tip):
        yield Code.TIP_MOVED, f"It changed after the review of {facts.review.commit[:7]}."


def base_can_move(facts: Facts) -> Objections:
    if facts.base_busy:
        yield Code.BASE_BUSY, f"{facts.base} is in the middle of a {facts.base_busy}."
    if facts.base_collisions:
        yield Code.BASE_DIRTY, f"Landing would overwrite your {listing(facts.base_collisions, 20)}"


def cautions(facts: Facts) -> Objections:
    if facts.untested:
        yield Code.TESTS_PENDING, "The merged tree has not been tested; merging will test it."
    if not facts.suite.checks:
        yield Code.NO_CHECKS, "No check is configured, so it would land untested."
    if facts.past_strays:
        yield Code.HISTORY_OUT_OF_SCOPE, f"Its history touches {listing(facts.past_strays)}"
    if facts.stale_surveys:
        yield Code.SURVEY_STALE, f"The base has changed since {listing(facts.stale_surveys)} read it."


Rule = Callable[[Facts], Objections]

_ALWAYS: tuple[Rule, ...] = (mission_is_done, worker_is_at_rest, tip_is_the_expected_one)
_TO_COMPLETE: tuple[Rule, ...] = (nothing_is_left_open, worktree_is_clean, branch_has_work)
_TO_LAND: tuple[Rule, ...] = (
    merge_is_sound,
    checks_have_not_failed,
    evidence_exists,
    no_objection_stands,
    review_is_current,
    base_can_move,
)


def _apply(facts: Facts, *rules: Rule) -> tuple[Blocker, ...]:
    found = [
        Blocker.of(code, detail, facts.mission.id, *hint)
        for rule in rules
        for code, detail, *hint in rule(facts)
    ]
    return tuple(sorted(found, key=lambda blocker: _ORDER[blocker.code]))


def judge(facts: Facts) -> Ruling:
    mission = facts.mission
    if mission.phase is Status.ABANDONED:
        return Ruling((Blocker.of(Code.MISSION_CLOSED, f"{mission.id} was abandoned."),))
    if mission.finished:
        return Ruling((facts.dropped,) if facts.dropped else ())
    if facts.already_in_base:  # there is nothing left to keep out
        return Ruling(_apply(facts, *_ALWAYS))
    if mission.kind == "survey":
        return Ruling(_apply(facts, *_ALWAYS, *_TO_COMPLETE, dependencies_landed))
    return Ruling(
        _apply(facts, *_ALWAYS, *_TO_COMPLETE, dependencies_landed, *_TO_LAND), _apply(facts, cautions)
    )


def completion_blockers(facts: Facts) -> tuple[Blocker, ...]:
    return _apply(facts, *_TO_COMPLETE)
