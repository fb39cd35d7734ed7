"""What the end of a turn means for the agent, its mission and the operator."""

import time
from dataclasses import dataclass

from towercore.agents.turn import Outcome
from towercore.git import refs
from towercore.model.agent import Agent, AgentState, Role
from towercore.model.mission import Mission, Status
from towercore.model.text import without_colour
from towercore.operations import stopping
from towercore.operations.follow_up import has_turn_due
from towercore.operations.mail import notify
from towercore.operations.session import Session

_DELIVERIES = ("mission-completed", "reviewed", "plan-proposed")
_FAILED = "Failed: "
_FIRST_BACK_OFF_SECONDS = 30
_LONGEST_BACK_OFF_SECONDS = 900


@dataclass(frozen=True)
class Outset:
    """How things stood when the turn began."""

    seq: int
    tip: str | None


def outset(session: Session) -> Outset:
    actor = session.actor
    branch = session.store.mission(actor.mission_id).branch if actor.mission_id else None
    tip = refs.tip_of(session.project.git, branch) if branch and actor.role is Role.WORKER else None
    return Outset(session.store.events.last(), tip)


def debrief(session: Session, before: Outset, outcome: Outcome) -> Agent:
    """Leaves the agent at rest, or `starting` if mail calls for another turn."""
    store, tip = session.store, outset(session).tip
    with session.write() as log:
        agent = store.agents.require(session.actor.name)
        mission = store.mission(agent.mission_id) if agent.mission_id else None
        if mission and mission.phase is Status.COMPLETED and tip not in (None, before.tip, mission.tip):
            mission = store.missions.put(mission.reopened().but(tip=tip))
            log("mission-reopened", mission.id, tip=tip)

        if agent.stop == "interrupt":
            agent = stopping.put_to_rest(session, agent, AgentState.INTERRUPTED)
        elif outcome.failure and not agent.stop:
            agent = _fail(session, agent, outcome)
        else:
            if not agent.stop:
                _pass_on(session, agent, mission, before, without_colour(outcome.last_words))
            agent = stopping.put_to_rest(session, agent.but(crashes=0), AgentState.IDLE)
        log("turn-ended", agent.mission_id, state=agent.state)
        if agent.state is AgentState.IDLE and has_turn_due(session.project, agent):
            agent = store.agents.put(agent.but(state=AgentState.STARTING))
    return agent


def outdate_failures(session: Session) -> None:
    """The agent is at work, so the operator need not hear that it, or the one it replaced, had failed."""
    actor = session.actor
    session.store.mark_read(
        lambda it: (
            (it.kind, it.mission_id) == ("notice", actor.mission_id)
            and it.sender.startswith(actor.role)
            and it.body.startswith(_FAILED)
        )
    )


def _fail(session: Session, agent: Agent, outcome: Outcome) -> Agent:
    reason = without_colour(outcome.failure or "")
    notify(session, f"{_FAILED}{reason}", agent.mission_id)
    back_off = min(_FIRST_BACK_OFF_SECONDS * 2**agent.crashes, _LONGEST_BACK_OFF_SECONDS)
    agent = agent.but(
        crashes=agent.crashes + 1, retry_at=time.time() + back_off if outcome.rate_limited else None
    )
    return stopping.put_to_rest(session, agent, AgentState.FAILED, reason)


def _pass_on(
    session: Session, agent: Agent, mission: Mission | None, before: Outset, last_words: str
) -> None:
    """Unless the turn delivered the job, its last words are a question or a reply."""
    events = session.store.events.read(agent.mission_id, after=before.seq)
    delivered = any(event["actor"] == agent.name and event["type"] in _DELIVERIES for event in events)
    if agent.role is Role.WORKER and mission and mission.phase is Status.ACTIVE:
        if last_words or not mission.blockers:
            notify(session, last_words or "It stopped without completing.", mission.id, kind="question")
    elif not delivered and not (mission and mission.closed):
        if agent.role is not Role.WORKER:
            notify(session, last_words or "It stopped without a word.", agent.mission_id, kind="question")
        elif last_words:
            notify(session, last_words, agent.mission_id, kind="message")
