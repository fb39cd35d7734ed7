"""The diff of each changed file: as lines to draw, as a patch, and as a way to follow a line."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from towercore.git.changes import Change, changes
from towercore.git.hunks import Hunk, hunks, hunks_text, moved_line
from towercore.git.run import Git
from towercore.git.versions import Versions, versions
from towercore.model.text import one_line

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_NO_MODE = "000000"


@dataclass(frozen=True, slots=True)
class FileDiff:
    versions: Versions
    hunks: list[Hunk]
    added: int
    removed: int


def file_diffs(git: Git, changes: Sequence[Change]) -> Iterator[FileDiff]:
    """One for each change, in order. Blobs are read only as far as this is iterated."""
    for file in versions(git, changes):
        found = hunks(file.old, file.new)
        signs = Counter(line.sign for hunk in found for line in hunk.lines)
        yield FileDiff(file, found, signs["+"], signs["-"])


def patch_text(git: Git, changes: Sequence[Change]) -> Iterator[str]:
    """A unified diff, one string per file. Content is verbatim: make it `visible` before showing it."""
    for file in versions(git, changes):
        change = file.change
        if change.status != "retyped":
            yield _file_patch(file)
            continue
        # A patch cannot turn a file into a link; it deletes one and adds the other.
        deleted = replace(change, status="deleted", new_mode=_NO_MODE, new_blob=None)
        added = replace(change, status="added", old_mode=_NO_MODE, old_blob=None)
        halves = replace(file, change=deleted, new=b""), replace(file, change=added, old=b"")
        yield "".join(map(_file_patch, halves))


def follow_line(git: Git, path: str, line: int, old_commit: str, new_commit: str) -> tuple[str, int] | None:
    """Where a line of `old_commit` is in `new_commit`, through renames. None if it is outdated."""
    if old_commit == new_commit:
        return path, line
    if git.attempt("cat-file", "-e", old_commit).code:  # rewritten, and since pruned
        return None
    for change in changes(git, old_commit, new_commit):
        if (change.old_path or change.path) == path:
            file = next(versions(git, [change]))
            if change.new_blob is None or file.obstacle:
                return None
            moved = moved_line(file.old, file.new, line)
            return None if moved is None else (change.path, moved)
    return path, line


def _file_patch(file: Versions) -> str:
    change = file.change
    before, after = _quoted(f"a/{change.old_path or change.path}"), _quoted(f"b/{change.path}")
    header = [f"diff --git {before} {after}", *_extended_header(change)]
    before, after = before if change.old_blob else "/dev/null", after if change.new_blob else "/dev/null"
    if file.binary:
        header.append(f"Binary files {before} and {after} differ")
    elif file.obstacle:
        header.append(file.obstacle)
    if body := hunks_text(file.old, file.new):
        # The tab tells `patch` where a name with spaces ends.
        header += [
            mark + name + ("\t" if " " in name else "") for mark, name in (("--- ", before), ("+++ ", after))
        ]
    return "\n".join([*header, body])


def _extended_header(change: Change) -> Iterator[str]:
    if change.status == "added":
        yield f"new file mode {change.new_mode}"
    elif change.status == "deleted":
        yield f"deleted file mode {change.old_mode}"
    elif change.old_mode != change.new_mode:
        yield f"old mode {change.old_mode}"
        yield f"new mode {change.new_mode}"
    if change.old_path:
        yield f"rename from {_quoted(change.old_path)}"
        yield f"rename to {_quoted(change.path)}"
    if change.old_blob != change.new_blob:
        old, new = ((blob or "0" * 12)[:12] for blob in (change.old_blob, change.new_blob))
        yield f"index {old}..{new}" + (f" {change.new_mode}" if change.old_mode == change.new_mode else "")


def _quoted(path: str) -> str:
    """Git's quoting, for only those characters that could not be shown as they are."""

    def escaped(match: re.Match[str]) -> str:
        character = match[0]
        if character in _ESCAPES or one_line(character) == character:
            return _ESCAPES.get(character, character)
        return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))

    spelt = re.sub(r'["\\]|[^ -~]', escaped, path)
    return path if spelt == path else f'"{spelt}"'
