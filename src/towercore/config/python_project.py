"""What a `pyproject.toml` says about running a project's tests."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

_USUAL_NAMES = ("test", "tests", "testing", "dev")


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _names_pytest(requirements: list[str]) -> bool:
    return any(re.match(r"pytest(?![\w.-])", requirement.strip(), re.I) for requirement in requirements)


def _for_tests(choices: dict[str, list[str]]) -> str | None:
    """The set of requirements that brings pytest, or else one that is named as if it did."""
    usual = [name for name in _USUAL_NAMES if name in choices]
    with_pytest = [name for name in (*usual, *choices) if _names_pytest(choices[name])]
    return next(iter(with_pytest or usual), None)


def _members(groups: dict[str, Any], name: str, within: tuple[str, ...] = ()) -> Iterator[str]:
    """A dependency group may include others."""
    if name in within or not isinstance(members := groups.get(name), list):
        return
    yield from _strings(members)
    for member in members:
        if isinstance(member, dict):
            yield from _members(groups, str(member.get("include-group")), (*within, name))


@dataclass(frozen=True)
class PythonProject:
    installable: bool
    uses_uv: bool
    extra: str | None
    group: str | None
    group_members: list[str]
    brings_pytest: bool
    """Whether installing it with `extra` and `group` does."""

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            document = {}
        project, declared_groups = _table(document, "project"), _table(document, "dependency-groups")
        extras = {name: _strings(it) for name, it in _table(project, "optional-dependencies").items()}
        groups = {name: list(_members(declared_groups, name)) for name in declared_groups}
        extra, group = _for_tests(extras), _for_tests(groups)
        members = groups[group] if group else []
        installed = [*_strings(project.get("dependencies")), *(extras[extra] if extra else ()), *members]
        return cls(
            installable="project" in document or "build-system" in document,
            uses_uv="uv" in _table(document, "tool"),
            extra=extra,
            group=group,
            group_members=members,
            brings_pytest=_names_pytest(installed),
        )
