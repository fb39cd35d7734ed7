"""The queue: stack the missions that the gate admits, test the top once, and land them together."""

import sys
from collections.abc import Callable, Mapping, Sequence

from towercore.gate import reconciling, rules, touchdown
from towercore.gate.checks.tester import Tester
from towercore.gate.facts import Facts
from towercore.gate.merge_commit import MergeMaker, rehearsal_car
from towercore.gate.situation import Situation
from towercore.gate.trials import Trials, subject_of
from towercore.model.errors import Code, TowerError
from towercore.model.landing import Car, Intent, Landing
from towercore.model.mission import Mission, Status
from towercore.model.plan import in_landing_order
from towercore.model.receipt import Receipt
from towercore.model.record import Blocker
from towercore.model.text import listing
from towercore.process.locks import Lock
from towercore.workspace import desk
from towercore.workspace.desk import Desk

_TRIES = 3


class Queue:
    """One call's worth of landing. `veto` may refuse what the gate would admit, up to its last look."""

    def __init__(
        self,
        tester: Tester,
        mission_ids: Sequence[str],
        expected_tips: Mapping[str, str] = {},
        *,
        seconds: float | None = None,
        veto: Callable[[Facts], Sequence[Blocker]] = lambda _: (),
    ) -> None:
        self._tester, self._project, self._trials = tester, tester.project, Trials(tester)
        self._seconds, self._veto = seconds, veto
        self._maker = MergeMaker(self._project, seconds)
        self._order = [
            mission.id for mission in in_landing_order([*map(self._project.store.mission, mission_ids)])
        ]
        self._expected = dict(expected_tips)
        self._cars: dict[tuple[str, str], Car] = {}
        self._results: dict[str, Landing] = {}
        self._settled: set[str] = set()
        """Missions whose result is final. Any other refusal may be owed to one ahead, and is retried."""
        self._duplicated: set[str] = set()
        self._excused: set[str] = set()

    def rehearse(self) -> None:
        """Tests what `land` would land, so that landing it needs no run."""
        while True:
            situation, cars = self._stack(for_real=False)
            if not cars or self._test(situation, cars)[0]:
                return

    def land(self) -> list[Landing]:
        path = self._project.layout.lock("landing")
        if not (lock := Lock.attempt(path)):
            self._tester.progress("Waiting for another merge")
        with lock or Lock.take(path) as landing:
            touchdown.settle(self._project, self._tester.actor)
            try:
                self._land_all(landing)
            except TowerError as error:
                # What has landed must be reported, whatever stops the rest.
                if not any(result.merged for result in self._results.values()):
                    raise
                self._give_up(self._order, error)
        return [self._results[mission_id] for mission_id in self._order]

    def _land_all(self, landing: Lock) -> None:
        tries = 0
        while len(self._settled) < len(self._order):
            situation, cars = self._stack(for_real=True)
            if not cars:
                break
            try:
                passed, receipt = self._test(situation, cars)
                tries += passed and not self._touch_down(situation, cars, receipt, landing)
                if tries >= _TRIES:
                    detail = f"{situation.base} or the checks changed on each of {_TRIES} tries."
                    raise TowerError(Code.BASE_MOVED, detail)
            except TowerError as error:
                self._give_up([car.mission_id for car in cars], error)

    def _stack(self, *, for_real: bool) -> tuple[Situation, list[Car]]:
        missions = [self._project.store.mission(id_) for id_ in self._order if id_ not in self._settled]
        situation = Situation(self._project, missions)
        cars: list[Car] = []
        for mission, its_desk in zip(missions, desk.inspect_each(self._project, missions), strict=True):
            if mission.phase is Status.MERGED:
                if gone := situation.dropped(mission):
                    self._refuse(mission.id, [gone], final=True)
                else:
                    self._succeed(mission.id, mission.merged_commit, mission.reconciled)
                continue
            facts = self._facts(situation, mission, its_desk, cars)
            if facts.tip:
                self._expected.setdefault(mission.id, facts.tip)
            if blockers := self._objections(facts):
                self._refuse(mission.id, blockers)
            elif not facts.already_in_base:
                self._couple(cars, facts, for_real)
            elif cars:  # perhaps only thanks to those ahead, so it is looked at again after them
                if not situation.facts(mission, None).already_in_base:
                    self._duplicated.add(mission.id)
                detail = "Its work is in a mission ahead of it."
                self._refuse(
                    mission.id, [Blocker.of(Code.DEPS_UNMERGED, detail, hint="Land that one first.")]
                )
            elif for_real:
                commit = reconciling.reconcile(
                    self._project, self._tester.actor, facts, came_by_queue=mission.id in self._duplicated
                )
                self._succeed(mission.id, commit, reconciled=True)
        return situation, cars

    def _facts(
        self, situation: Situation, mission: Mission, its_desk: Desk | None, ahead: Sequence[Car]
    ) -> Facts:
        return situation.facts(
            mission,
            its_desk,
            onto=ahead[-1].commit if ahead else None,
            ahead=[car.mission_id for car in ahead],
            expected_tip=self._expected.get(mission.id),
        )

    def _objections(self, facts: Facts) -> Sequence[Blocker]:
        return rules.judge(facts).blockers or self._veto(facts)

    def _couple(self, cars: list[Car], facts: Facts, for_real: bool) -> None:
        mission_id, onto = facts.mission.id, cars[-1].commit if cars else facts.base_tip
        try:
            if (mission_id, onto) not in self._cars:
                self._tester.progress(f"Merging {mission_id}")
                car = self._maker.car(facts, onto) if for_real else rehearsal_car(self._project, facts, onto)
                self._cars[mission_id, onto] = car
            cars.append(self._cars[mission_id, onto])
        except TowerError as error:
            self._give_up([mission_id], error)

    def _test(self, situation: Situation, cars: Sequence[Car]) -> tuple[bool, Receipt | None]:
        if not situation.suite.checks:
            return True, None
        result = self._trials.hold(situation.suite, cars)
        if culprit := result.culprit:
            mission = self._project.store.mission(culprit.mission_id)
            facts = self._facts(
                situation, mission, desk.inspect(self._project, mission), cars[: cars.index(culprit)]
            )
            fallback = Blocker.of(Code.TESTS_FAILED, f"Receipt {result.receipt.id} failed.", mission.id)
            # One behind it may mend a failing base, so a mission that was not to blame gets another look.
            excused = bool(mission.trial and mission.trial.base_failed) and mission.id not in self._excused
            self._excused.add(mission.id)
            self._refuse(mission.id, rules.judge(facts).blockers or [fallback], final=not excused)
        return not culprit, result.receipt

    def _touch_down(
        self, tested: Situation, cars: Sequence[Car], receipt: Receipt | None, landing: Lock
    ) -> bool:
        """False if what was tested is no longer what would land."""
        project, store, actor = self._project, self._project.store, self._tester.actor
        self._tester.progress(f"Landing {listing(car.mission_id for car in cars)}")
        # From here on the missions cannot be changed, so what the gate sees next is final.
        with store.write(actor):
            store.intents.put(Intent(base=tested.base, cars=tuple(cars), receipt_id=receipt and receipt.id))
        try:
            missions = [store.mission(car.mission_id) for car in cars]
            now = Situation(project, missions)
            if (now.base, now.base_tip, now.suite) != (tested.base, tested.base_tip, tested.suite):
                return False
            for place, its_desk in enumerate(desk.inspect_each(project, missions)):
                if blockers := self._objections(self._facts(now, missions[place], its_desk, cars[:place])):
                    self._refuse(missions[place].id, blockers, final=True)
                    return True
            if receipt and not self._tester.known(now.suite, subject_of(now.suite, cars)):
                return False
            return touchdown.move_base(now, cars[-1].commit, landing, self._seconds)
        finally:
            # After a Ctrl-C, Git may still be moving the base. The intent then stays for the next command.
            if not isinstance(sys.exception(), KeyboardInterrupt):
                for car in touchdown.settle(project, actor):
                    self._succeed(car.mission_id, car.commit)

    def _succeed(self, mission_id: str, commit: str | None, reconciled: bool = False) -> None:
        self._results[mission_id] = Landing(
            mission_id=mission_id, merged=True, commit=commit, reconciled=reconciled
        )
        self._settled.add(mission_id)

    def _give_up(self, mission_ids: Sequence[str], error: TowerError) -> None:
        for mission_id in mission_ids:
            self._refuse(mission_id, [Blocker.from_error(error)], final=True)

    def _refuse(self, mission_id: str, blockers: Sequence[Blocker], *, final: bool = False) -> None:
        if mission_id in self._settled:
            return
        self._results[mission_id] = Landing(mission_id=mission_id, blockers=tuple(blockers))
        if final:
            self._settled.add(mission_id)
