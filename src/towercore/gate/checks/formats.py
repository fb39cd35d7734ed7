"""Reads what a test runner reported. A skipped test is neither a pass nor a failure."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from towercore.config.settings import Check
from towercore.model import limits
from towercore.model.text import counted, listing

_PASSED = {"passed", "pass", "ok", "success", "succeeded"}
_SKIPPED = {"skipped", "skip", "pending", "todo", "ignored", "disabled", "notrun"}
# Not every runner escapes a `#` in a name, and one that is taken for a directive hides a real one after it.
_PLAIN_HASH = re.compile(r"\\#|#(?!\s*(skip|todo))", re.IGNORECASE)


@dataclass
class Tally:
    passed: int = 0
    names: set[str] = field(default_factory=set)
    """Every name by which a passing test may be required."""
    failed: list[str] = field(default_factory=list)

    def add(self, ok: bool, name: str, *aliases: str) -> None:
        if ok:
            self.passed += 1
            self.names.update((name, *aliases))
        else:
            self.failed.append(name)


def judge(check: Check, report: Path) -> tuple[int | None, str]:
    """How many tests passed, and what is wrong if the report is not a pass."""
    try:
        if report.stat().st_size > limits.CHECK_OUTPUT_BYTES:
            return None, f"its report is past the limit of {limits.CHECK_OUTPUT_BYTES // limits.MIB} MiB"
        tally = _READERS[check.format](report)
    except FileNotFoundError:
        return None, f"wrote no report at {check.report}"
    except (ValueError, SyntaxError, RecursionError, OSError) as error:
        return None, f"its {check.format} report is not a pass: {error}"
    if tally.failed:
        return tally.passed, f"{counted(len(tally.failed), 'test')} failed: {listing(tally.failed, 5)}"
    if missing := [name for name in check.required if name not in tally.names]:
        return tally.passed, f"required tests did not pass: {listing(missing)}"
    if tally.passed < check.min_count:
        return tally.passed, f"{counted(tally.passed, 'test')} passed, and at least {check.min_count} must"
    return tally.passed, ""


def _tap(report: Path) -> Tally:
    from tap.parser import Parser

    parser, tally = Parser(), Tally()
    points: dict[int, int] = {}
    plans: dict[int, int] = {}
    yaml_indent = None

    def close_deeper_than(depth: int) -> None:
        for level in [level for level in {*points, *plans} if level > depth]:
            seen = points.pop(level, 0)
            if (planned := plans.pop(level, seen)) != seen:
                raise ValueError(f"it planned {planned} tests and ran {seen}")

    previous = ""
    for raw in report.read_text("utf-8-sig", "replace").split("\n"):
        text, depth = raw.strip(), len(raw) - len(raw.lstrip())
        # The YAML under a test may quote anything, even lines that look like tests.
        if yaml_indent is not None and not (text and depth < yaml_indent):
            yaml_indent = None if (text, depth) == ("...", yaml_indent) else yaml_indent
            continue
        yaml_indent = depth if text == "---" and depth and previous == "test" else None
        line = parser.parse_line(_PLAIN_HASH.sub("\0", text))
        previous = line.category
        if line.category == "bail":
            raise ValueError(f"it bailed out. {line.reason}")
        if line.category == "plan":
            close_deeper_than(depth)
            if depth in plans:  # one runner after another
                close_deeper_than(depth - 1)
            plans[depth] = line.expected_tests
        elif line.category == "test" and re.match(r"(not )?ok(\s|$)", text):
            close_deeper_than(depth)
            if depth in plans and plans[depth] == points.get(depth) and line.number == 1:
                close_deeper_than(depth - 1)
            points[depth] = points.get(depth, 0) + 1
            if not line.todo and not (line.skip and line.ok):
                name = line.description.replace("\0", "#").removeprefix("-").strip()
                tally.add(line.ok, name, name.rpartition(" # ")[0])  # what follows may be a comment
    close_deeper_than(-1)
    return tally


def _json_array(report: Path) -> Tally:
    tests, tally = json.loads(report.read_bytes()), Tally()
    if not isinstance(tests, list):
        raise ValueError("it is not an array")
    for test in tests:
        if isinstance(test, str):
            tally.add(True, test)
            continue
        if not isinstance(test, dict) or not (
            name := test.get("name") or test.get("title") or test.get("test")
        ):
            raise ValueError("an entry has no name")
        status = str(test.get("status", "")).lower()
        if status in _SKIPPED or test.get("skipped") is True or test.get("skip") is True:
            continue
        outcomes = [test[key] is True for key in ("ok", "pass", "success") if key in test]
        if status:
            outcomes.append(status in _PASSED)
        outcomes += [type(test["exitCode"]) is int and test["exitCode"] == 0] if "exitCode" in test else []
        tally.add(bool(outcomes) and all(outcomes), str(name))
    return tally


def _junit(report: Path) -> Tally:
    from junitparser import Attr, Error, JUnitXml, JUnitXmlError, TestCase, TestSuite

    class Case(TestCase):
        status = Attr()

    tally = Tally()
    try:
        pending: list[Any] = [JUnitXml.fromfile(str(report))]
    except JUnitXmlError as error:
        raise ValueError(error) from None
    for group in pending:  # cases stand at any depth: Node puts them in no suite at all
        pending += group.iterchildren(TestSuite)
        if group.child(Error) is not None:
            tally.add(False, group.name or "a suite")
        for case in group.iterchildren(Case):
            failed = case.is_failure or case.is_error
            if failed or not (case.is_skipped or case.status in _SKIPPED):
                name = case.name or ""
                tally.add(not failed, name, f"{case.classname}.{name}", f"{case.classname}::{name}")
    return tally


_READERS: dict[str, Callable[[Path], Tally]] = {"tap": _tap, "json-array": _json_array, "junit": _junit}
