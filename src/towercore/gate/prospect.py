"""What merging one commit into another would do. It depends on commits alone, so it is remembered."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from towercore.git import changes, refs, submodules
from towercore.git.merging import Merged, common_ground, merge_trees
from towercore.git.run import Git


@dataclass(frozen=True)
class Prospect:
    commits: tuple[str, ...]
    """The mission's own, from its tip back."""
    behind: bool
    since: str | None
    """The commit from which the mission's own changes are counted. None if the histories are unrelated."""
    rewritten: bool
    merged: Merged
    paths: tuple[str, ...]
    """What the merge would change."""
    has_own_change: bool
    embedded: tuple[str, ...] = ()

    @property
    def ahead(self) -> int:
        return len(self.commits)


@lru_cache(maxsize=512)
def foresee(checkout: Path, onto: str, tip: str, fork: str) -> Prospect:
    git = Git.trusting(checkout)
    own, footing = refs.commits_beyond(git, tip, onto)
    common = fork if footing == [fork] else common_ground(git, onto, tip)
    rewritten = common != fork and not refs.contains(git, onto, fork) and refs.contains(git, tip, fork)
    since = fork if rewritten else common
    if not since:
        unrelated = Merged("", ("(it shares no history with the base)",))
        return Prospect(
            (tip,), behind=True, since=None, rewritten=False, merged=unrelated, paths=(), has_own_change=True
        )
    if rewritten:
        own, _ = refs.commits_beyond(git, tip, onto, fork)
    merged = merge_trees(git, onto, tip, fork if rewritten else None)
    changed = changes.changes(git, onto, merged.tree, renames=False)
    paths = tuple(change.path for change in changed)
    return Prospect(
        commits=tuple(own),
        behind=common != onto,
        since=since,
        rewritten=rewritten,
        merged=merged,
        paths=paths,
        has_own_change=bool(paths or merged.conflicts or changes.changed_paths(git, since, tip)),
        embedded=submodules.unnamed(git, merged.tree, changed),
    )


@lru_cache(maxsize=512)
def touched(checkout: Path, commits: tuple[str, ...]) -> frozenset[str]:
    """What any of the commits changed, even if a later one undid it."""
    return frozenset(changes.paths_touched(Git.trusting(checkout), commits))
