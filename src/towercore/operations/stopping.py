"""Ending an agent's turn, and taking back one that was lost."""

from collections.abc import Sequence

from towercore.git import refs
from towercore.model.agent import Agent, AgentState, Role
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Status
from towercore.operations.follow_up import queued_for
from towercore.operations.operation import Request, operation
from towercore.operations.roster import AboutAgent, Agents, find, listed
from towercore.operations.session import Session
from towercore.process import doorbell, environment
from towercore.process.locks import Lock, wait_until

_STOP_SECONDS = 40


def stop_turns(session: Session, agents: Sequence[Agent]) -> None:
    """Returns once their processes are gone."""
    project, store = session.project, session.store
    with session.write() as log:
        for agent in (store.agents.get(it.name) for it in agents):
            if not agent or agent.state is AgentState.RETIRED:
                continue
            for message in queued_for(project, agent):  # or this mail would start it again at once
                store.messages.put(message.but(wakes=False))
            if agent.running:
                store.agents.put(agent.but(stop="interrupt"))
                log("interrupt-requested", agent.mission_id, agent=agent.name)
            elif agent.retry_at:  # or the end of its back-off would
                store.agents.put(agent.but(state=AgentState.INTERRUPTED, retry_at=None))
                log("interrupt-requested", agent.mission_id, agent=agent.name)
    for agent in agents:
        doorbell.ring(project.layout.doorbell(agent.name))

    def stopped(name: str) -> bool:
        agent = store.agents.get(name)
        return not agent or agent.stop is None or not project.as_it_is(agent).running

    if not wait_until(lambda: all(stopped(agent.name) for agent in agents), _STOP_SECONDS):
        hint = "It stops as soon as it can; `tower roster` shows when."
        raise TowerError(Code.WORKSPACE_BUSY, f"{agents[0].name} has not stopped yet.", hint)
    for agent in agents:
        take_back(session, agent.name)


def take_back(session: Session, name: str) -> Agent | None:
    """If the agent is lost, ends what it left running and marks it interrupted."""
    from towercore.process.tree import end_processes

    project, store = session.project, session.store
    if not (agent := store.agents.get(name)) or not agent.running:
        return None
    if not (lock := Lock.attempt(project.layout.agent_lock(name))):
        return None
    with lock:
        end_processes(mark=environment.mark(name, project.layout.root))
        tip = workers_tip(session, agent)
        with session.write() as log:
            if not (agent := store.agents.get(name)) or not agent.running:
                return None
            reopen_if_moved(session, agent, tip)
            log("agent-adopted", agent.mission_id, agent=name)
            return put_to_rest(session, agent.but(crashes=agent.crashes + 1), AgentState.INTERRUPTED)


def workers_tip(session: Session, agent: Agent) -> str | None:
    mission = session.store.mission(agent.mission_id) if agent.mission_id else None
    if agent.role is not Role.WORKER or not mission or not mission.branch:
        return None
    return refs.tip_of(session.project.git, mission.branch)


def reopen_if_moved(session: Session, agent: Agent, tip: str | None) -> None:
    """At the end of a turn: a commit that its worker did not call complete must not land as if it were."""
    if not (tip and agent.outset_tip and agent.mission_id):
        return
    with session.write() as log:
        mission = session.store.mission(agent.mission_id)
        completed = mission.completion if mission.phase is Status.COMPLETED else None
        if completed and tip not in (agent.outset_tip, completed.tip):
            # It keeps its reminder, or one that always commits last would be reminded for ever.
            session.store.missions.put(mission.reopened().but(tip=tip, reminded=mission.reminded))
            log("mission-reopened", mission.id, tip=tip)


def put_to_rest(session: Session, agent: Agent, state: AgentState, reason: str = "") -> Agent:
    """Part of the caller's write."""
    settle_mail(session, agent)
    return session.store.agents.put(
        agent.but(state=state, reason=reason, stop=None, pid=None, supervisor_pid=None, outset_tip=None)
    )


def settle_mail(session: Session, agent: Agent) -> None:
    """At the end of a turn: what it was given is read, and what it asked is withdrawn."""
    for message in session.store.messages.live():
        if message.sender == agent.name and message.awaits_answer:
            session.store.messages.put(message.but(answer="withdrawn", state="read"))
        elif message.to in agent.mailboxes and message.state == "delivered":
            # Mail taken for a prompt that was never given goes back in the queue.
            session.store.messages.put(
                message.but(state="read") if agent.prompted else message.but(state="queued", wakes=False)
            )


@operation("interrupt")
def interrupt(session: Session, request: AboutAgent) -> Agents:
    """End an agent's turn and every process that it started. Its files are kept."""
    agents = [agent for agent in find(session, request.target) if agent.state is not AgentState.RETIRED]
    stop_turns(session, agents)
    names = {agent.name for agent in agents}
    return listed(session, [agent for agent in session.project.roster() if agent.name in names])


@operation("adopt")
def adopt(session: Session, request: Request) -> Agents:
    """End what lost agents left running, and mark them interrupted. A message then wakes them."""
    lost = [agent for agent in session.project.roster() if agent.state is AgentState.LOST]
    return listed(session, [agent for it in lost if (agent := take_back(session, it.name))])
