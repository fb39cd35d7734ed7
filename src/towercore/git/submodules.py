"""Repositories inside a checkout. Git deletes them readily, and no commit of ours can save what they hold."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from towercore.git import changes, refs
from towercore.git.changes import SUBMODULE_MODE, Change
from towercore.git.run import NO_HOOKS, Git, Guard, Reply


def update(git: Git, guard: Guard, *options: str) -> Reply | None:
    """Checks each one out at the commit that the index points to. None if there is none."""
    if not (git.directory / ".gitmodules").exists():
        return None
    command = ("submodule", "update", "--init", "--recursive", "--checkout", *options)
    return git.attempt(*NO_HOOKS, *command, guard=guard)


def follow(git: Git, old: str, new: str, guard: Guard) -> list[str]:
    """After a clean checkout has gone from one tree to another, which Git does without its submodules.

    Gives those that could not be moved.
    """
    pointers = [it for it in changes.changes(git, old, new, renames=False) if it.old_mode == SUBMODULE_MODE]
    # Where `.git` is a file, the commits are elsewhere, and stay.
    present = [it for it in pointers if (git.directory / it.path / ".git").is_file()]
    for change in present:
        if change.status == "deleted" and not git("ls-files", "--", change.path).output:
            shutil.rmtree(git.directory / change.path)
    update(git, guard)
    # That passes over some or all of them while `.gitmodules` has a conflict.
    bumped = (it for it in present if it.new_mode == SUBMODULE_MODE)
    return [it.path for it in bumped if not _go_to(Git(git.directory / it.path), it.new_blob or "", guard)]


def _go_to(git: Git, commit: str, guard: Guard) -> bool:
    if refs.resolve(git, "HEAD") == commit:
        return True
    git.attempt(*NO_HOOKS, "fetch", "--quiet", guard=guard)
    return not git.attempt(*NO_HOOKS, "checkout", "--quiet", "--detach", commit, guard=guard).code


def unnamed(git: Git, tree: str, found: Sequence[Change]) -> tuple[str, ...]:
    """New pointers for which `.gitmodules` gives no source, so that nobody could fetch what they point to."""
    if not (added := [it.path for it in found if it.new_mode == SUBMODULE_MODE != it.old_mode]):
        return ()
    listed = git.attempt("config", "-z", f"--blob={tree}:.gitmodules", "--get-regexp", r"\.path$").fields
    named = {entry.partition("\n")[2] for entry in listed}
    return tuple(path for path in added if path not in named)


def with_own_commits(root: Path, known: str | None) -> Iterator[str]:
    """Those with a commit that is in no remote, and that the commit `known` did not point to."""
    git, pointer = Git(root), f"{SUBMODULE_MODE} "
    for entry in git("ls-files", "--stage", "-z").fields:
        if not entry.startswith(pointer) or not (root / (path := entry.partition("\t")[2]) / ".git").exists():
            continue
        fetched = known and refs.resolve(git, f"{known}:{path}")
        if _has_own_commits(Git(root / path), fetched):
            yield path
        yield from (f"{path}/{inner}" for inner in with_own_commits(root / path, fetched))


def stored_work(git_dir: Path) -> bool:
    """Whether a submodule kept in this Git directory, checked out or not, has a commit that no remote has."""
    for folder, inner, files in os.walk(git_dir / "modules"):
        if "HEAD" in files and "objects" in inner:
            inner[:] = {"modules"}.intersection(inner)
            if _has_own_commits(Git(folder, (f"--git-dir={folder}", f"--work-tree={folder}"))):
                return True
    return False


def _has_own_commits(git: Git, fetched: str | None = None) -> bool:
    # A tag says nothing: it may be the remote's or the agent's own.
    own = ("--exclude=refs/tags/*", "--all", "--not", "--remotes", *filter(None, [fetched]))
    return bool(git("rev-list", "--max-count=1", "--ignore-missing", *own, "--").output)
