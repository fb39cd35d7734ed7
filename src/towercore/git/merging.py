"""Merges trees without a checkout."""

from dataclasses import dataclass

from towercore.git import refs
from towercore.git.run import Git, failure


@dataclass(frozen=True)
class Merged:
    tree: str
    """With conflicts, a tree that holds their markers."""
    conflicts: tuple[str, ...] = ()
    blended: bool = False
    """Whether some file was changed on both sides, so that attributes and drivers had a say."""


def merge_trees(git: Git, ours: str, theirs: str, ancestor: str | None = None) -> Merged:
    """The attributes of `ours` choose the merge drivers; before Git 2.43, those of the checkout of `git`."""
    if ancestor:
        # Before 2.40 Git cannot be told the merge base, but it finds this one for these two.
        ours, theirs = (refs.scratch_commit(git, f"{side}^{{tree}}", ancestor) for side in (ours, theirs))
    options = ("--write-tree", "--allow-unrelated-histories", "--name-only", "--messages", "-z")
    command = ("merge-tree", *options, ours, theirs)
    reply = git.attempt("-c", f"attr.tree={ours}", *command)
    if reply.code > 1 or not reply.output:
        raise failure(command, reply)
    tree, *rest = reply.fields
    end = rest.index("") if "" in rest else len(rest)
    conflicts = tuple(dict.fromkeys(rest[:end]))
    if reply.code and not conflicts:
        # A directory that was split by renames conflicts with no one file to blame.
        conflicts = tuple(message.strip() for message in rest if message.endswith("\n"))
    return Merged(tree, conflicts, blended=bool(rest[end + 1 :]))


def common_ground(git: Git, one: str, other: str) -> str | None:
    """The commit from which Git merges the two. Of several merge bases it makes one, and so does this."""
    ground, *more = git.attempt("merge-base", "--all", one, other).text.split() or [""]
    for base in more:
        ground = refs.scratch_commit(git, merge_trees(git, ground, base).tree, ground, base)
    return ground or None
