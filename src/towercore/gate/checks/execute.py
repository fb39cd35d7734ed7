"""Sets a clean tree up and runs checks in it. This machine and a cluster's workers both come here."""

import shutil
import time
from collections.abc import Callable, Collection
from pathlib import Path

from towercore.config.settings import Check
from towercore.gate.checks import formats
from towercore.gate.checks.suite import Suite
from towercore.model.errors import Code, TowerError
from towercore.model.receipt import SETUP, CheckResult
from towercore.model.text import encodable
from towercore.workspace.furnishing import furnish
from towercore.workspace.shell import Shell

Announce = Callable[[str, Path | None], None]
"""Told the name of each step as it starts, and its log."""


def run_suite(
    shell: Shell, suite: Suite, names: Collection[str], logs: Path, copy_from: Path | None, announce: Announce
) -> list[CheckResult]:
    """A set-up that fails is a failed result: the tree under test may be what broke it."""
    log = logs / "setup.log"
    if suite.worktrees.setup:
        announce(SETUP, log)
    try:
        furnish(shell, suite.worktrees, log, copy_from)
    except TowerError as error:
        if error.code is not Code.SETUP_FAILED:
            raise
        problem = encodable(error.message.partition(":\n")[0])
        return [CheckResult(name=SETUP, ok=False, problem=problem, log=str(log) if log.exists() else None)]
    return [
        _with_retries(shell, check, logs / str(number), announce)
        if check.name in names
        else CheckResult.skip(check.name)
        for number, check in enumerate(suite.checks, 1)
    ]


def _with_retries(shell: Shell, check: Check, stem: Path, announce: Announce) -> CheckResult:
    for attempt in range(check.retries + 1):
        log = stem.with_name(f"{stem.name}-try-{attempt + 1}.log" if attempt else f"{stem.name}.log")
        announce(check.name, log)
        if (result := _once(shell, check, log)).ok:
            return result.but(flaky=attempt > 0)
    return result


def _once(shell: Shell, check: Check, log: Path) -> CheckResult:
    report = shell.directory / check.report if check.report else log
    if check.report:
        if not report.parent.resolve().is_relative_to(shell.directory.resolve()) or report.is_dir():
            return CheckResult(name=check.name, ok=False, problem=f"{check.report} is not a file in the tree")
        report.unlink(missing_ok=True)  # it could be committed, kept, or left by the last try
    errors = log.with_suffix(".err") if check.format in ("tap", "json-array") else None
    started = time.monotonic()
    ended = shell.run(check.command, check.timeout, log, errors)
    seconds = round(time.monotonic() - started, 2)
    count, verdict = (None, "") if check.format == "exit-code" else formats.judge(check, report)
    if errors:
        with errors.open("rb") as source, log.open("ab") as target:
            shutil.copyfileobj(source, target)
        errors.unlink()
    problem = encodable("; ".join(filter(None, (ended.problem, verdict))))
    return CheckResult(
        name=check.name,
        ok=not problem,
        exit_code=ended.code,
        count=count,
        problem=problem,
        seconds=seconds,
        log=str(log),
    )
