"""Setting Tower up in a repository, and choosing its base."""

import os
from pathlib import Path

from towercore.config import detect, layers, presets, starter
from towercore.git import changes, refs, repository
from towercore.git.checkout import Checkout
from towercore.git.run import AS_TOWER, NO_HOOKS, Git
from towercore.model.errors import Code, TowerError
from towercore.model.record import Words
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.process.locks import Lock
from towercore.store import database, files
from towercore.store.store import ONLY
from towercore.workspace.project import Project


class Init(Request):
    directory: str
    base: Words | None = None


class SetUp(Result):
    base: str
    state_dir: str
    config: str
    checks: tuple[str, ...] = ()
    setup: str = ""
    worker: str = ""


class Base(Request):
    branch: Words


def create_repository(directory: Path, base: str | None) -> None:
    """Makes the repository and its first commit, each only if it is missing."""
    git = Git(directory)
    if git.attempt("rev-parse", "--git-dir").code:
        git("init", "--quiet")
    if not refs.resolve(git, "HEAD"):
        if base and not refs.tip_of(git, base):
            git("symbolic-ref", "HEAD", refs.branch_ref(base))
        identity = AS_TOWER if git.attempt("var", "GIT_COMMITTER_IDENT").code else {}
        git(
            *NO_HOOKS, "commit", "--quiet", "--allow-empty", "--only", "-m", "Start the project", env=identity
        )


def _require_recent_git(project: Project) -> None:
    if repository.git_version(project.git) < repository.OLDEST_GIT:
        raise TowerError(Code.REPO_INVALID, "This Git is too old.", "Install Git 2.38 or later.")


def suggested_base(project: Project, directory: Path) -> str:
    _require_recent_git(project)
    if not (branch := Checkout(directory).branch()):
        hint = "Switch to the branch that work should land on, or run `tower init --base BRANCH`."
        raise TowerError(Code.REPO_INVALID, "HEAD is detached.", hint)
    if not refs.tip_of(project.git, branch):
        hint = "Make a first commit, or run `tower init --create`."
        raise TowerError(Code.REPO_INVALID, f"`{branch}` has no commit yet.", hint)
    return branch


def _require_branch(project: Project, branch: str) -> str:
    import pygit2

    _require_recent_git(project)
    ref = refs.branch_ref(branch)
    if not pygit2.reference_is_valid_name(ref) or not (tip := refs.resolve(project.git, ref)):
        hint = f"Make it with `git branch {branch}`."
        raise TowerError(Code.REPO_INVALID, f"There is no branch `{branch}`.", hint)
    # Moving it would move the other, under a checkout that does not seem to be on the base.
    if other := project.git.attempt("symbolic-ref", "--quiet", "--short", ref).text:
        raise TowerError(Code.REPO_INVALID, f"`{branch}` is another name for `{other}`.", f"Use `{other}`.")
    return tip


def _starter_config(project: Project, tip: str) -> str:
    tracked = changes.tracked_files(project.git, tip)

    def read(path: str) -> str:
        return (refs.read_file(project.git, tip, path) or b"").decode("utf-8-sig", "replace")

    chosen_by_user = "spawn.worker" in layers.origins([project.layout.user_config])
    worker = "" if chosen_by_user else next(iter(presets.installed_presets(os.environ)), "")
    secrets = [path.name for path in sorted(project.home.glob(".env*")) if path.name not in tracked]
    return starter.starter_config(
        detect.toolchains(tracked, read), detect.lockfiles(tracked), worker, secrets
    )


@operation("init", changes=False)
def init(session: Session, request: Init) -> SetUp:
    """Record the base and, unless there is one, write a commented config with what was found."""
    project, layout = session.project, session.project.layout
    if project.initialised and request.base:
        base(session, branch=request.base)
    branch = session.store.base if project.initialised else request.base
    branch = branch or suggested_base(project, Path(request.directory))
    tip = (
        _require_branch(project, branch)
        if request.base
        else project.require_base(refs.tip_of(project.git, branch))
    )
    config = None if layout.config.exists() else _starter_config(project, tip)
    layout.root.mkdir(mode=0o700, exist_ok=True)  # transcripts may hold secrets
    with Lock.take(layout.lock("init")):
        if config and not layout.config.exists():
            files.replace(layout.config, config)
        if not project.initialised:
            home = Git(request.directory).attempt("rev-parse", "--show-toplevel").text
            database.create(layout.database, {"base": branch, "home": home})
            with session.write() as log:
                session.store.recover_events()  # of a database that was lost
                log("initialised", base=branch)
    settings = project.settings()
    return SetUp(
        base=branch,
        state_dir=str(layout.root),
        config=str(layout.config),
        checks=tuple(check.command for check in settings.checks),
        setup=settings.worktrees.setup,
        worker=settings.spawn.worker,
    )


@operation("base")
def base(session: Session, request: Base) -> SetUp:
    """Change the branch that missions land on."""
    store, layout = session.store, session.project.layout
    _require_branch(session.project, request.branch)
    with session.write() as log:
        if store.intents.get(ONLY):
            raise TowerError(Code.WORKSPACE_BUSY, "A mission is landing at this moment.")
        if owner := next(
            (it for it in store.missions.live() if it.fork and it.branch == request.branch), None
        ):
            raise TowerError(Code.INVALID_ARGUMENT, f"`{request.branch}` is the branch of {owner.id}.")
        store.set_value("base", request.branch)
        log("base-set", base=request.branch)
    return SetUp(base=request.branch, state_dir=str(layout.root), config=str(layout.config))
