"""A mission's worktree, and what in it is the mission's own doing."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from towercore.git.checkout import Checkout, Dirt
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Mission
from towercore.store import files
from towercore.workspace import worktrees
from towercore.workspace.project import Project

_FURNISHED = "tower-furnished.json"
"""In the worktree's Git directory: a digest of each file that set-up left uncommitted."""


@dataclass(frozen=True)
class Desk:
    checkout: Checkout
    problem: str | None = None
    """Why it is not fit to work in or to judge."""
    head: str | None = None
    dirt: tuple[Dirt, ...] = ()
    merging: bool = False
    hint: str = ""
    """The way out of the problem, where the usual one would not do."""

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(item.path for item in self.dirt)

    @property
    def dirty(self) -> bool:
        return bool(self.dirt) or self.merging


def inspect(project: Project, mission: Mission) -> Desk | None:
    """None if the mission has no worktree, or only one that was never finished and so never used."""
    if not mission.worktree or not os.path.lexists(mission.worktree):
        return None
    anew = f"Move that folder away, and run `tower spawn {mission.id} --manual` for a new one."
    if not (checkout := worktrees.ours(project, mission.worktree)):
        hint = f"{anew} If the repository was moved, `git worktree repair` mends it."
        return Desk(Checkout(mission.worktree), "is not a worktree of this repository", hint=hint)
    if worktrees.is_unfinished(checkout):
        return None
    record = checkout.git_dir / _FURNISHED
    furnished = json.loads(record.read_bytes()) if record.exists() else {}
    try:
        standing, operation = checkout.standing(), checkout.in_progress()
    except TowerError as error:  # one damaged worktree must not stop the others' missions
        return Desk(checkout, f"cannot be read ({error.message})", hint=anew)
    problem = None
    if operation not in (None, "merge"):
        problem = f"is in the middle of a {operation}"
    elif mission.kind == "build" and standing.branch != mission.branch:
        problem = f"is on {standing.branch or 'a detached HEAD'}, not on {mission.branch}"
    dirt = tuple(
        item
        for item in standing.dirt
        if item.path not in furnished
        or not item.unstaged
        or furnished[item.path] != _digest(checkout.path / item.path)
    )
    return Desk(checkout, problem, standing.head, dirt, merging=operation == "merge")


def inspect_each(project: Project, missions: Sequence[Mission]) -> Iterator[Desk | None]:
    """In order. The later ones are read while the caller deals with the earlier."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(partial(inspect, project), missions)


def require_usable(project: Project, mission: Mission) -> Desk | None:
    desk = inspect(project, mission)
    if desk and desk.problem:
        raise mission.refusal(Code.WORKTREE_INVALID, f"{desk.checkout.path} {desk.problem}.", desk.hint)
    return desk


def make_way(desk: Desk, paths: Collection[str]) -> None:
    """Undoes what set-up did to these paths, which is nobody's work and would stop Git from changing them."""
    checkout = desk.checkout
    left = {item.path for item in checkout.standing().dirt}.intersection(paths).difference(desk.paths)
    files = [path for path in left if not (checkout.path / path).is_dir()]
    for path in files:
        (checkout.path / path).unlink(missing_ok=True)
    checkout.restore(files)


def declare_ready(checkout: Checkout) -> None:
    # Until the index is refreshed once, every status has to read the new files again.
    checkout.git.attempt("update-index", "-q", "--refresh")
    left: Sequence[Dirt] = checkout.standing().dirt
    digests = {item.path: _digest(checkout.path / item.path) for item in left}
    files.replace(checkout.git_dir / _FURNISHED, json.dumps(digests))
    worktrees.finish(checkout)


def _digest(path: Path) -> str:
    try:
        if path.is_symlink():
            return f"link {path.readlink()}"
        with path.open("rb") as file:
            return f"{os.access(path, os.X_OK)} {hashlib.file_digest(file, 'sha256').hexdigest()}"
    except IsADirectoryError:
        return "\n".join(["folder", *(item.path for item in Checkout(path).standing().dirt)])
    except OSError:
        return "absent"
