"""Carries out one step. Each records itself in the same write as its effect."""

from collections.abc import Callable

from towercore.autopilot.decide import Action, Step
from towercore.gate.checks.tester import Tester
from towercore.gate.queue import Queue
from towercore.model.agent import Agent, AgentState, Mode, Role
from towercore.model.errors import Code
from towercore.model.mission import Status
from towercore.model.text import counted
from towercore.operations import stopping
from towercore.operations.follow_up import has_turn_due, queued_for, start_what_is_due
from towercore.operations.landing import merge
from towercore.operations.mail import post
from towercore.operations.missions import pause
from towercore.operations.rebasing import rebase
from towercore.operations.rework import rework
from towercore.operations.session import Session
from towercore.operations.spawning import spawn

_REMINDER = (
    "Your turn ended with the mission not completed. If the work is done, complete it. "
    "If not, go on. If you need the operator, add a blocker that says what for."
)
_GO_ON = "Your last turn was cut short, through no fault of yours. Look at where things stand, and go on."
_ONLY_A_MERGE_SHOWS = (Code.MERGE_HOOK_FAILED, Code.GIT_FAILED, Code.SETUP_FAILED, Code.CLUSTER_UNAVAILABLE)


def act(session: Session, step: Step, mode: Callable[[], Mode]) -> None:
    match step.action:
        case Action.START:
            spawn(session, mission=step.subject)
        case Action.REVIEW:
            spawn(session, mission=step.subject, role="reviewer")
        case Action.REWORK:
            rework(session, mission=step.subject)
        case Action.REBASE:
            rebase(session, mission=step.subject)
        case Action.PAUSE:
            rounds = counted(session.store.mission(step.subject).rounds, "round")
            pause(session, step.subject, f"it still cannot land after {rounds} of rework.")
        case Action.REMIND:
            with session.changing(step.subject):
                session.store.missions.update(step.subject, reminded=True)
                post(session, step.subject, _REMINDER, step.subject)
        case Action.ADOPT | Action.RETRY:
            _revive(session, step.subject)
        case Action.TEST | Action.LAND:
            Queue(Tester(session.project, session.actor.name, background=True), step.missions).rehearse()
            if step.action is Action.LAND and mode() is Mode.AUTO:  # the operator may have taken over since
                _land(session, step)
    start_what_is_due(session.project)


def _revive(session: Session, name: str) -> None:
    store = session.store
    adopted = stopping.take_back(session, name)  # first, because that may reopen its mission
    with session.write():
        agent = store.agents.update(name, retry_at=None)
        if agent.running:
            return
        if _has_work_left(session, agent):
            if not has_turn_due(session.project, agent):
                post(session, name, _GO_ON, agent.mission_id)
        elif adopted:  # left as interrupted, it would be sent no rework
            store.agents.update(name, state=AgentState.IDLE)


def _has_work_left(session: Session, agent: Agent) -> bool:
    if not agent.mission_id or queued_for(session.project, agent):
        return True
    phase = session.store.mission(agent.mission_id).phase
    if agent.role is Role.WORKER:
        return phase is Status.ACTIVE
    reviewed = any(it.reviewer == agent.name for it in session.store.reviews.about(agent.mission_id))
    return phase is Status.COMPLETED and not reviewed


def _land(session: Session, step: Step) -> None:
    for result in merge(session, missions=step.missions).results:
        if result.merged:
            session.progress(f"{result.mission_id} has landed")
        for blocker in result.blockers:
            # A busy agent comes to rest with no new tip, and the same landing must then be tried again.
            if blocker.code in (*_ONLY_A_MERGE_SHOWS, Code.WORKER_BUSY):
                raise blocker.as_error()
