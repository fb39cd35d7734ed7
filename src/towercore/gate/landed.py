"""A mission that has landed: which changes were its own, and whether the base still has them."""

from functools import lru_cache
from pathlib import Path

from towercore.git import refs
from towercore.git.merging import common_ground, merge_trees
from towercore.git.run import Git
from towercore.model.errors import Code
from towercore.model.mission import Mission
from towercore.model.record import Blocker


def landed_ref(mission_id: str) -> str:
    return f"refs/tower/landed/{mission_id}"


def landed_since(git: Git, mission: Mission) -> str:
    """The commit from which its own changes are counted."""
    commit, tip, fork = mission.merged_commit, mission.tip, mission.fork
    assert commit and tip and fork
    if commit == tip:  # a fast-forward, whose start was recorded as the fork
        return fork
    ground = common_ground(git, f"{commit}^" if refs.contains(git, commit, tip) else commit, tip)
    return ground if ground and refs.contains(git, ground, fork) else fork


def dropped(git: Git, mission: Mission, base_tip: str) -> Blocker | None:
    """Says so if the base was reset past the mission, and did not get its work back as by a squash."""
    commit, tip, fork = mission.merged_commit, mission.tip, mission.fork
    if not (commit and tip and fork) or _contains(git.directory, base_tip, commit):
        return None
    if not all(refs.resolve_all(git, [f"{it}^{{commit}}" for it in (commit, tip, fork)])):
        return None
    since = landed_since(git, mission)
    # Where its own changes conflict, they may stand on others that went with it.
    lacking = _lacks(git.directory, base_tip, tip, since)
    if not (_lacks(git.directory, base_tip, commit, None) if lacking is None else lacking):
        return None
    # Work that landed on top of it may have moved or undone it, and been squashed with it.
    later = git("for-each-ref", "--format=%(objectname)", "--contains", commit, landed_ref("")).text.split()
    if any(_lacks(git.directory, base_tip, it, f"{it}^") is False for it in later if it != commit):
        return None
    picked = f"{since[:12]}..{tip[:12]}" if mission.reconciled else f"-m1 {landed_ref(mission.id)}"
    detail = f"{mission.id} landed in {commit[:7]}, and the base no longer holds its work."
    hint = f"To land it again, start a new mission with `--manual`, and run `git cherry-pick {picked}` there."
    return Blocker.of(Code.BASE_REWRITTEN, detail, hint=hint)


@lru_cache(maxsize=512)
def _contains(directory: Path, base_tip: str, commit: str) -> bool:
    return refs.contains(Git.trusting(directory), base_tip, commit)


@lru_cache(maxsize=512)
def _lacks(directory: Path, base_tip: str, tip: str, since: str | None) -> bool | None:
    """Whether merging those changes would add to the base. None if they conflict, so there is no telling."""
    git = Git.trusting(directory)
    merged = merge_trees(git, base_tip, tip, since)
    return None if merged.conflicts else merged.tree != refs.tree_of(git, base_tip)
