"""Moves the base, and records what landed. A crash at any point is settled from what Git shows."""

from collections.abc import Sequence

from towercore.gate import fast_forward
from towercore.gate.facts import Facts
from towercore.gate.landed import landed_ref
from towercore.gate.situation import Situation
from towercore.git import refs
from towercore.git.run import Git
from towercore.model.errors import Code
from towercore.model.landing import Car
from towercore.model.mission import Mission, Status
from towercore.process.locks import Lock, wait_until
from towercore.store.store import ONLY
from towercore.workspace import rescue
from towercore.workspace.project import Project

_INDEX_LOCK_SECONDS = 3


def move_base(situation: Situation, new: str, landing: Lock, seconds: float | None) -> bool:
    """False if somebody else moved it first. Git finishes, holding `landing`, even if Tower is killed."""
    project, base, old = situation.project, situation.base, situation.base_tip
    guard = project.guard(landing, finish=True, seconds=seconds)
    if checkouts := project.checkouts_of(base):
        fast_forward.require_room(checkouts[0], old, new)
        # An editor's status check holds the index for a moment.
        wait_until(lambda: not (checkouts[0].git_dir / "index.lock").exists(), _INDEX_LOCK_SECONDS)
        if checkouts[0].branch() != base or refs.tip_of(project.git, base) != old:
            return False
        reply = fast_forward.attempt(checkouts[0], base, new, guard)
    else:
        reply = project.git.attempt(
            "update-ref", "-m", "tower: land", refs.branch_ref(base), new, old, guard=guard
        )
    now = project.require_base(refs.tip_of(project.git, base))
    if refs.contains(project.git, now, new):
        fast_forward.catch_up(checkouts[1:], old, new)
        return True
    if now != old:
        return False
    error = fast_forward.refusal(reply)
    if checkouts and error.code is not Code.BASE_DIRTY:
        fast_forward.take_back(checkouts[0], old, new)
    raise error


def settle(project: Project, actor: str) -> Sequence[Car]:
    """Records the part of the pending intent that the base holds. The caller holds the landing lock."""
    store = project.store
    if not (intent := store.intents.get(ONLY)):
        return ()
    tip = refs.tip_of(project.git, intent.base)
    landed = list(intent.cars)
    while landed and not (tip and refs.contains(project.git, tip, landed[-1].commit)):
        landed.pop()
    if landed:
        refs.keep(project.git, {landed_ref(car.mission_id): car.commit for car in landed})
    with store.write(actor):
        for car in landed:
            record_merged(project, actor, car.mission_id, car.tip, car.commit, intent.receipt_id)
        store.intents.delete(ONLY)
    return landed


def settle_after_crash(project: Project, actor: str) -> None:
    if project.store.intents.get(ONLY) and (lock := Lock.attempt(project.layout.lock("landing"))):
        with lock:
            settle(project, actor)


def reconcile(project: Project, actor: str, facts: Facts, *, came_by_queue: bool) -> str:
    """Records a mission whose work is already in the base, and returns the commit that brought it."""
    assert facts.tip and facts.prospect
    git, store, mission_id = project.git, project.store, facts.mission.id
    tip = facts.tip if facts.prospect.ahead else _last_work(project, facts.mission, facts.tip)
    commit, fork = facts.base_tip, facts.mission.fork
    if refs.contains(git, facts.base_tip, tip):
        commit = _bringer(git, tip, facts.base_tip)
        fork = _start_of_fast_forward(git, facts, tip) if commit == tip else fork
        came_by_queue |= any(it.merged_commit == commit and not it.reconciled for it in store.missions.past())
    refs.keep(git, {landed_ref(mission_id): commit})
    with store.write(actor):
        store.missions.update(mission_id, fork=fork)
        record_merged(project, actor, mission_id, tip, commit, None, reconciled=True, gated=came_by_queue)
    return commit


def _last_work(project: Project, mission: Mission, tip: str) -> str:
    """Not always the tip: the branch may have caught up with the base since, and stand on somebody else's."""
    git, completed = project.git, mission.completion and mission.completion.tip
    moves = refs.moves(git, refs.branch_ref(mission.branch or ""))
    work = next((it.commit for it in moves if it.commit == completed or it.own), completed)
    if not work or not mission.fork or not refs.resolve(git, f"{work}^{{commit}}"):
        return tip
    if not refs.contains(git, work, mission.fork):  # `tower rebase` has moved both since
        work = next((it.commit for it in reversed(moves) if refs.contains(git, it.commit, mission.fork)), tip)
    if work != tip:
        rescue.save(project, mission.id, work)
    return work


def _bringer(git: Git, tip: str, base_tip: str) -> str:
    """The commit that brought a tip into the base: a merge, or the tip itself."""
    descendants = set(git("rev-list", "--ancestry-path", f"{tip}..{base_tip}", "--").text.split())
    mainline = git("rev-list", "--first-parent", f"{tip}..{base_tip}", "--").text.split()
    first = next((commit for commit in reversed(mainline) if commit in descendants), None)
    return first if first and refs.resolve(git, f"{first}^") != tip else tip


def _start_of_fast_forward(git: Git, facts: Facts, tip: str) -> str | None:
    """Only the base's log tells. A revert from the fork would also undo what the branch took in since."""
    mission = facts.mission
    assert mission.fork
    work = {tip, mission.completion.tip} if mission.completion else {tip}
    for before, _ in refs.moves(git, refs.branch_ref(facts.base)):
        if not any(refs.contains(git, before, commit) for commit in work):
            start = refs.merge_base(git, before, tip)
            return start if start and refs.contains(git, start, mission.fork) else mission.fork
    return mission.fork


def record_merged(
    project: Project,
    actor: str,
    mission_id: str,
    tip: str,
    commit: str,
    receipt_id: str | None,
    *,
    reconciled: bool = False,
    gated: bool = False,
) -> None:
    store = project.store
    with store.write(actor) as log:
        store.missions.update(
            mission_id,
            phase=Status.MERGED,
            tip=tip,
            merged_commit=commit,
            landed_receipt=receipt_id,
            reconciled=reconciled,
        )
        if reconciled:
            log("mission-reconciled", mission_id, commit=commit, outside_gate=not gated)
        else:
            log("mission-merged", mission_id, commit=commit, tip=tip, receipt=receipt_id)
        store.outdate(mission_id, "question", "notice")
        for finding in store.findings.live():
            if finding.planned_as == mission_id:
                store.findings.put(finding.moved_to("fixed"))
                log("finding-set", mission_id, finding=finding.id, status="fixed")
