"""Reads Git and the store into facts. It changes nothing, and runs no check or hook."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from towercore.gate import landed
from towercore.gate.checks import receipts
from towercore.gate.checks.suite import Suite
from towercore.gate.collisions import Lookout
from towercore.gate.facts import Facts
from towercore.gate.prospect import Prospect, foresee, touched
from towercore.git import changes, refs, repository
from towercore.git.checkout import Checkout
from towercore.model.mission import Mission, Status, Trial
from towercore.model.record import Blocker
from towercore.model.review import standing
from towercore.model.scope import Scope
from towercore.workspace import desk
from towercore.workspace.desk import Desk
from towercore.workspace.project import Project, worker_of

Collisions = dict[tuple[str, ...], tuple[str, ...]]


class Situation:
    """One look at the base and at some missions. Take a new one to see what has changed since."""

    def __init__(self, project: Project, missions: Sequence[Mission], seen: Collisions | None = None) -> None:
        """`seen` lets a watcher reuse its last look at the operator's files."""
        self.project = project
        self._seen = {} if seen is None else seen
        self._completed = sum(mission.phase is Status.COMPLETED for mission in missions)
        self.settings = project.settings()
        self.base = project.store.base
        self.roster = project.roster()
        claimed = [mission for mission in missions if mission.branch and mission.fork]
        branches = [self.base, *(mission.branch or "" for mission in claimed)]
        base_tip, *tips = refs.resolve_all(project.git, [refs.branch_ref(name) for name in branches])
        self.base_tip = project.require_base(base_tip)
        self.tips: Mapping[str, str | None] = dict(
            zip((mission.id for mission in claimed), tips, strict=True)
        )

    @classmethod
    def around(cls, project: Project, mission: Mission) -> Facts:
        situation = cls(project, [mission])
        return situation.facts(mission, desk.inspect(project, mission))

    @cached_property
    def suite(self) -> Suite:
        return Suite.of(self.settings, self.project.git, self.base_tip)

    @cached_property
    def base_checkouts(self) -> list[Checkout]:
        return self.project.checkouts_of(self.base)

    @property
    def attributes_from(self) -> Path:
        """Where merges are foreseen, so that an older Git too reads the base's own attributes."""
        return self.base_checkouts[0].path if self.base_checkouts else self.project.home

    @cached_property
    def base_busy(self) -> str | None:
        detached = repository.detached_work_on(self.project.common_dir, self.base)
        return detached or next(filter(None, (it.in_progress() for it in self.base_checkouts)), None)

    def prospect(self, mission: Mission, onto: str | None = None) -> Prospect | None:
        tip = self.tips.get(mission.id)
        if not tip or not mission.fork:
            return None
        return foresee(self.attributes_from, onto or self.base_tip, tip, mission.fork)

    def facts(
        self,
        mission: Mission,
        its_desk: Desk | None,
        *,
        onto: str | None = None,
        ahead: Collection[str] = (),
        expected_tip: str | None = None,
    ) -> Facts:
        """`onto` is the top of a stack that holds the missions `ahead`; by default, the base."""
        store = self.project.store
        deps = [store.mission(dep) for dep in mission.deps if dep not in ahead]
        tip = self.tips.get(mission.id)
        prospect = None if mission.closed else self.prospect(mission, onto)
        paths, tree = (prospect.paths, prospect.merged.tree) if prospect else ((), "")
        scope = self.project.scope(mission.scope)
        needed = self.suite.needed_for(paths) if paths else frozenset()
        trial = mission.trial
        condemned = trial and self._stands(trial, tip)
        completed = mission.phase is Status.COMPLETED
        return Facts(
            mission=mission.but(tip=tip or mission.tip),
            settings=self.settings,
            suite=self.suite,
            base=self.base,
            base_tip=self.base_tip,
            worker=worker_of(mission.id, self.roster),
            desk=its_desk,
            review=standing(store.reviews.about(mission.id)),
            waits_for=tuple(dep for dep in deps if not dep.delivered or self.dropped(dep)),
            tip=tip,
            expected_tip=expected_tip,
            prospect=prospect,
            already_in_base=prospect is not None and self._work_is_there(mission, prospect),
            stale=self.settings.gates.require_fresh_base and self._is_behind(tip),
            strays=scope.strays(paths),
            past_strays=scope.strays(self._undone(prospect)) if prospect and completed else (),
            base_busy=self.base_busy,
            base_collisions=self._collisions(prospect) if prospect and completed else (),
            needed_checks=needed,
            receipt=receipts.vouching(store, tree, self.suite.definition, needed) if needed else None,
            failure=store.receipts.get(trial.receipt_id) if trial and condemned else None,
            dropped=self.dropped(mission),
            stale_surveys=tuple(dep.id for dep in deps if self._is_stale(dep)),
        )

    def dropped(self, mission: Mission) -> Blocker | None:
        return landed.dropped(self.project.git, mission, self.base_tip)

    def _stands(self, trial: Trial, tip: str | None) -> bool:
        """A failure in the company of a mission that will never land says nothing of this one."""
        company = map(self.project.store.mission, trial.combined_with)
        current = trial.condemns(tip, self.base_tip, self.suite.definition)
        return current and all(it.phase is not Status.ABANDONED for it in company)

    def _work_is_there(self, mission: Mission, prospect: Prospect) -> bool:
        if prospect.paths or prospect.merged.conflicts:
            return False
        if prospect.ahead:
            return prospect.has_own_change
        tip = self.tips[mission.id] or ""
        if mission.completion and self._holds(tip, mission.completion.tip, mission.fork or ""):
            return True
        branch = refs.branch_ref(mission.branch or "")
        return tip != mission.fork and refs.Move(tip, own=True) in refs.moves(self.project.git, branch)

    def _holds(self, tip: str, work: str, fork: str) -> bool:
        """As it is, or as a rebase rewrote it."""
        if not refs.commit_of(self.project.git, work):
            return False
        again = foresee(self.attributes_from, tip, work, fork)
        return not again.paths and not again.merged.conflicts

    def _undone(self, prospect: Prospect) -> list[str]:
        """Paths that one commit changed and a later one put back."""
        if prospect.ahead < 2:
            return []
        return sorted(touched(self.project.common_dir, prospect.commits).difference(prospect.paths))

    def _is_behind(self, tip: str | None) -> bool:
        return tip is not None and not refs.contains(self.project.git, tip, self.base_tip)

    @cached_property
    def _lookouts(self) -> list[Lookout]:
        return [Lookout(it, many=self._completed > 1 and not self._seen) for it in self.base_checkouts]

    def _collisions(self, prospect: Prospect) -> tuple[str, ...]:
        paths, tree = prospect.paths, prospect.merged.tree
        if (key := (tree, *paths)) not in self._seen:
            self._seen[key] = tuple(path for it in self._lookouts for path in it.collisions(paths, tree))
        return self._seen[key]

    def _is_stale(self, survey: Mission) -> bool:
        if survey.kind != "survey" or not survey.completion or survey.completion.tip == self.base_tip:
            return False
        if not refs.commit_of(self.project.git, survey.completion.tip):
            return True
        read = Scope(survey.scope or ("**",))
        return any(
            path in read
            for path in changes.changed_paths(self.project.git, survey.completion.tip, self.base_tip)
        )
