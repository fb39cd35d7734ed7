"""One working tree: where it stands, and what is uncommitted in it."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path

from towercore.git import changes, refs, repository
from towercore.git.run import Git

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1, "!": 1}
_MOST_PATHSPECS = 200
_MARKS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "BISECT_START": "bisect",
    "MERGE_HEAD": "merge",
    "REVERT_HEAD": "revert",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "sequencer": "cherry-pick",
}


@dataclass(frozen=True)
class Dirt:
    path: str
    """Ends in a slash for a nested repository, or a folder that is ignored whole."""
    unstaged: bool
    unmerged: bool = False
    gone: bool = False
    hidden: bool = False


@dataclass(frozen=True)
class Standing:
    head: str | None
    branch: str | None
    dirt: tuple[Dirt, ...]


def _listed(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _narrowed(paths: Collection[str]) -> list[str]:
    return sorted(paths) if len(paths) <= _MOST_PATHSPECS else []


class Checkout:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.git = Git(self.path)

    @cached_property
    def git_dir(self) -> Path:
        return repository.git_dir_of(self.path)

    def standing(self) -> Standing:
        return self._status("--ignore-submodules=none")

    def dirt_near(self, paths: Collection[str]) -> tuple[Dirt, ...]:
        """At least all that is changed, untracked or ignored at or under `paths`."""
        return self._status("--ignore-submodules=all", "--ignored=matching", "--", *_narrowed(paths)).dirt

    def _status(self, *options: str) -> Standing:
        plain = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
        headers, dirt = {}, []
        # As a setting, because the flag would not reach the status of a submodule.
        literally = ("-c", "status.showUntrackedFiles=all", "--literal-pathspecs")
        for entry in self.git(*literally, "status", *plain, *options).fields:
            if entry[0] == "#":
                _, name, value = entry.split(" ", 2)
                headers[name] = value
            else:
                path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1]
                on_disk = entry[3] if entry[0] == "1" else entry[0]
                dirt.append(Dirt(path, unstaged=on_disk != ".", unmerged=on_disk == "u", gone=on_disk == "D"))
        head, branch = headers["branch.oid"], headers["branch.head"]
        return Standing(
            None if head == "(initial)" else head, None if branch == "(detached)" else branch, tuple(dirt)
        )

    def branch(self) -> str | None:
        return self.git.attempt("symbolic-ref", "--quiet", "HEAD").text.removeprefix("refs/heads/") or None

    def in_progress(self) -> str | None:
        """The Git operation that is under way here."""
        present = {name for name in _MARKS if (self.git_dir / name).exists()}
        if (self.git_dir / "reftable").exists():  # where these two are not files
            heads = ["CHERRY_PICK_HEAD", "REVERT_HEAD"]
            present.update(compress(heads, refs.resolve_all(self.git, heads)))
        return next((operation for name, operation in _MARKS.items() if name in present), None)

    def hidden_paths(self, near: Collection[str] = ()) -> list[str]:
        """Files that the index has been told not to look at: all of them, or at least those `near`."""
        listed = self.git("--literal-pathspecs", "ls-files", "-v", "-z", "--", *_narrowed(near)).fields
        return [entry[2:] for entry in listed if entry[0] not in "HM"]

    def hidden_edits(self, near: Collection[str] = ()) -> list[Dirt]:
        """The changes to those files, which no status shows."""
        present = [path for path in self.hidden_paths(near) if os.path.lexists(self.path / path)]
        if not (hidden := [Dirt(path, unstaged=True, hidden=True) for path in present]):
            return []
        edited = set(changes.changed_paths(self.git, "HEAD", self.tree_with(hidden)))
        return [item for item in hidden if item.path in edited]

    def restore(self, paths: Collection[str]) -> None:
        """Writes files as the index has them. One that it lacks, or that is sparse, is left alone."""
        listed = _listed(paths)
        self.git.attempt("checkout-index", "--force", "--index", "--quiet", "-z", "--stdin", stdin=listed)

    def stage(self, dirt: Sequence[Dirt], env: Mapping[str, str] = {}) -> None:
        # Git will not look for a path that leads through a link, as when a folder has become one.
        if gone := _listed(item.path for item in dirt if item.gone):
            self.git("update-index", "--force-remove", "-z", "--stdin", stdin=gone, env=env)
        rest = _listed(item.path.rstrip("/") for item in dirt if item.unstaged and not item.gone)
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=rest, env=env)

    def tree_with(self, dirt: Sequence[Dirt]) -> str:
        """The tree that staging `dirt` would give. The real index is left alone."""
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            # Its time stamp is what tells Git which entries it must not trust.
            index = Path(shutil.copy2(self.git_dir / "index", folder))
            env = {"GIT_INDEX_FILE": str(index)}
            if hidden := _listed(item.path for item in dirt if item.hidden):
                for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
                    self.git("update-index", flag, "-z", "--stdin", stdin=hidden, env=env)
            self.stage(dirt, env)
            return self.git("write-tree", env=env).text
