"""Refs, commits and ancestry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from towercore.git.run import AS_TOWER, UNSIGNED, Git, Guard, failure


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str


class Move(NamedTuple):
    commit: str
    own: bool
    """Whether the commit was made on the branch, and not only gone to."""


def branch_ref(name: str) -> str:
    """A bare name would lose to a tag of the same name."""
    return f"refs/heads/{name}"


def resolve_all(git: Git, revisions: Sequence[str]) -> list[str | None]:
    if not revisions:
        return []
    asked = "".join(f"{revision}\n" for revision in revisions).encode(errors="surrogateescape")
    answers = git("cat-file", "--batch-check=%(objectname)", stdin=asked).text.split("\n")
    return [None if " " in answer else answer for answer in answers]


def resolve(git: Git, revision: str) -> str | None:
    reply = git.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
    return None if reply.code else reply.text


def commit_of(git: Git, revision: str) -> str | None:
    """Unlike `resolve`, this does not take a full id on trust: the commit must exist."""
    return resolve(git, f"{revision}^{{commit}}")


def tip_of(git: Git, branch: str) -> str | None:
    return resolve(git, branch_ref(branch))


def tree_of(git: Git, commit: str) -> str:
    return git("rev-parse", f"{commit}^{{tree}}").text


def names(git: Git, *prefixes: str) -> list[str]:
    return git("for-each-ref", "--format=%(refname)", *prefixes).text.splitlines()


def contains(git: Git, descendant: str, ancestor: str) -> bool:
    return descendant == ancestor or not git.attempt("merge-base", "--is-ancestor", ancestor, descendant).code


def merge_base(git: Git, one: str, other: str) -> str | None:
    return git.attempt("merge-base", one, other).text or None


def commits_beyond(git: Git, tip: str, *bases: str) -> tuple[list[str], list[str]]:
    """The commits that only `tip` has, and those of the bases' that they stand on."""
    listed = git("rev-list", "--boundary", tip, "--not", *bases, "--").text.split()
    return [it for it in listed if it[0] != "-"], [it[1:] for it in listed if it[0] == "-"]


def divergence(git: Git, one: str, other: str) -> tuple[int, int]:
    """How many commits only `one` has, and how many only `other`."""
    left, right = git("rev-list", "--left-right", "--count", f"{one}...{other}", "--").text.split()
    return int(left), int(right)


def commits(git: Git, tip: str, *bases: str) -> list[Commit]:
    """Oldest first."""
    listed = git("rev-list", "--reverse", "--no-commit-header", "--format=%H %s", tip, "--not", *bases, "--")
    return [Commit(*line.split(" ", 1)) for line in listed.text.split("\n") if line]


def moves(git: Git, ref: str) -> list[Move]:
    """Where the ref has been, the latest first, as far as its log tells."""
    options = ("--walk-reflogs", "--no-show-signature", "--max-count=1000", "--format=%H %gs")
    entries = (line.partition(" ") for line in git.attempt("log", *options, ref, "--").text.split("\n"))
    return [Move(commit, _was_made_here(commit, why)) for commit, _, why in entries if commit]


def _was_made_here(commit: str, why: str) -> bool:
    action = why.partition(":")[0]
    if action.endswith("(finish)"):  # of a rebase, which ends on its target if it had nothing to replay
        return not why.endswith(commit)
    return action.partition(" ")[0] in ("commit", "cherry-pick", "revert", "am")


def upstream_divergence(git: Git, branch: str) -> tuple[str, int, int] | None:
    """The upstream's name, and how far the branch is ahead of it and behind it."""
    full, _, short = git(
        "for-each-ref", "--format=%(upstream) %(upstream:short)", branch_ref(branch)
    ).text.partition(" ")
    return (short, *divergence(git, branch_ref(branch), full)) if full and resolve(git, full) else None


def move(git: Git, ref: str, new: str, old: str | None, why: str, guard: Guard | None = None) -> None:
    """Fails unless the ref is at `old`, or absent when that is None."""
    git("update-ref", "-m", f"tower: {why}", ref, new, old or "", guard=guard)


def keep(git: Git, wanted: dict[str, str]) -> None:
    """Points Tower's own refs at commits, so that they stay reachable."""
    git("update-ref", "--stdin", stdin="".join(f"update {ref} {at}\n" for ref, at in wanted.items()).encode())


def scratch_commit(git: Git, tree: str, *parents: str, message: str = "Tower's working commit") -> str:
    """A commit that never lands: unsigned, and made under Tower's name."""
    return git(
        "commit-tree", "--no-gpg-sign", *_parents(parents), tree, stdin=message.encode(), env=AS_TOWER
    ).text


def real_commit(git: Git, tree: str, *parents: str, message: str, signing: Guard | None = None) -> str:
    """A commit under the operator's name, signed if `signing` is given."""
    command = ("commit-tree", "--gpg-sign" if signing else "--no-gpg-sign", *_parents(parents), tree)
    if (reply := git.attempt(*command, stdin=message.encode(), guard=signing)).code:
        raise failure(command, reply, UNSIGNED if signing else "")
    return reply.text


def _parents(parents: Sequence[str]) -> list[str]:
    return [part for parent in parents for part in ("-p", parent)]


def read_file(git: Git, commit: str, path: str) -> bytes | None:
    """None if there is no such file. One that is there and cannot be read, as in a partial clone, raises."""
    entry = git("ls-tree", "--full-tree", commit, "--", path).text.split()
    return git("cat-file", "blob", entry[2]).output if entry and entry[1] == "blob" else None


def flag(git: Git, key: str) -> bool:
    return git("config", "--type=bool", "--default=false", key).text == "true"
