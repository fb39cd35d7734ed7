"""Gives a mission its branch and worktree, or gives them back."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from towercore.git import refs
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Mission, Status
from towercore.operations.session import Session
from towercore.process import environment
from towercore.process.locks import Lock
from towercore.workspace import desk, ports, rescue, worktrees
from towercore.workspace.furnishing import furnish
from towercore.workspace.project import Project
from towercore.workspace.shell import Shell


def hold(session: Session, mission_id: str) -> Lock:
    """Held by whatever changes a mission's branch or worktree."""
    return Lock.take(session.project.layout.lock(f"mission-{mission_id}"))


def free_branch(project: Project, wanted: str) -> str:
    """A branch that somebody else made is left alone, even one whose name would block ours as a folder."""
    if refs.tip_of(project.git, "tower"):
        wanted = wanted.replace("/", "-")
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if not refs.names(project.git, refs.branch_ref(name)))


def _claim(session: Session, mission: Mission, start_from: str | None) -> Mission:
    """Recorded before anything is made, so that after a crash what is there is known to be ours."""
    project, store = session.project, session.store
    branch, fork, tip = mission.branch, mission.fork, mission.tip
    if not fork:
        fork = tip = project.base_tip()
        if start := start_from or mission.start_from:
            tip = refs.commit_of(project.git, start)
            if not tip or not (fork := refs.merge_base(project.git, fork, tip) if branch else tip):
                raise mission.refusal(
                    Code.INVALID_ARGUMENT, f"`{start}` is not a commit related to the base."
                )
        branch = branch and free_branch(project, branch)
    path = mission.worktree or str(worktrees.free_path(project, mission.id))
    with session.changing(mission.id) as (mission, _):
        port = mission.port or ports.for_mission(project, {other.port for other in store.missions.live()})
        return store.missions.put(mission.but(branch=branch, fork=fork, tip=tip, worktree=path, port=port))


def _ensure_branch(project: Project, mission: Mission, lock: Lock) -> str:
    if not mission.branch:
        return mission.fork or ""
    if tip := refs.tip_of(project.git, mission.branch):
        return tip
    git, ref, guard = project.git, refs.branch_ref(mission.branch), project.guard(lock, finish=True)
    known = [mission.tip, mission.fork, project.base_tip()]
    tip = next(commit for commit in known if commit and refs.commit_of(git, commit))
    refs.move(git, ref, tip, None, "start", guard)
    # A worktree's own log knows of commits that Tower never saw. Git reads it only once the branch is back.
    checkout = worktrees.ours(project, mission.worktree or "")
    if checkout and (last := next((it.commit for it in refs.moves(checkout.git, "HEAD")), tip)) != tip:
        refs.move(git, ref, last, tip, "restore", guard)
        return last
    return tip


def _make(session: Session, mission: Mission, tip: str, lock: Lock) -> None:
    project, path = session.project, Path(mission.worktree or "")
    others = (
        [it.path for it in project.checkouts_of(mission.branch) if it.path != path] if mission.branch else []
    )
    if others:
        hint = "Switch that checkout to another branch."
        raise mission.refusal(Code.WORKTREE_INVALID, f"{mission.branch} is checked out in {others[0]}.", hint)
    session.progress(f"Setting up the worktree of {mission.id}")
    if ref := rescue.save_unfinished(project, mission):
        with session.write() as record:
            record("work-saved", mission.id, ref=ref)
    checkout = worktrees.add(project, path, tip, mission.branch, [lock])
    env = environment.isolated() | project.mark(f"@setup-{mission.id}") | {"TOWER_PORT": str(mission.port)}
    log = project.layout.logs / f"setup-{mission.id}.log"
    furnish(Shell(path, env, [lock]), project.settings().worktrees, log, project.home)
    desk.declare_ready(checkout)


@contextmanager
def opened(
    session: Session, mission_id: str, start_from: str | None = None
) -> Iterator[tuple[Mission, Lock]]:
    """The mission with a usable worktree. If its first start is refused, all that was made for it goes."""
    project = session.project
    with hold(session, mission_id) as lock:
        before = session.store.mission(mission_id).require_open()
        if start_from and before.phase is not Status.PLANNED:
            raise before.refusal(
                Code.INVALID_TRANSITION, f"{mission_id} has started, so `--from` comes too late."
            )
        existing = desk.require_usable(project, before)
        mission = before if existing else _claim(session, before, start_from)
        try:
            tip = _ensure_branch(project, mission, lock)
            if not existing:
                _make(session, mission, tip, lock)
            yield mission, lock
        except TowerError:
            if before.phase is Status.PLANNED and not existing:
                _undo(session, mission, before)
            raise


def _undo(session: Session, mission: Mission, before: Mission) -> None:
    worktrees.remove(session.project, Path(mission.worktree or ""))
    if mission.branch:
        session.project.git.attempt("update-ref", "-d", refs.branch_ref(mission.branch), mission.tip or "")
    with session.write():
        session.store.missions.update(
            mission.id, branch=before.branch, fork=None, tip=None, worktree=None, port=None
        )
