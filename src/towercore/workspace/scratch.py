"""Tower's own worktrees, where merges are made and checks run. Nothing in them is anybody's work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from towercore.git import changes
from towercore.git.checkout import Checkout
from towercore.git.run import NO_HOOKS, Guard
from towercore.model.errors import Code, TowerError
from towercore.process import environment
from towercore.process.locks import Lock, is_held, wait_until
from towercore.workspace import ports, worktrees
from towercore.workspace.project import Project
from towercore.workspace.shell import Shell


def clean_to(checkout: Checkout, commit: str, keep: Sequence[str], guard: Guard) -> None:
    """Leaves exactly the commit's files, and those that `keep` names."""
    git, plainly = checkout.git, (*NO_HOOKS, *worktrees.WHOLE)
    # A checkout rewrites only what differs, and attributes change how the other files would be written.
    changed = changes.changed_paths(git, "HEAD", commit)
    if checkout.hidden_paths() or any(path.endswith(".gitattributes") for path in changed):
        (checkout.git_dir / "index").unlink(missing_ok=True)
    git(*plainly, "checkout", "--quiet", "--force", "--detach", commit, guard=guard)
    sweep = ("clean", "-ffdxq", *(f"--exclude={pattern}" for pattern in keep))
    git(*sweep)
    if (checkout.path / ".gitmodules").exists():
        git("submodule", "foreach", "--quiet", "--recursive", "git", *sweep)


@dataclass(frozen=True)
class Scratch:
    project: Project
    slot: int
    lock: Lock

    def at(self, commit: str) -> Checkout:
        project = self.project
        path = project.worktree_root() / f"scratch-{self.slot + 1}"
        checkout = worktrees.ours(project, path)
        if checkout and not any((checkout.git_dir / name).exists() for name in ("rebase-merge", "sequencer")):
            try:
                clean_to(checkout, commit, project.settings().worktrees.keep, project.guard(self.lock))
                return checkout
            except TowerError:
                pass  # whatever a crash or a check did to it, a new one is right
        return worktrees.finish(worktrees.add(project, path, commit, holding=[self.lock]))

    def shell(self, checkout: Checkout, cancelled: Callable[[], bool] = lambda: False) -> Shell:
        env = environment.isolated() | self.project.mark(f"@check-{self.slot}")
        env["TOWER_PORT"] = str(ports.for_check(self.project, self.slot))
        return Shell(checkout.path, env, [self.lock], cancelled)


def is_wanted(project: Project) -> bool:
    """Whether somebody is waiting for a scratch worktree, so that background work should give way."""
    return is_held(project.layout.lock("scratch-wanted"), shared=True)


@contextmanager
def borrow(
    project: Project, *, urgent: bool = True, cancelled: Callable[[], bool] = lambda: False
) -> Iterator[Scratch]:
    taken: list[Scratch] = []

    def take() -> bool:
        if cancelled():
            raise TowerError(Code.CANCELLED, "The run was cancelled.")
        for slot in range(project.settings().tests.parallel):
            if lock := Lock.attempt(project.layout.lock(f"scratch-{slot}")):
                taken.append(Scratch(project, slot, lock))
                return True
        return False

    if not take():
        with ExitStack() as waiting:
            if urgent:
                waiting.enter_context(Lock.take(project.layout.lock("scratch-wanted"), shared=True))
            wait_until(take)
    with taken[0].lock:
        yield taken[0]
