"""Keeps work under `refs/tower/saved/` before the place that holds it is changed or removed."""

from collections.abc import Sequence

from towercore.git import refs
from towercore.git.checkout import Checkout, Dirt
from towercore.model.mission import Mission
from towercore.workspace import worktrees
from towercore.workspace.project import Project


def save(project: Project, mission_id: str, commit: str) -> str:
    ref = f"refs/tower/saved/{mission_id}/{commit[:12]}"
    refs.keep(project.git, {ref: commit})
    return ref


def save_dirt(
    project: Project, mission_id: str, checkout: Checkout, head: str | None, dirt: Sequence[Dirt]
) -> str:
    git, parents = checkout.git, [head] if head else []
    tree = checkout.tree_with(dirt)
    if not any(item.unmerged for item in dirt) and (staged := checkout.tree_with([])) != tree:
        parents.append(refs.scratch_commit(git, staged, *parents, message=f"What was staged in {mission_id}"))
    commit = refs.scratch_commit(git, tree, *parents, message=f"What was uncommitted in {mission_id}")
    return save(project, mission_id, commit)


def save_unfinished(project: Project, mission: Mission) -> str | None:
    """Nobody was given a worktree whose set-up was cut short, but somebody may have gone in to mend it."""
    checkout = worktrees.ours(project, mission.worktree) if mission.worktree else None
    if not checkout or not worktrees.is_unfinished(checkout) or not (checkout.git_dir / "index").exists():
        return None
    standing = checkout.standing()
    files = [item for item in standing.dirt if not item.path.endswith("/")]
    return save_dirt(project, mission.id, checkout, standing.head, files) if files else None
