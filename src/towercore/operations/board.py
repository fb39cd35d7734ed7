"""Everything at a glance: the one reading that the control room, `tower status` and the autopilot share."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from towercore.config.settings import Settings
from towercore.gate import rules
from towercore.gate.checks import runs
from towercore.gate.facts import Facts
from towercore.gate.rules import Ruling
from towercore.gate.situation import Collisions, Situation
from towercore.git import changes, refs
from towercore.git.run import Git
from towercore.model.agent import Mode
from towercore.model.errors import TowerError
from towercore.model.job import Job
from towercore.model.message import TOWER, Message
from towercore.model.mission import Mission
from towercore.model.plan import Proposal
from towercore.model.receipt import Run
from towercore.operations import jobs, roster
from towercore.operations.roster import Seen
from towercore.operations.stages import Stage, Surroundings, stage_of
from towercore.store.store import ONLY
from towercore.workspace import desk
from towercore.workspace.desk import Desk
from towercore.workspace.project import Project

RECENT = 30
"""How many finished missions a board shows."""


@dataclass(frozen=True)
class Row:
    mission: Mission
    stage: Stage
    facts: Facts | None = None
    """None for a finished mission, and while the gate cannot be asked."""
    ruling: Ruling = Ruling(())  # noqa: RUF009 (it is frozen)
    added: int = 0
    removed: int = 0
    loose_strays: tuple[str, ...] = ()
    """Uncommitted files outside the scope."""


@dataclass(frozen=True)
class Board:
    name: str
    base: str
    mode: Mode
    rows: tuple[Row, ...]
    agents: tuple[Seen, ...]
    mail: tuple[Message, ...]
    """All that is pending, for anybody."""
    runs: tuple[Run, ...]
    jobs: tuple[Job, ...]
    proposal: Proposal | None
    finished_count: int = 0
    pulse: bytes = b""
    """Differs when the store does."""
    settings: Settings | None = None
    base_tip: str | None = None
    upstream: tuple[str, int, int] | None = None
    problem: TowerError | None = None
    """Why the gate cannot be asked: a broken config, a missing base."""

    @property
    def inbox(self) -> list[Message]:
        return [message for message in self.mail if message.to == TOWER]

    @property
    def cost_usd(self) -> float:
        return sum(row.mission.cost_usd for row in self.rows) + sum(
            it.cost_usd or 0 for it in self.agents if not it.mission_id
        )

    @property
    def stale_after(self) -> float:
        return self.settings.spawn.stale_after if self.settings else float("inf")

    def row(self, mission_id: str | None) -> Row | None:
        return next((row for row in self.rows if row.mission.id == mission_id), None)


@lru_cache(maxsize=512)
def _lines(directory: Path, old: str, new: str) -> tuple[int, int]:
    counts = changes.line_counts(Git(directory), old, new).values()
    return sum(added for added, _ in counts), sum(removed for _, removed in counts)


class BoardReader:
    """Looking into a worktree is the one costly step, so that is done only when there is a reason."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._desks: dict[str, tuple[object, Desk | None]] = {}
        self._collisions: Collisions = {}
        self._base_tip: str | None = None

    def read(self, look_into: Collection[str] = (), *, worktrees: bool = True) -> Board:
        """`look_into` names missions whose files may have changed. Without `worktrees`, none is read."""
        project, store = self._project, self._project.store
        pulse = store.pulse()
        with store.snapshot():
            missions, finished, mail = (
                store.missions.live(),
                store.missions.past(RECENT),
                store.messages.live(),
            )
            base, mode, proposal = store.base, store.mode, store.proposals.get(ONLY)
        situation, problem, judged = None, None, {}
        try:
            situation = Situation(project, missions, self._collisions)
            if look_into or situation.base_tip != self._base_tip:
                self._collisions.clear()
            self._base_tip = situation.base_tip
            judged = self._judge(situation, missions, look_into, worktrees)
        except TowerError as error:
            problem = error
        stale_after = situation.settings.spawn.stale_after if situation else float("inf")
        shown = {None, *(mission.id for mission in missions)}
        everyone = situation.roster if situation else project.roster()
        agents = tuple(
            roster.seen(project, it, stale_after) for it in everyone if it.running or it.mission_id in shown
        )
        working = tuple(job for it in store.jobs.live() if (job := jobs.as_it_is(project, it)).answer is None)
        around = Surroundings(agents, tuple(mail), tuple(runs.running(project)), working)
        rows = [
            self._row(mission, judged.get(mission.id), around) for mission in (*missions, *reversed(finished))
        ]
        return Board(
            project.name,
            base,
            mode,
            tuple(rows),
            agents,
            around.mail,
            around.runs,
            working,
            proposal,
            finished_count=store.missions.count_past() if len(finished) == RECENT else len(finished),
            pulse=pulse,
            settings=situation.settings if situation else None,
            base_tip=situation.base_tip if situation else None,
            upstream=refs.upstream_divergence(project.git, base) if situation else None,
            problem=problem,
        )

    def _judge(
        self, situation: Situation, missions: Sequence[Mission], look_into: Collection[str], worktrees: bool
    ) -> dict[str, Facts]:
        def signature(mission: Mission) -> object:
            states = [agent.state for agent in situation.roster if agent.mission_id == mission.id]
            return situation.tips.get(mission.id), mission.phase, mission.worktree, mission.completion, states

        def gather(mission: Mission) -> None:
            situation.prospect(mission)
            if worktrees:
                try:
                    place = desk.inspect(self._project, mission)
                except TowerError:  # it is being made or removed
                    place = None
                self._desks[mission.id] = signature(mission), place

        self._desks = {it.id: self._desks[it.id] for it in missions if it.id in self._desks}
        due = [
            it
            for it in missions
            if it.fork and (it.id in look_into or self._desks.get(it.id, (0,))[0] != signature(it))
        ]
        if due:
            _ = situation.base_checkouts
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(gather, due))
        return {it.id: situation.facts(it, self._desks.get(it.id, (0, None))[1]) for it in missions}

    def _row(self, mission: Mission, facts: Facts | None, around: Surroundings) -> Row:
        if not facts:
            return Row(mission, stage_of(mission, None, Ruling(()), around))
        ruling, prospect = rules.judge(facts), facts.prospect
        changed = prospect and prospect.since and prospect.ahead
        lines = (
            _lines(self._project.common_dir, prospect.since, facts.tip) if prospect and changed else (0, 0)
        )
        settled = facts.desk and not facts.desk.merging
        loose = self._project.scope(mission.scope).strays(facts.desk.paths) if facts.desk and settled else ()
        return Row(facts.mission, stage_of(mission, facts, ruling, around), facts, ruling, *lines, loose)
