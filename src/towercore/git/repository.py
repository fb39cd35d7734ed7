"""Finding a repository and its worktrees."""

import os
from dataclasses import dataclass
from pathlib import Path

from towercore.git.refs import branch_ref
from towercore.git.run import Git
from towercore.model.errors import Code, TowerError

OLDEST_GIT = (2, 38)


@dataclass(frozen=True)
class Worktree:
    path: Path
    branch: str | None
    bare: bool


def common_dir(directory: Path) -> Path:
    reply = Git(directory).attempt("rev-parse", "--path-format=absolute", "--git-common-dir")
    if "not a git repository" in reply.errors:
        raise TowerError(Code.REPO_INVALID, f"{directory} is not in a Git repository.")
    if reply.code:
        raise TowerError(Code.REPO_INVALID, reply.complaint, "Fix what Git reports, then try again.")
    return Path(reply.text)


def git_version(git: Git) -> tuple[int, ...]:
    return tuple(int(part) for part in git("version").text.split()[2].split(".")[:2])


def worktrees(git: Git) -> list[Worktree]:
    """The main one first."""
    found = []
    for block in git("worktree", "list", "--porcelain", "-z").text.split("\0\0")[:-1]:
        facts = {name: value for name, _, value in (line.partition(" ") for line in block.split("\0"))}
        branch = facts.get("branch", "").removeprefix("refs/heads/") or None
        found.append(Worktree(Path(facts["worktree"]), branch, "bare" in facts))
    return found


def _follow(link: Path) -> Path:
    """Where one of Git's one-line pointer files leads."""
    return (link.parent / os.fsdecode(link.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")).resolve()


def git_dir_of(worktree: Path) -> Path:
    return entry if (entry := worktree / ".git").is_dir() else _follow(entry)


def is_linked(common: Path, worktree: Path) -> bool:
    """Whether the folder is a linked worktree of this repository."""
    try:
        admin = git_dir_of(worktree)
        mutual = _follow(admin / "gitdir").samefile(worktree / ".git")
        return mutual and admin.parent.samefile(common / "worktrees") and (admin / "HEAD").exists()
    except OSError:
        return False


def detached_work_on(common: Path, branch: str) -> str | None:
    """A rebase or bisect of the branch. Its worktree then looks detached, and the branch free to move."""
    marks = {
        "rebase-merge/head-name": "rebase",
        "rebase-apply/head-name": "rebase",
        "BISECT_START": "bisect",
    }
    for git_dir in (common, *common.glob("worktrees/*")):
        for name, operation in marks.items():
            try:
                if os.fsdecode((git_dir / name).read_bytes()).strip() in (branch, branch_ref(branch)):
                    return operation
            except OSError:
                continue
    return None
