"""What differs between two trees, read so that no setting can hide a path."""

from collections.abc import Sequence
from dataclasses import dataclass

from towercore.git.run import Git

SUBMODULE_MODE = "160000"

_UNHIDDEN = ("-r", "-z", "--ignore-submodules=none", "--no-ext-diff", "--no-textconv")


@dataclass(frozen=True, slots=True)
class Change:
    status: str
    """`added`, `deleted`, `modified`, `renamed` or `retyped`."""
    path: str
    old_path: str | None
    """Set for a rename."""
    old_mode: str
    new_mode: str
    old_blob: str | None
    new_blob: str | None


_STATUSES = {"A": "added", "D": "deleted", "M": "modified", "R": "renamed", "T": "retyped"}


def changed_paths(git: Git, old: str, new: str) -> tuple[str, ...]:
    """Both sides of a rename count."""
    return tuple(git("diff-tree", *_UNHIDDEN, "--no-renames", "--name-only", old, new, "--").fields)


def changes(git: Git, old: str, new: str, *, renames: bool = True) -> list[Change]:
    options = ("--find-renames" if renames else "--no-renames", "--raw", "--no-abbrev")
    fields = iter(git("diff-tree", *_UNHIDDEN, *options, old, new, "--").fields)
    found = []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, letter = header[1:].split()
        old_path = next(fields) if letter[0] == "R" else None
        before, after = (blob if blob.strip("0") else None for blob in (old_blob, new_blob))
        found.append(Change(_STATUSES[letter[0]], next(fields), old_path, old_mode, new_mode, before, after))
    return found


def line_counts(git: Git, old: str, new: str) -> dict[str, tuple[int, int]]:
    """Lines added and removed, by the path that `changes` gives. A binary file has none of either."""
    fields = iter(git("diff-tree", *_UNHIDDEN, "--find-renames", "--numstat", old, new, "--").fields)
    counts = {}
    for added, removed, path in (field.split("\t", 2) for field in fields):
        if not path:  # a rename: its two paths follow
            _, path = next(fields), next(fields)
        counts[path] = (0, 0) if added == "-" else (int(added), int(removed))
    return counts


def paths_touched(git: Git, commits: Sequence[str]) -> set[str]:
    """Every path that one of the commits changed."""
    options = ("--stdin", "--no-commit-id", "--no-renames", "--name-only")
    listed = "".join(f"{commit}\n" for commit in commits).encode()
    return set(git("diff-tree", *_UNHIDDEN, *options, stdin=listed).fields)


def tracked_files(git: Git, commit: str) -> list[str]:
    return git("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit).fields
