"""Read-only snapshots of other tools' state. Importing activates nothing."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from towercore.config import documents
from towercore.git import refs
from towercore.model import limits
from towercore.model.errors import Code, TowerError
from towercore.model.ledger import Snapshot
from towercore.model.legacy import OldState
from towercore.model.record import Id, Words
from towercore.model.text import encodable
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.store import files

_FOLDERS = (".", "dsh-tower", ".git/dsh-tower", "comms", ".tower/comms")


class Add(Request):
    path: str


class AboutSnapshot(Request):
    id: Words


class Map(AboutSnapshot):
    old: Words
    new: Id


class Imported(Result):
    snapshot: Snapshot


class Snapshots(Result):
    snapshots: Sequence[Snapshot]


class PlanText(Imported):
    plan: str


def _state_file(given: Path) -> Path:
    if not given.is_dir():
        return given
    found = [path for folder in _FOLDERS if (path := given / folder / "state.json").is_file()]
    if len(found) != 1:
        raise TowerError(Code.LEGACY_INVALID, f"{given} holds {len(found) or 'no'} state files.")
    return found[0]


def _read(path: Path) -> tuple[bytes, OldState]:
    code = Code.LEGACY_INVALID
    content = documents.read_bytes(path, code, limits.IMPORT_BYTES)
    given = documents.parse(documents.decode(content, str(path), code), str(path), code)
    return content, OldState.parse(given, code, f"{path}: ")


def _stored(session: Session, snapshot_id: str) -> tuple[Snapshot, OldState]:
    snapshot = session.store.snapshots.require(
        snapshot_id.lower(), hint="Run `tower import list` to see them."
    )
    return snapshot, _read(session.project.layout.imports / f"{snapshot.id}.json")[1]


@operation("import-add")
def add(session: Session, request: Add) -> Imported:
    """Store a snapshot of dsh-tower or Kimi Code state."""
    path = _state_file(documents.typed_path(request.path))
    content, state = _read(path)
    snapshot_id = hashlib.sha256(content).hexdigest()[:12]
    with session.write() as log:
        if not (snapshot := session.store.snapshots.get(snapshot_id)):
            files.replace(session.project.layout.imports / f"{snapshot_id}.json", content, mode=0o400)
            source, count = encodable(str(path.resolve())), len(state.missions)
            snapshot = Snapshot(id=snapshot_id, format=state.format, mission_count=count, source=source)
            log("imported", snapshot=session.store.snapshots.put(snapshot).id, format=state.format)
    return Imported(snapshot=snapshot)


@operation("import-plan", changes=False)
def plan(session: Session, request: AboutSnapshot) -> PlanText:
    """Write a plan of a snapshot's unfinished missions."""
    snapshot, state = _stored(session, request.id)
    if not state.unfinished:
        raise TowerError(
            Code.INVALID_TRANSITION, "Every mission in it is finished.", "Nothing needs planning."
        )
    branches = {name.removeprefix("refs/heads/") for name in refs.names(session.project.git, "refs/heads")}
    peers = {mission.id for mission in state.unfinished}
    outlines = [mission.outline(peers, branches) for mission in state.unfinished]
    return PlanText(snapshot=snapshot, plan=documents.as_toml({"missions": outlines}))


@operation("import-map")
def map_id(session: Session, request: Map) -> Imported:
    """Record which mission carries an old one on."""
    snapshot, state = _stored(session, request.id)
    if not (old := next((it.id for it in state.missions if it.id.lower() == request.old.lower()), None)):
        raise TowerError(Code.INVALID_ARGUMENT, f"Snapshot {snapshot.id} has no mission `{request.old}`.")
    with session.write() as log:
        snapshot = session.store.snapshots.require(snapshot.id)
        pair = (old, session.store.mission(request.new).id)
        if pair not in snapshot.mappings:
            snapshot = session.store.snapshots.put(snapshot.but(mappings=(*snapshot.mappings, pair)))
            log("import-mapped", request.new, snapshot=snapshot.id, old=old)
    return Imported(snapshot=snapshot)


@operation("import-list", changes=False)
def list_snapshots(session: Session, request: Request) -> Snapshots:
    """List the snapshots that were imported."""
    return Snapshots(snapshots=session.store.snapshots.all())
