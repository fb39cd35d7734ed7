"""Makes the commit that lands a mission."""

import os
import shlex
import tempfile
from functools import cached_property
from pathlib import Path

from towercore.gate.facts import Facts
from towercore.git import changes, refs
from towercore.git.run import UNSIGNED, Guard, Reply, failure, silencing
from towercore.model.errors import Code, TowerError
from towercore.model.landing import Car
from towercore.model.text import listing
from towercore.workspace import scratch
from towercore.workspace.furnishing import furnish
from towercore.workspace.project import Project
from towercore.workspace.worktrees import WHOLE

# `post-merge` is not among them: it runs once, in the operator's checkout, when the base has moved.
_JUDGING_HOOKS = ("pre-merge-commit", "prepare-commit-msg", "commit-msg")
_PLAIN_MERGE = ("--no-ff", "--no-edit", "--no-log", "--no-autostash", "--strategy=ort")


def mission_trailer(mission_id: str) -> str:
    return f"Tower-Mission: {mission_id}"


def message(facts: Facts) -> str:
    mission, review = facts.mission, facts.review
    verdict = f"{review.id} by {review.reviewer}" if review and facts.approved else "none"
    trailers = f"{mission_trailer(mission.id)}\nTower-Tip: {facts.tip}\nTower-Review: {verdict}"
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


def _shim(hook: Path) -> str:
    """Runs a hook with its own folder in force again, since it may call the hooks beside it."""
    setting = " 'core.hooksPath'='{}'".format(str(hook.parent).replace("'", r"'\''"))
    restore = f'export GIT_CONFIG_PARAMETERS="$GIT_CONFIG_PARAMETERS"{shlex.quote(setting)}'
    return f'#!/bin/sh\n{restore}\nexec {shlex.quote(str(hook))} "$@"\n'


def refusal(verb: str, reply: Reply, *, hooked: bool = True, signed: bool = False) -> TowerError:
    """Git does not say when it is a hook that stopped a commit, so that is what remains."""
    if signed and reply.timed_out:
        if not hooked:
            return failure([verb], reply, UNSIGNED)
        detail = f"A hook or the signing program held the {verb} up: {reply.complaint}"
        return TowerError(Code.MERGE_HOOK_FAILED, detail, "Unlock your signing key, or mend the hook.")
    error = failure([verb], reply)
    if not hooked or error.hint != Code.GIT_FAILED.hint or (reply.code == 128 and not reply.timed_out):
        return error
    return TowerError(Code.MERGE_HOOK_FAILED, f"A hook stopped the {verb}: {reply.complaint}")


class MergeMaker:
    def __init__(self, project: Project, seconds: float | None) -> None:
        self._project, self._seconds = project, seconds

    @cached_property
    def _hooks_dir(self) -> Path:
        return self._project.hooks_dir()

    @cached_property
    def _hooks(self) -> list[Path]:
        folder = self._hooks_dir
        return [folder / name for name in _JUDGING_HOOKS if os.access(folder / name, os.X_OK)]

    @cached_property
    def _hooked(self) -> bool:
        configured = self._project.git.attempt("config", "--get-regexp", r"^hook\..*\.event$").text.split()
        return bool(self._hooks) or not set(configured).isdisjoint(_JUDGING_HOOKS)

    @cached_property
    def _verifies(self) -> bool:
        return refs.flag(self._project.git, "merge.verifySignatures")

    @cached_property
    def _signing(self) -> Guard | None:
        return self._project.signing(self._seconds)

    def car(self, facts: Facts, onto: str) -> Car:
        assert facts.prospect and facts.tip
        project, merged = self._project, facts.prospect.merged
        if self._hooked or self._verifies or merged.blended:
            commit = self._merge_in_scratch(facts, onto)
            tree = refs.tree_of(project.git, commit)
        else:
            # With no hook to run and no file to blend, `git merge` would write exactly this commit.
            tree = merged.tree
            commit = refs.real_commit(
                project.git, tree, onto, facts.tip, message=message(facts), signing=self._signing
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
            if self._hooked:  # they may need the project's tools
                furnish(
                    shell, facts.settings.worktrees, project.layout.logs / "merge-setup.log", project.home
                )
                checkout.git("checkout-index", "--all", "--force", "--index")
                # Git's own sample of `pre-merge-commit` looks for `pre-commit` there, and passes without it.
                (checkout.git_dir / "hooks").unlink(missing_ok=True)
                (checkout.git_dir / "hooks").symlink_to(self._hooks_dir)
            for hook in self._hooks:
                shim = Path(hooks, hook.name)
                shim.write_bytes(os.fsencode(_shim(hook)))
                shim.chmod(0o700)
            reply = checkout.git.attempt(
                *("-c", f"core.hooksPath={hooks}", *silencing("post-merge"), "-c", "rerere.enabled=false"),
                *(*WHOLE, "merge", *_PLAIN_MERGE, "-m", message(facts), tip),
                guard=project.guard(place.lock, seconds=self._seconds),
            )
            if reply.code:
                if conflicts := [item.path for item in checkout.standing().dirt if item.unmerged]:
                    raise facts.mission.refusal(Code.MERGE_CONFLICT, f"Conflicts in {listing(conflicts)}")
                raise refusal("merge", reply, hooked=self._hooked, signed=bool(self._signing))
            commit, *parents = checkout.git("rev-list", "--parents", "-n1", "HEAD", "--").text.split()
        if parents != [onto, tip]:
            raise TowerError(Code.MERGE_HOOK_FAILED, "A hook put another commit in place of the merge.")
        return commit
