"""Puts a mission's work on top of the base, without changing what merging it would land."""

from towercore.gate.facts import Facts
from towercore.git import refs
from towercore.git.run import NO_HOOKS
from towercore.workspace import scratch
from towercore.workspace.project import Project
from towercore.workspace.worktrees import WHOLE

_PLAIN_REBASE = ("--merge", "--no-autosquash", "--no-autostash", "--no-update-refs", "--no-fork-point")


def replayed(project: Project, facts: Facts) -> str:
    """A new tip whose tree is that of the foreseen merge. No branch moves."""
    prospect, tip, base_tip = facts.prospect, facts.tip, facts.base_tip
    assert prospect and prospect.since and tip
    with scratch.borrow(project) as place:
        git = place.at(tip).git
        upstream = prospect.since if prospect.rewritten else base_tip
        options = (*NO_HOOKS, *WHOLE, "-c", "rerere.enabled=false")
        command = (*options, "rebase", *_PLAIN_REBASE, "--onto", base_tip, upstream)
        if git.attempt(*command, guard=project.guard(place.lock)).code:
            git.attempt(*NO_HOOKS, "rebase", "--abort")
        elif refs.tree_of(git, "HEAD") == prospect.merged.tree and (head := refs.resolve(git, "HEAD")):
            return head
    # Its history holds something that a replay drops or trips on, such as a resolved merge.
    if prospect.rewritten:  # a merge would bring back the commits that the base dropped
        parents, subject = [base_tip], facts.mission.title
    else:
        parents, subject = [tip, base_tip], f"Merge {facts.base} into {facts.mission.branch}"
    return refs.real_commit(
        project.git, prospect.merged.tree, *parents, message=f"{subject}\n", signing=project.signing()
    )
