"""Adds and removes the worktrees that Tower owns."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from towercore.git import repository
from towercore.git.checkout import Checkout
from towercore.git.run import NO_HOOKS, configured
from towercore.process.locks import Lock
from towercore.workspace.deleting import delete_folder
from towercore.workspace.project import Project

# The operator's sparse checkout would otherwise be inherited, and hide files from agents and checks.
WHOLE = configured("core.sparseCheckout=false", "index.sparse=false", "checkout.workers=0")
_UNFINISHED = ("--lock", "--reason", "Tower is setting this up")


def is_unfinished(checkout: Checkout) -> bool:
    """Whether a crash cut its set-up short, so that nobody was ever given it."""
    return lock_reason(checkout) == _UNFINISHED[-1]


def lock_reason(checkout: Checkout) -> str | None:
    try:
        return (checkout.git_dir / "locked").read_text(errors="replace").strip()
    except FileNotFoundError:
        return None


def finish(checkout: Checkout) -> Checkout:
    (checkout.git_dir / "locked").unlink()
    return checkout


def ours(project: Project, path: Path | str) -> Checkout | None:
    return Checkout(path) if repository.is_linked(project.common_dir, Path(path)) else None


def free_path(project: Project, name: str) -> Path:
    paths = (project.worktree_root() / (name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def add(
    project: Project, path: Path, commit: str, branch: str | None = None, holding: Sequence[Lock] = ()
) -> Checkout:
    """Replaces whatever is at `path`, which must hold nobody's work. Call `finish` next."""
    remove(project, path, keep_submodules=branch is not None)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Parallel adds race on Git's own locks. The slow part, writing the files, is outside ours.
    with Lock.take(project.layout.lock("worktrees")) as lock:
        guard = project.guard(lock, *holding, finish=True)
        command = ("worktree", "add", "--no-checkout", "--detach", *_UNFINISHED, str(path), commit)
        project.git(*NO_HOOKS, *WHOLE, *command, guard=guard)
    checkout = Checkout(path)
    if (kept := project.layout.submodules / path.name).exists():
        kept.rename(checkout.git_dir / "modules")
    if (checkout.git_dir / "config.worktree").exists():
        checkout.git.attempt("config", "--worktree", "core.sparseCheckout", "false")
    if branch:
        checkout.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    checkout.git(*NO_HOOKS, *WHOLE, "read-tree", "-u", "--reset", "HEAD", guard=project.guard(*holding))
    return checkout


def remove(project: Project, path: Path, *, keep_submodules: bool = False) -> None:
    """Deletes a worktree, or forgets one that is already gone.

    Its submodules' commits are in its Git directory. Those that are kept, the next `add` there takes back.
    """
    with Lock.take(project.layout.lock("worktrees")):
        admins = _admin_dirs(project, path)
        # Moved aside first, so that a crash cannot leave what looks like a worktree with files deleted.
        doomed = path.with_name(f".{path.name}.removing")
        if os.path.lexists(path):
            delete_folder(doomed)
            path.rename(doomed)
        for admin in admins:
            if keep_submodules and (admin / "modules").exists():
                project.layout.submodules.mkdir(exist_ok=True)
                (admin / "modules").rename(project.layout.submodules / path.name)
            delete_folder(admin)
    delete_folder(doomed)


def _admin_dirs(project: Project, path: Path) -> list[Path]:
    """Not `git worktree prune`, which would also forget the operator's worktree on an unplugged disk."""
    found = []
    for link in project.common_dir.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            target = os.path.normpath(link.parent / os.fsdecode(link.read_bytes()).rstrip("\n"))
            if target == str(path / ".git"):
                found.append(link.parent)
    return found
