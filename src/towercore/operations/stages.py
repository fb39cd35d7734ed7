"""One or two words for where a mission stands, and whether that is the operator's to change."""

from dataclasses import dataclass
from enum import StrEnum

from towercore.gate.facts import Facts
from towercore.gate.rules import Ruling
from towercore.model.agent import AgentState, Role
from towercore.model.errors import Code
from towercore.model.job import Job
from towercore.model.message import Message
from towercore.model.mission import Mission, Status
from towercore.model.receipt import Run
from towercore.operations.roster import Seen


class Tone(StrEnum):
    ATTENTION = "attention"
    READY = "ready"
    UNTESTED = "untested"
    BUSY = "busy"
    WAITING = "waiting"
    DONE = "done"


@dataclass(frozen=True)
class Stage:
    label: str
    tone: Tone


@dataclass(frozen=True)
class Surroundings:
    agents: tuple[Seen, ...]
    mail: tuple[Message, ...]
    runs: tuple[Run, ...]
    jobs: tuple[Job, ...]


NEEDS_YOU = Stage("needs you", Tone.ATTENTION)
_JOB_LABELS = {"merge": "landing", "spawn": "starting", "test": "testing", "rebase": "rebasing"}


def stage_of(mission: Mission, facts: Facts | None, ruling: Ruling, around: Surroundings) -> Stage:
    if mission.finished:
        return Stage(mission.phase, Tone.DONE)
    agents = [agent for agent in around.agents if agent.mission_id == mission.id]
    if stage := _in_motion(mission, agents, around):
        return stage
    if mission.blockers or mission.paused:
        return Stage(mission.status, Tone.ATTENTION)
    if mission.phase is Status.ACTIVE:
        return _at_rest(mission, agents, around)
    if not facts:
        return Stage(mission.status, Tone.WAITING)
    if any(dep.closed for dep in facts.waits_for):
        return NEEDS_YOU
    if facts.waits_for and (mission.phase is Status.PLANNED or ruling.codes == {Code.DEPS_UNMERGED}):
        return Stage(f"after {' '.join(dep.id for dep in facts.waits_for)}", Tone.WAITING)
    if mission.phase is Status.PLANNED:
        return Stage("planned", Tone.WAITING)
    if not ruling.blockers:
        untested = facts.untested and not facts.passed_in_queue
        return Stage("untested", Tone.UNTESTED) if untested else Stage("ready", Tone.READY)
    only_review = ruling.codes <= {Code.NO_REVIEW, Code.TIP_MOVED, Code.DEPS_UNMERGED}
    return Stage("to review", Tone.ATTENTION) if only_review else NEEDS_YOU


def _in_motion(mission: Mission, agents: list[Seen], around: Surroundings) -> Stage | None:
    for agent in agents:
        if agent.state is AgentState.WAITING:
            return NEEDS_YOU
        if agent.state is AgentState.LOST:
            return Stage("lost", Tone.ATTENTION)
        if agent.silent:
            return Stage("silent", Tone.ATTENTION)
    if running := next((agent for agent in agents if agent.running), None):
        return Stage("in review" if running.role is Role.REVIEWER else running.state, Tone.BUSY)
    for job in around.jobs:
        if mission.id in job.missions and job.operation in _JOB_LABELS:
            return Stage(_JOB_LABELS[job.operation], Tone.BUSY)
    return Stage("testing", Tone.BUSY) if any(mission.id in run.missions for run in around.runs) else None


def _at_rest(mission: Mission, agents: list[Seen], around: Surroundings) -> Stage:
    if not (worker := next((agent for agent in agents if agent.role is Role.WORKER), None)):
        return Stage("by hand", Tone.WAITING) if mission.by_hand else Stage("no worker", Tone.ATTENTION)
    if any(it.to in worker.mailboxes and it.state == "queued" and it.wakes for it in around.mail):
        return Stage("queued", Tone.WAITING)
    return NEEDS_YOU if worker.state is AgentState.IDLE else Stage(worker.state, Tone.ATTENTION)
