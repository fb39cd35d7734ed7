"""What a diff view is given."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from towercore.git.changes import Change
from towercore.git.run import Git

if TYPE_CHECKING:
    from towercore.model.review import Comment, Item


class Commit(NamedTuple):
    sha: str
    subject: str


@dataclass(frozen=True)
class Remark:
    item: "Item"
    """With its path and line as they are in the diff's `tip`, unless it is outdated."""
    author: str = "operator"
    outdated: bool = False
    draft: "Comment | None" = None
    """The stored comment, if this is one that the operator has not sent yet."""


@dataclass(frozen=True)
class Diff:
    git: Git
    """Must be able to read every blob, those of the uncommitted changes too."""
    mission_id: str
    tip: str
    """The commit on the new side of `changes`."""
    label: str
    changes: Sequence[Change] = ()
    uncommitted: Sequence[Change] = ()
    counts: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """As from `line_counts`, for `changes`."""
    out_of_scope: Set[str] = frozenset()
    viewed: Mapping[str, str] = field(default_factory=dict)
    remarks: Sequence[Remark] = ()
    commits: Sequence[Commit] = ()
    """All of the mission's, oldest first."""
    commit: str | None = None
    """Set while only this one of `commits` is shown."""
    when_empty: str = "No changes yet."

    @property
    def commit_number(self) -> int:
        """From 1; 0 while the whole range is shown."""
        return next((n for n, commit in enumerate(self.commits, 1) if commit.sha == self.commit), 0)


def viewed_blob(change: Change) -> str:
    """What a viewed mark is tied to, so that it lapses when the file changes again."""
    return change.new_blob or change.old_blob or ""
