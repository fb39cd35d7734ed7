"""Evidence that checks ran on a tree."""

from collections.abc import Collection

from towercore.model.record import Record

SETUP = "set-up"
"""Stands in a receipt for the checks that could not run."""


class CheckResult(Record):
    name: str
    ok: bool
    skipped: bool = False
    flaky: bool = False
    exit_code: int | None = None
    count: int | None = None
    """Tests that passed, where the format tells."""
    problem: str = ""
    seconds: float = 0
    log: str | None = None

    @classmethod
    def skip(cls, name: str) -> "CheckResult":
        return cls(name=name, ok=True, skipped=True)

    @property
    def summary(self) -> str:
        if self.skipped or not self.ok:
            return self.problem or "skipped"
        passed = "passed" if self.count is None else f"{self.count} passed"
        return f"{passed} on a retry (flaky)" if self.flaky else passed


class Receipt(Record):
    id: str
    tree: str
    definition: str
    """A digest of the checks and the set-up."""
    ok: bool
    checks: tuple[CheckResult, ...]
    at: float

    @property
    def passed(self) -> set[str]:
        return {check.name for check in self.checks if check.ok and not check.skipped}

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if not check.ok]

    def vouches_for(self, names: Collection[str]) -> bool:
        return self.ok and self.passed.issuperset(names)


class Run(Record):
    """Checks that are running now."""

    id: str
    missions: tuple[str, ...]
    """Empty when the base alone is being tested."""
    step: str
    log: str | None = None
    started_at: float
