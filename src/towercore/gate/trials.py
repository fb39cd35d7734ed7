"""Tests a stack of merges, and finds out whose fault a failure is."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from towercore.gate.checks.suite import Suite
from towercore.gate.checks.tester import Subject, Tester
from towercore.git import refs
from towercore.model.landing import Car
from towercore.model.mission import Trial
from towercore.model.receipt import SETUP, Receipt


@dataclass(frozen=True)
class TrialResult:
    receipt: Receipt
    culprit: Car | None = None


def subject_of(suite: Suite, cars: Sequence[Car]) -> Subject:
    needed = suite.needed_for({path for car in cars for path in car.paths})
    return Subject(cars[-1].commit, cars[-1].tree, needed, tuple(car.mission_id for car in cars))


class Trials:
    """Records the outcome on each mission that it concerns."""

    def __init__(self, tester: Tester) -> None:
        self._tester = tester
        self._base_runs: dict[tuple[str, Subject], Receipt] = {}

    def hold(self, suite: Suite, cars: Sequence[Car], *, again: bool = False) -> TrialResult:
        # On a base that is known to fail, a run of the top would only start another bisection.
        red = any(
            subject.commit == cars[0].onto and not run.ok for (_, subject), run in self._base_runs.items()
        )
        if red and len(cars) > 1 and (first := self.hold(suite, cars[:1])).culprit:
            return first
        receipt = self._tester.verify(suite, subject_of(suite, cars), again=again)
        if receipt.ok:
            self._record(cars, cars[0].onto, receipt)
            return TrialResult(receipt)
        size, receipt = self._shortest_failing(suite, cars, receipt)
        *others, culprit = cars[:size]
        combined = tuple(car.mission_id for car in others)
        base_failed = self._base_fails_too(suite, others, cars[0].onto, receipt)
        self._record([culprit], cars[0].onto, receipt, combined, base_failed)
        return TrialResult(receipt, culprit)

    def _shortest_failing(self, suite: Suite, cars: Sequence[Car], failure: Receipt) -> tuple[int, Receipt]:
        """Bisects the prefixes, probing as many at once as can be tested at once."""
        tester, bad = self._tester, len(cars)
        good = next(
            (size for size in range(bad - 1, 0, -1) if tester.known(suite, subject_of(suite, cars[:size]))), 0
        )
        while bad - good > 1:
            probes = min(tester.width(), bad - good - 1)
            sizes = [good + (bad - good) * step // (probes + 1) for step in range(1, probes + 1)]
            subjects = [subject_of(suite, cars[:size]) for size in sizes]
            for size, receipt in zip(sizes, self._verify_all(suite, subjects), strict=True):
                if not receipt.ok:
                    bad, failure = size, receipt
                    break
                good = size
        return bad, failure

    def _verify_all(self, suite: Suite, subjects: Sequence[Subject]) -> list[Receipt]:
        first, *others = subjects
        pool = ThreadPoolExecutor(len(subjects))
        try:
            pending = [pool.submit(self._tester.verify, suite, subject) for subject in others]
            return [self._tester.verify(suite, first), *(future.result() for future in pending)]
        finally:
            pool.shutdown(wait=False)

    def _base_fails_too(self, suite: Suite, passing: Sequence[Car], base: str, failure: Receipt) -> bool:
        failed = frozenset(check.name for check in failure.failures)
        names = suite.names if SETUP in failed else failed
        if passing and (before := subject_of(suite, passing).names) and (SETUP in failed or names <= before):
            return False
        subject = Subject(base, refs.tree_of(self._tester.project.git, base), names)
        if (key := (suite.definition, subject)) not in self._base_runs:
            self._base_runs[key] = self._tester.verify(suite, subject)
        # A check that only this mission breaks is its own to fix, whatever else is wrong.
        return failed <= {check.name for check in self._base_runs[key].failures}

    def _record(
        self,
        cars: Sequence[Car],
        base: str,
        receipt: Receipt,
        combined: tuple[str, ...] = (),
        base_failed: bool = False,
    ) -> None:
        store = self._tester.project.store
        with store.write(self._tester.actor) as log:
            for car in cars:
                trial = Trial(
                    tip=car.tip,
                    base=base,
                    definition=receipt.definition,
                    receipt_id=receipt.id,
                    ok=receipt.ok,
                    combined_with=combined,
                    base_failed=base_failed,
                )
                last = store.mission(car.mission_id).trial
                # A pass in company, or from before, does not lift a failure recorded since.
                overruled = last and last.condemns(car.tip, base, receipt.definition) and receipt.ok
                if overruled and last and (len(cars) > 1 or int(last.receipt_id[1:]) > int(receipt.id[1:])):
                    continue
                store.missions.update(car.mission_id, trial=trial)
                if not receipt.ok:
                    log("tests-failed", car.mission_id, receipt=receipt.id, base_failed=base_failed)
