"""What to do next. A pure function of the board, so that a restart decides the same and repeats nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from towercore.gate.facts import Facts
from towercore.model.agent import Agent, AgentState, Mode, Role
from towercore.model.errors import Code
from towercore.model.mission import Status
from towercore.model.plan import in_landing_order
from towercore.operations.board import Board, Row
from towercore.operations.rework import faults, fingerprint

_MOST_CRASHES = 5
_OBJECTIONS = {Code.NOT_CLEAN, Code.REVIEW_NOT_APPROVED}
QUEUE = "the queue"


class Action(StrEnum):
    ADOPT = "adopt"
    RETRY = "retry"
    REMIND = "remind"
    PAUSE = "pause"
    REWORK = "rework"
    REBASE = "rebase"
    REVIEW = "review"
    START = "start"
    TEST = "test"
    LAND = "land"


_TAKES_A_WORKER = (Action.START, Action.REWORK, Action.REMIND)


@dataclass(frozen=True)
class Step:
    action: Action
    subject: str
    """An agent, a mission or the queue. Each has one step at a time."""
    occasion: str = ""
    """Tells this step from the same one on another day."""
    missions: tuple[str, ...] = ()


def decide(
    board: Board,
    mode: Mode,
    now: float,
    busy: Collection[str],
    underway: Sequence[Step],
    done: Collection[Step],
) -> list[Step]:
    """`busy` names the agents that run, are about to, or still test what they completed."""
    if mode is Mode.MANUAL or not board.settings:
        return []
    taken = {step.subject for step in underway} | {id_ for job in board.jobs for id_ in job.missions}
    occupied = {agent.mission_id for agent in board.agents if agent.name in busy}
    idle = [row for row in board.rows if row.facts and row.mission.id not in occupied | taken]
    resting = [agent for agent in board.agents if agent.name not in busy]
    cut_short = {agent.mission_id for agent in board.agents if agent.retry_at}
    wanted = [
        *(step for agent in resting for step in _revival(agent, board, now)),
        *(step for row in idle for step in _next_for(row, board)),
        *_for_the_queue(ready([row for row in idle if row.mission.id not in cut_short]), mode),
    ]
    wanted.sort(key=lambda step: step.action is Action.START)  # work in hand has first claim on a slot

    limit, backing_off = board.settings.spawn.max_live_workers, back_off_ends(board, now) is not None
    room = {role: limit - sum(it.running and it.role is role for it in board.agents) for role in Role}
    steps = []
    for step in (*underway, *(it for it in wanted if it.subject not in taken and it not in done)):
        if step.action in (*_TAKES_A_WORKER, Action.REVIEW):
            role = Role.REVIEWER if step.action is Action.REVIEW else Role.WORKER
            room[role] -= 1
            if backing_off or room[role] < 0:
                continue
        if step not in underway:
            steps.append(step)
    return steps


def back_off_ends(board: Board, now: float) -> float | None:
    limited = (it for it in board.agents if it.state is AgentState.FAILED and it.crashes < _MOST_CRASHES)
    return min((it.retry_at for it in limited if it.retry_at and it.retry_at > now), default=None)


def ready(rows: Sequence[Row]) -> list[Facts]:
    """The completed builds that the gate would admit, if those ahead of them landed too."""
    unblocked = {
        row.mission.id: row.facts for row in rows if row.facts and row.ruling.codes <= {Code.DEPS_UNMERGED}
    }
    queue: dict[str, Facts] = {}
    for mission in in_landing_order([facts.mission for facts in unblocked.values()]):
        if all(dep.id in queue for dep in unblocked[mission.id].waits_for):
            queue[mission.id] = unblocked[mission.id]
    return list(queue.values())


def _revival(agent: Agent, board: Board, now: float) -> Iterator[Step]:
    row = board.row(agent.mission_id)
    if agent.crashes >= _MOST_CRASHES or (row and row.mission.paused):
        return
    if agent.state is AgentState.LOST:
        yield Step(Action.ADOPT, agent.name, f"{agent.supervisor_pid} {agent.crashes}")
    elif agent.state is AgentState.FAILED and agent.retry_at and agent.retry_at <= now:
        yield Step(Action.RETRY, agent.name, str(agent.retry_at))


def _next_for(row: Row, board: Board) -> Iterator[Step]:
    assert row.facts
    mission, worker = row.mission, row.facts.worker
    if mission.status is Status.PLANNED and not row.facts.waits_for:
        yield Step(Action.START, mission.id)
    elif mission.status is Status.ACTIVE and not worker and not mission.by_hand and not mission.completion:
        yield Step(Action.START, mission.id)  # a spawn was cut short
    elif mission.status is Status.ACTIVE and _can_be_woken(worker) and not mission.reminded:
        yield Step(Action.REMIND, mission.id, f"{worker and worker.name} {mission.rounds} {row.facts.tip}")
    elif mission.status is Status.COMPLETED and Code.REVIEW_HOLD not in row.ruling.codes:
        yield from _after_completion(row.facts, row.ruling.codes, board)


def _can_be_woken(worker: Agent | None) -> bool:
    """One that the operator interrupted stays so."""
    return worker is not None and worker.state in (AgentState.IDLE, AgentState.FAILED) and not worker.retry_at


def _after_completion(facts: Facts, codes: set[Code], board: Board) -> Iterator[Step]:
    mission, review = facts.mission, facts.review
    reviewed = review is not None and review.covers(facts.tip)
    # An objection to an older tip has been answered, and it is for a reviewer to say how well.
    if {fault.code for fault in faults(facts)} - (set() if reviewed else _OBJECTIONS):
        if _can_be_woken(facts.worker) and mission.sent_back_for != fingerprint(facts):
            exhausted = mission.rounds >= facts.settings.review.max_rounds
            yield Step(Action.PAUSE if exhausted else Action.REWORK, mission.id, fingerprint(facts))
    elif Code.STALE_BASE in codes:
        yield Step(Action.REBASE, mission.id, f"{facts.tip} {facts.base_tip}")
    elif facts.tip and not reviewed and not facts.already_in_base:
        objection = review if review and review.verdict != "merge" else None
        asked = any(it.mission_id == mission.id and it.commit == facts.tip for it in board.agents)
        # No agent can lift the operator's objection.
        useful = not objection.by_operator if objection else facts.review_required
        if useful and not asked:
            yield Step(Action.REVIEW, mission.id, facts.tip)


def _for_the_queue(queue: Sequence[Facts], mode: Mode) -> Iterator[Step]:
    if mode is Mode.AUTO:
        landing: list[Facts] = []
        for facts in queue:
            ahead = {it.mission.id for it in landing}
            if facts.evidenced and all(dep.id in ahead for dep in facts.waits_for):
                landing.append(facts)
        queue = landing
    elif not any(facts.needed_checks for facts in queue):
        return
    if queue:
        occasion = " ".join([queue[0].base_tip, queue[0].suite.definition, *(it.tip or "" for it in queue)])
        action = Action.LAND if mode is Mode.AUTO else Action.TEST
        yield Step(action, QUEUE, occasion, tuple(facts.mission.id for facts in queue))
