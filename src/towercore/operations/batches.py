"""Batches: fixed sets of missions that close on receipts alone."""

import time
from collections.abc import Iterator, Sequence

from pydantic import Field

from towercore.gate.checks.suite import Suite
from towercore.model.errors import Code, TowerError
from towercore.model.ledger import Batch
from towercore.model.mission import Mission, Status
from towercore.model.record import Blocker, Id, Many, Words
from towercore.model.text import listing
from towercore.operations import evidence
from towercore.operations.evidence import Evidence
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.store import files
from towercore.workspace.project import Project


class Create(Request):
    missions: Many[Id] = Field(min_length=1)
    require: Many[Words] = ()


class AboutBatch(Request):
    id: Id


class Which(Request):
    id: Id | None = Field(default=None, description="Leave out to list them all.")


class Standing(Result):
    batch: Batch
    blockers: Sequence[Blocker] = ()
    """What keeps it from closing."""


class Batches(Result):
    batches: Sequence[Batch]


def _find(session: Session, batch_id: str) -> Batch:
    return session.store.batches.require(batch_id, Code.BATCH_INVALID)


def _find_open(session: Session, batch_id: str) -> Batch:
    if (batch := _find(session, batch_id)).status != "open":
        raise TowerError(Code.BATCH_INVALID, f"{batch.id} is {batch.status}.", "Create a new batch.")
    return batch


def _way_to_a_receipt(project: Project, mission: Mission, lacking: Sequence[str]) -> str:
    known = Suite.of(project.settings(), project.git, project.base_tip()).names
    if unknown := [name for name in lacking if name not in known]:
        return f"No check is called {listing(unknown)}. Add it to the config, or abandon the batch."
    if mission.closed:
        return "It landed without one, so abandon the batch."
    return f"Run `tower test {mission.id}`."


def _blockers(project: Project, batch: Batch, found: Sequence[Evidence]) -> Iterator[Blocker]:
    for it in found:
        mission = it.mission
        if not mission.closed and mission.status is not Status.COMPLETED:
            yield Blocker.of(
                Code.BATCH_INVALID, f"{mission.id} is {mission.status}.", hint="Complete or abandon it."
            )
        elif lacking := it.lacks(batch.required):
            detail = f"{mission.id} has no passing receipt for {listing(lacking)}."
            yield Blocker.of(Code.TESTS_MISSING, detail, hint=_way_to_a_receipt(project, mission, lacking))


def _standing(project: Project, batch: Batch) -> Standing:
    found = evidence.gather(project, batch) if batch.status == "open" else []
    return Standing(batch=batch, blockers=[*_blockers(project, batch, found)])


@operation("batch-create")
def create(session: Session, request: Create) -> Standing:
    """Fix a set of missions, and the checks that each must have passed."""
    store = session.store
    with session.write() as log:
        members = tuple(store.mission(id_).id for id_ in dict.fromkeys(request.missions))
        batch = Batch(id=store.new_id("B"), missions=members, required=tuple(dict.fromkeys(request.require)))
        log("batch-created", batch=batch.id, missions=members)
        store.batches.put(batch)
    return _standing(session.project, batch)


@operation("batch-status", changes=False)
def status(session: Session, request: Which) -> Standing | Batches:
    """Show a batch and what keeps it from closing, or list the batches."""
    if not request.id:
        return Batches(batches=session.store.batches.all())
    return _standing(session.project, _find(session, request.id))


@operation("batch-close")
def close(session: Session, request: AboutBatch) -> Standing:
    """Close a batch, and write its evidence report."""
    project, batch = session.project, _find_open(session, request.id)
    found = evidence.gather(project, batch)
    if blockers := [*_blockers(project, batch, found)]:
        return Standing(ok=False, batch=batch, blockers=blockers)
    path = project.layout.reports / f"{batch.id}.md"
    text = evidence.report(project, batch, found, time.time())
    with session.write() as log:
        batch = session.store.batches.put(
            _find_open(session, batch.id).but(status="closed", report=str(path))
        )
        files.replace(path, text, mode=0o644)
        log("batch-closed", batch=batch.id)
    return Standing(batch=batch)


@operation("batch-abandon")
def abandon(session: Session, request: AboutBatch) -> Standing:
    """Give a batch up. Its missions are left as they are."""
    with session.write() as log:
        log("batch-abandoned", batch=request.id)
        return Standing(
            batch=session.store.batches.put(_find_open(session, request.id).but(status="abandoned"))
        )
