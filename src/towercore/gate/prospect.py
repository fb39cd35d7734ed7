"""What merging one commit into another would do. It depends on commits alone, so it is remembered."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from towercore.git import changes, refs
from towercore.git.merging import Merged, merge_trees
from towercore.git.run import OURS, Git


@dataclass(frozen=True)
class Prospect:
    ahead: int
    behind: bool
    since: str | None
    """The commit from which the mission's own changes are counted. None if the histories are unrelated."""
    rewritten: bool
    merged: Merged
    paths: tuple[str, ...]
    """What the merge would change."""
    touched: frozenset[str]
    """What any of its commits changed, even if a later one undid it."""
    has_own_change: bool


@lru_cache(maxsize=512)
def foresee(checkout: Path, onto: str, tip: str, fork: str) -> Prospect:
    git = Git(checkout, OURS)
    common = refs.merge_base(git, onto, tip)
    rewritten = common != fork and not refs.contains(git, onto, fork) and refs.contains(git, tip, fork)
    since = fork if rewritten else common
    if not since:
        return Prospect(
            1, True, None, False, Merged("", ("(it shares no history with the base)",)), (), frozenset(), True
        )
    ahead = int(git("rev-list", "--count", tip, "--not", onto, since, "--").text)
    merged = merge_trees(git, onto, tip, fork if rewritten else None)
    paths = changes.changed_paths(git, onto, merged.tree)
    return Prospect(
        ahead=ahead,
        behind=common != onto,
        since=since,
        rewritten=rewritten,
        merged=merged,
        paths=paths,
        touched=frozenset(changes.paths_touched(git, tip, onto, since) if ahead > 1 else ()),
        has_own_change=bool(paths or merged.conflicts or changes.changed_paths(git, since, tip)),
    )
