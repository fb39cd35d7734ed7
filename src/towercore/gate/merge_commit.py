"""Makes the commit that lands a mission."""

import os
import shlex
import tempfile
from functools import cached_property
from pathlib import Path

from towercore.gate.facts import Facts
from towercore.git import changes, refs
from towercore.git.run import Reply, failure
from towercore.model.errors import Code, TowerError
from towercore.model.landing import Car
from towercore.model.text import listing
from towercore.workspace import scratch
from towercore.workspace.furnishing import furnish
from towercore.workspace.project import Project
from towercore.workspace.worktrees import WHOLE

# `post-merge` is not among them: it runs once, in the operator's checkout, when the base has moved.
_JUDGING_HOOKS = ("pre-merge-commit", "prepare-commit-msg", "commit-msg")


def message(facts: Facts) -> str:
    mission, review = facts.mission, facts.review
    verdict = f"{review.id} by {review.reviewer}" if review and facts.approved else "none"
    trailers = f"Tower-Mission: {mission.id}\nTower-Tip: {facts.tip}\nTower-Review: {verdict}"
    return f"Merge {mission.id} into {facts.base}: {mission.title}\n\n{trailers}\n"


def rehearsal_car(project: Project, facts: Facts, onto: str) -> Car:
    """The same tree under a commit that never lands, so it needs no hook, signature or identity."""
    assert facts.prospect and facts.tip
    tree = facts.prospect.merged.tree
    commit = refs.scratch_commit(project.git, tree, onto, facts.tip, message=message(facts))
    return Car(
        mission_id=facts.mission.id,
        tip=facts.tip,
        onto=onto,
        commit=commit,
        tree=tree,
        paths=facts.prospect.paths,
    )


def refusal(verb: str, reply: Reply) -> TowerError:
    """Git does not say when it is a hook that stopped a commit, so that is what remains."""
    error = failure([verb], reply)
    if error.hint != Code.GIT_FAILED.hint or (reply.code == 128 and not reply.timed_out):
        return error
    return TowerError(Code.MERGE_HOOK_FAILED, f"A hook stopped the {verb}: {reply.complaint}")


class MergeMaker:
    def __init__(self, project: Project, seconds: float | None) -> None:
        self._project, self._seconds = project, seconds

    @cached_property
    def _hooks(self) -> list[Path]:
        folder = self._project.hooks_dir()
        return [folder / name for name in _JUDGING_HOOKS if os.access(folder / name, os.X_OK)]

    @cached_property
    def _signing(self) -> bool:
        return refs.flag(self._project.git, "commit.gpgSign")

    def car(self, facts: Facts, onto: str) -> Car:
        assert facts.prospect and facts.tip
        project, merged = self._project, facts.prospect.merged
        if self._hooks or merged.blended:
            commit = self._merge_in_scratch(facts, onto)
            tree = refs.tree_of(project.git, commit)
        else:
            # With no hook to run and no file to blend, `git merge` would write exactly this commit.
            signing = project.guard(finish=True, seconds=self._seconds) if self._signing else None
            tree = merged.tree
            commit = refs.real_commit(
                project.git, tree, onto, facts.tip, message=message(facts), signing=signing
            )
        paths = (
            facts.prospect.paths if tree == merged.tree else changes.changed_paths(project.git, onto, tree)
        )
        if strays := project.scope(facts.mission.scope).strays(paths):
            raise facts.mission.refusal(Code.OUT_OF_SCOPE, f"Outside the scope: {listing(strays)}")
        return Car(
            mission_id=facts.mission.id, tip=facts.tip, onto=onto, commit=commit, tree=tree, paths=paths
        )

    def _merge_in_scratch(self, facts: Facts, onto: str) -> str:
        project, tip = self._project, facts.tip or ""
        with scratch.borrow(project) as place, tempfile.TemporaryDirectory(dir=project.layout.run) as hooks:
            checkout = place.at(onto)
            shell = place.shell(checkout)
            if self._hooks:  # they may need the project's tools
                furnish(
                    shell, facts.settings.worktrees, project.layout.logs / "merge-setup.log", project.home
                )
                checkout.git("checkout-index", "--all", "--force", "--index")
            for hook in self._hooks:
                shim = Path(hooks, hook.name)
                shim.write_text(f'#!/bin/sh\nexec {shlex.quote(str(hook))} "$@"\n')
                shim.chmod(0o700)
            reply = checkout.git.attempt(
                *("-c", f"core.hooksPath={hooks}", "-c", "rerere.enabled=false", *WHOLE, "merge"),
                *(
                    "--no-ff",
                    "--no-edit",
                    "--no-log",
                    "--no-autostash",
                    "--strategy=ort",
                    "-m",
                    message(facts),
                    tip,
                ),
                guard=project.guard(place.lock, seconds=self._seconds),
            )
            if reply.code:
                if conflicts := [item.path for item in checkout.standing().dirt if item.unmerged]:
                    raise facts.mission.refusal(Code.MERGE_CONFLICT, f"Conflicts in {listing(conflicts)}")
                raise refusal("merge", reply)
            commit, *parents = checkout.git("rev-list", "--parents", "-n1", "HEAD", "--").text.split()
        if parents != [onto, tip]:
            raise TowerError(Code.MERGE_HOOK_FAILED, "A hook put another commit in place of the merge.")
        return commit
