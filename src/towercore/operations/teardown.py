"""Removes what finished missions no longer need, and nothing that holds somebody's work."""

from collections.abc import Sequence
from pathlib import Path

from towercore.git import refs, submodules
from towercore.git.checkout import Dirt
from towercore.model.agent import Agent, AgentState, Role
from towercore.model.mission import Mission
from towercore.model.record import Id, Many, Record
from towercore.model.text import encodable, listing
from towercore.operations import desks, stopping
from towercore.operations.hiring import clear_away
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.process.locks import Lock
from towercore.store.store import ONLY
from towercore.workspace import desk, rescue, worktrees
from towercore.workspace.desk import Desk


class Teardown(Request):
    missions: Many[Id] = ()
    exclude: Many[Id] = ()
    force: bool = False
    dry_run: bool = False

    def subjects(self) -> tuple[str, ...]:
        return self.missions


class Kept(Record):
    mission_id: str
    reason: str


class TornDown(Result):
    removed: Sequence[str]
    kept: Sequence[Kept]
    saved: dict[str, str]


def _unsaved(mission: Mission, place: Desk) -> tuple[list[Dirt], bool]:
    """Changed files, those that the index was told to overlook too, and whether anything would be lost."""
    hidden = place.checkout.hidden_edits() if place.head else []
    strayed = mission.kind == "survey" and place.head != mission.fork
    return [*place.dirt, *hidden], place.dirty or bool(hidden) or strayed


def _nested_work(mission: Mission, place: Desk) -> list[str]:
    """Repositories inside the worktree that hold work which no commit of ours could save."""
    root = place.checkout.path
    nested = [
        item.path
        for item in place.dirt
        if (root / item.path / ".git").exists() and not (root / item.path).is_symlink()
    ]
    return [*dict.fromkeys((*nested, *submodules.with_own_commits(root, mission.fork)))]


def _reason_to_keep(mission: Mission, place: Desk | None, agents: Sequence[Agent], force: bool) -> str | None:
    if not mission.finished:
        return f"it is {mission.status}"
    if running := [agent.name for agent in agents if agent.running]:
        return f"{listing(running)} is running"
    if not place:
        return None
    if place.problem:
        return f"its worktree {place.problem}"
    if worktrees.lock_reason(place.checkout) is not None:
        return "its worktree is locked"
    if nested := _nested_work(mission, place):
        return f"the repository in {listing(nested)} holds work of its own"
    if not force and _unsaved(mission, place)[1]:
        return (
            f"it has unsaved work ({listing(place.paths, 3) or 'not in any branch'}); --force saves it first"
        )
    return None


def _retire(session: Session, agents: Sequence[Agent]) -> None:
    mailboxes = {box for agent in agents for box in agent.mailboxes}
    for agent in agents:
        stopping.take_back(session, agent.name)
        clear_away(session, agent)
        with session.write():
            session.store.agents.update(agent.name, state=AgentState.RETIRED)
            session.store.mark_read(lambda it: it.to in mailboxes)


def _remove(session: Session, mission: Mission, place: Desk | None, lock: Lock) -> None:
    project, git = session.project, session.project.git
    if mission.worktree:
        # Without a desk, as when the folder was deleted by hand, there is no telling.
        unpushed = not place or submodules.stored_work(place.checkout.git_dir)
        worktrees.remove(project, Path(mission.worktree), keep_submodules=unpushed)
    if (branch := mission.branch) and mission.fork and (tip := refs.tip_of(git, branch)):
        in_use = branch == session.store.base or project.checkouts_of(branch)
        if not in_use and refs.contains(git, project.base_tip(), tip):
            git("update-ref", "-d", refs.branch_ref(branch), tip, guard=project.guard(lock, finish=True))
    with session.write() as log:
        session.store.missions.update(mission.id, worktree=None, torn_down=True)
        session.store.drafts.delete(mission.id)
        log("torn-down", mission.id)


def _tidy(session: Session) -> None:
    """The planner goes once its proposal is settled, and the scratch worktrees once no mission is open."""
    project = session.project
    if not session.store.proposals.get(ONLY):
        _retire(session, [it for it in project.roster() if it.role is Role.PLANNER and not it.running])
    for path in () if session.store.missions.live() else project.worktree_root().glob("scratch-*"):
        slot = path.name.removeprefix("scratch-")
        if slot.isdigit() and (lock := Lock.attempt(project.layout.lock(f"scratch-{int(slot) - 1}"))):
            with lock:
                worktrees.remove(project, path)


@operation("teardown", slow=True)
def teardown(session: Session, request: Teardown) -> TornDown:
    """Remove the worktrees of finished missions, and their branches if the base holds them."""
    project, store = session.project, session.store
    excluded = {store.mission(id_).id for id_ in request.exclude}
    chosen = [*map(store.mission, dict.fromkeys(request.missions))] or store.missions.past()
    removed, kept, saved = [], [], {}
    for mission_id in (it.id for it in chosen if it.id not in excluded and (it.worktree or not it.torn_down)):
        with desks.hold(session, mission_id) as lock:
            mission = store.mission(mission_id)
            if mission.finished and not mission.fork:
                continue
            agents = [agent for agent in project.roster() if agent.mission_id == mission_id]
            place = desk.inspect(project, mission)
            if reason := _reason_to_keep(mission, place, agents, request.force):
                kept.append(Kept(mission_id=mission_id, reason=encodable(reason)))
                continue
            removed.append(mission_id)
            if request.dry_run:
                continue
            _retire(session, agents)
            if place and request.force and (unsaved := _unsaved(mission, place))[1]:
                saved[mission_id] = rescue.save_dirt(
                    project, mission_id, place.checkout, place.head, unsaved[0]
                )
            elif ref := rescue.save_unfinished(project, mission):
                saved[mission_id] = ref
            _remove(session, mission, place, lock)
    if not request.missions and not request.dry_run:
        _tidy(session)
    return TornDown(removed=removed, kept=kept, saved=saved)
