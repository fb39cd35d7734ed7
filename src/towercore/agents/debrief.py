"""What the end of a turn means for the agent, its mission and the operator."""

import time

from towercore.agents.turn import Outcome
from towercore.model.agent import Agent, AgentState, Role
from towercore.model.mission import Status
from towercore.model.text import without_colour
from towercore.operations import stopping
from towercore.operations.follow_up import has_turn_due
from towercore.operations.mail import notify
from towercore.operations.session import Session

_DELIVERIES = ("mission-completed", "reviewed", "plan-proposed")
_FAILED = "Failed: "
_FIRST_BACK_OFF_SECONDS = 30
_LONGEST_BACK_OFF_SECONDS = 900


def debrief(session: Session, outset: int, outcome: Outcome) -> Agent:
    """Leaves the agent at rest, or `starting` if mail calls for another turn.

    `outset` is the last event before the turn.
    """
    store, name = session.store, session.actor.name
    tip = stopping.workers_tip(session, store.agents.require(name))
    with session.write() as log:
        agent = store.agents.require(name)
        stopping.reopen_if_moved(session, agent, tip)
        if agent.stop == "interrupt":
            agent = stopping.put_to_rest(session, agent, AgentState.INTERRUPTED)
        elif outcome.failure and not agent.stop:
            agent = _fail(session, agent, outcome)
        else:
            if not agent.stop:
                _pass_on(session, agent, outset, without_colour(outcome.last_words))
            agent = stopping.put_to_rest(session, agent.but(crashes=0), AgentState.IDLE)
        log("turn-ended", agent.mission_id, state=agent.state)
        if agent.state is AgentState.IDLE and has_turn_due(session.project, agent):
            agent = store.agents.put(agent.but(state=AgentState.STARTING))
    return agent


def outdate_failures(session: Session) -> None:
    """The agent is at work, so the operator need not hear that it, or the one it replaced, had failed."""
    session.store.outdate(session.actor.mission_id, "notice", by=session.actor.role, starting=_FAILED)


def _fail(session: Session, agent: Agent, outcome: Outcome) -> Agent:
    reason = without_colour(outcome.failure or "")
    notify(session, f"{_FAILED}{reason}", agent.mission_id)
    back_off = min(_FIRST_BACK_OFF_SECONDS * 2**agent.crashes, _LONGEST_BACK_OFF_SECONDS)
    agent = agent.but(
        crashes=agent.crashes + 1, retry_at=time.time() + back_off if outcome.rate_limited else None
    )
    if outcome.rate_limited and not agent.session_id:  # no conversation holds its mail, so that comes again
        agent = agent.but(prompted=False)
    return stopping.put_to_rest(session, agent, AgentState.FAILED, reason)


def _pass_on(session: Session, agent: Agent, outset: int, last_words: str) -> None:
    """Unless the turn delivered the job, its last words are a question or a reply."""
    mission = session.store.mission(agent.mission_id) if agent.mission_id else None
    events = session.store.events.read(agent.mission_id, after=outset)
    delivered = any(event["actor"] == agent.name and event["type"] in _DELIVERIES for event in events)
    if agent.role is Role.WORKER and mission and mission.phase is Status.ACTIVE:
        if last_words or not mission.blockers:
            notify(session, last_words or "It stopped without completing.", mission.id, kind="question")
    elif not delivered and not (mission and mission.closed):
        if agent.role is not Role.WORKER:
            notify(session, last_words or "It stopped without a word.", agent.mission_id, kind="question")
        elif last_words:
            notify(session, last_words, agent.mission_id, kind="message")
    elif agent.role is Role.WORKER and mission and mission.unmoved_by_rework and last_words:
        notify(session, last_words, mission.id, kind="question")
