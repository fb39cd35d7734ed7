"""Moves the base, and records what landed. A crash at any point is settled from what Git shows."""

from collections.abc import Sequence

from towercore.gate import fast_forward
from towercore.gate.landed import landed_ref
from towercore.gate.situation import Situation
from towercore.git import refs
from towercore.model.errors import Code
from towercore.model.landing import Car
from towercore.model.mission import Status
from towercore.process.locks import Lock, wait_until
from towercore.store.store import ONLY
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
