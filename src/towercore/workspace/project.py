"""A repository that Tower works in: its Git, its state and its settings."""

import os
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from towercore.config.documents import typed_path
from towercore.git import refs, repository
from towercore.git.checkout import Checkout
from towercore.git.run import Git, Guard
from towercore.model.agent import Agent, AgentState, Role
from towercore.model.errors import Code, TowerError
from towercore.model.scope import Scope
from towercore.process import environment
from towercore.process.locks import Lock, is_held
from towercore.store.layout import Layout, xdg
from towercore.store.store import Store

if TYPE_CHECKING:
    from towercore.config.settings import Settings


class Project:
    def __init__(self, common_dir: Path) -> None:
        self.common_dir = common_dir
        self.git = Git.trusting(common_dir)
        self.layout = Layout(common_dir)
        self.store = Store(self.layout)
        self._settings: tuple[object, Settings] | None = None

    @classmethod
    def at(cls, directory: Path) -> Self:
        """The project that a folder belongs to, whether or not Tower is set up there."""
        return cls(repository.common_dir(directory))

    @classmethod
    def open(cls, directory: Path) -> Self:
        project = cls.at(directory)
        if not project.initialised:
            raise TowerError(Code.NOT_INITIALIZED, "Tower is not set up in this repository.")
        return project

    @property
    def initialised(self) -> bool:
        return self.layout.initialised

    @property
    def name(self) -> str:
        hidden = self.common_dir.name.startswith(".")
        return self.common_dir.parent.name if hidden else self.common_dir.name.removesuffix(".git")

    @property
    def fingerprint(self) -> int:
        return zlib.crc32(bytes(self.common_dir))

    def settings(self) -> "Settings":
        """As the files are now. Raises `config-invalid` while one is broken."""
        from towercore.config import layers

        stats = [path.stat() if path.exists() else None for path in self.layout.configs]
        stamp = [stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
        if not self._settings or self._settings[0] != stamp:
            self._settings = stamp, layers.load(self.layout.configs)
        return self._settings[1]

    def scope(self, globs: Sequence[str]) -> Scope:
        return Scope(globs, self.settings().scope.shared, self.ignores_case)

    @cached_property
    def ignores_case(self) -> bool:
        return refs.flag(self.git, "core.ignoreCase")

    def base_tip(self) -> str:
        return self.require_base(refs.tip_of(self.git, self.store.base))

    def require_base(self, tip: str | None) -> str:
        if not tip:
            hint = "Restore it, or choose another with `tower base BRANCH`."
            raise TowerError(Code.REPO_INVALID, f"The base branch `{self.store.base}` does not exist.", hint)
        return tip

    def checkouts(self) -> list[repository.Worktree]:
        """The worktrees that are on disk, the main one first."""
        main, *linked = repository.worktrees(self.git)
        # Where the Git directory is kept elsewhere, as for a submodule, Git lists that in its place.
        elsewhere = not main.bare and not (main.path / ".git").exists()
        if elsewhere and self.initialised and (home := self.store.value("home")):
            main = repository.Worktree(Path(home), main.branch, bare=False)
        return [tree for tree in (main, *linked) if not tree.bare and (tree.path / ".git").exists()]

    def checkouts_of(self, branch: str) -> list[Checkout]:
        return [Checkout(tree.path) for tree in self.checkouts() if tree.branch == branch]

    @cached_property
    def home(self) -> Path:
        """The operator's main checkout, or the Git directory if there is none."""
        if self.common_dir.name == ".git" and not refs.flag(self.git, "core.bare"):
            return self.common_dir.parent
        own = [tree.path for tree in self.checkouts() if tree.path.parent.name != self._folder_name]
        return own[0] if own else self.common_dir

    @property
    def _folder_name(self) -> str:
        return f"{self.name}-{self.fingerprint:08x}"

    def worktree_root(self) -> Path:
        chosen = self.settings().worktrees.root
        root = self.home / typed_path(chosen) if chosen else xdg("XDG_DATA_HOME", ".local/share")
        return (root / self._folder_name).resolve()

    def hooks_dir(self) -> Path:
        """Resolved in the main checkout: in any other, a relative path is missing or the branch's own."""
        git = Git.trusting(self.home)
        return Path(git("rev-parse", "--path-format=absolute", "--git-path", "hooks").text)

    def mark(self, owner: str) -> dict[str, str]:
        return {environment.MARK: environment.mark(owner, self.layout.root)}

    def guard(self, *holding: Lock, finish: bool = False, seconds: float | None = None) -> Guard:
        """What `finish`es runs as the operator; anything else may run a mission's code."""
        env = {} if finish else self.mark(f"@git-{os.urandom(4).hex()}")
        return Guard(seconds or self.settings().merge.timeout, holding, finish, env)

    def signing(self, seconds: float | None = None) -> Guard | None:
        """The terms for signing a commit, if the repository asks for that."""
        return self.guard(finish=True, seconds=seconds) if refs.flag(self.git, "commit.gpgSign") else None

    def roster(self) -> list[Agent]:
        """The agents that are not retired, with the kernel's word on whether they run."""
        agents = (self.as_it_is(agent) for agent in self.store.agents.live())
        return [agent for agent in agents if agent.hired or agent.running]

    def as_it_is(self, agent: Agent) -> Agent:
        if not agent.running or is_held(self.layout.agent_lock(agent.name)):
            return agent
        # A supervisor records its rest before it lets go, and a starter locks before it records.
        latest = self.store.agents.get(agent.name) or agent
        abandoned = latest.running and not is_held(self.layout.agent_lock(agent.name))
        return latest.but(state=AgentState.LOST) if abandoned else latest


def worker_of(mission_id: str, roster: Sequence[Agent]) -> Agent | None:
    workers = [agent for agent in roster if agent.mission_id == mission_id and agent.role is Role.WORKER]
    return workers[-1] if workers else None
