"""Gets a receipt for a tree: an existing one if it will do, or else by running the checks."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from towercore.gate.checks import receipts, runs
from towercore.gate.checks.execute import run_suite
from towercore.gate.checks.suite import Suite
from towercore.model.errors import Code, TowerError
from towercore.model.receipt import CheckResult, Receipt
from towercore.model.text import listing
from towercore.process.locks import Lock, is_held, wait_until
from towercore.workspace import scratch
from towercore.workspace.project import Project

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Subject:
    commit: str
    tree: str
    names: frozenset[str]
    """The checks that it must pass."""
    missions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tester:
    project: Project
    actor: str
    progress: Progress = lambda _: None
    background: bool = False
    """Gives its scratch worktree up to anyone who asked for a run, and starts again later."""

    def width(self) -> int:
        """How many trees can be tested at once."""
        tests = self.project.settings().tests
        if not tests.cluster:
            return tests.parallel
        from towercore.gate.checks import cluster

        return cluster.worker_count(tests.cluster)

    def known(self, suite: Suite, subject: Subject) -> Receipt | None:
        return receipts.vouching(self.project.store, subject.tree, suite.definition, subject.names)

    def verify(self, suite: Suite, subject: Subject, *, again: bool = False) -> Receipt:
        layout = self.project.layout
        while True:
            # Whoever wants the same tree waits here, and then finds the receipt.
            with Lock.take(layout.lock(f"trees/{subject.tree[:3]}")):
                if not again and (receipt := self.known(suite, subject)):
                    return receipt
                if (results := self._run(suite, subject)) is not None:
                    return self._record(suite, subject, results)
            wait_until(lambda: not scratch.is_wanted(self.project) and not is_held(layout.lock("landing")))

    def _run(self, suite: Suite, subject: Subject) -> Sequence[CheckResult] | None:
        """None if it gave way."""
        if not subject.names:
            return [CheckResult.skip(check.name) for check in suite.checks]
        with runs.start(self.project, self.actor, subject.missions) as run:

            def announce(step: str, log: Path | None) -> None:
                run.announce(step, log)
                self.progress(f"Testing {listing(subject.missions) or 'the base'}: {step}")

            try:
                return self._run_somewhere(suite, subject, run, announce)
            except TowerError as error:
                if self.background and error.code is Code.CANCELLED and not run.cancelled():
                    return None
                raise

    def _run_somewhere(
        self, suite: Suite, subject: Subject, run: runs.Running, announce: Callable[[str, Path | None], None]
    ) -> Sequence[CheckResult]:
        project = self.project
        if address := project.settings().tests.cluster:
            from towercore.gate.checks import cluster

            announce("on the cluster", None)
            return cluster.run(
                address, project.git, subject.commit, suite, subject.names, run.logs, run.cancelled
            )

        def must_stop() -> bool:
            return run.cancelled() or (self.background and scratch.is_wanted(project))

        with scratch.borrow(project, urgent=not self.background, cancelled=must_stop) as place:
            shell = place.shell(place.at(subject.commit), must_stop)
            return run_suite(shell, suite, subject.names, run.logs, project.home, announce)

    def _record(self, suite: Suite, subject: Subject, results: Collection[CheckResult]) -> Receipt:
        store = self.project.store
        with store.write(self.actor) as log:
            receipt = Receipt(
                id=store.new_id("T"),
                tree=subject.tree,
                definition=suite.definition,
                ok=all(result.ok for result in results),
                checks=tuple(results),
                at=time.time(),
            )
            only = subject.missions[0] if len(subject.missions) == 1 else None
            log(
                "checks-passed" if receipt.ok else "checks-failed",
                only,
                receipt=receipt.id,
                missions=subject.missions,
            )
            return store.receipts.put(receipt)
