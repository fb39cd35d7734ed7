"""What a Python project's manifests say about running its tests."""

import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

from towercore.config.setuptools_files import from_setup_cfg, from_setup_py
from towercore.config.toolchain import Read

_USUAL_NAMES = ("test", "tests", "testing", "dev")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}

Sets = dict[str, list[str]]
"""Requirements, by the name of their extra or group."""


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}


def _table(parent: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        parent = value if isinstance(value := parent.get(key), dict) else {}
    return parent


def _strings(value: object) -> list[str]:
    """Poetry and Pipenv list requirements as the keys of a table."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list | dict) else []


def _sets(table: dict[str, Any]) -> Sets:
    return {name: _strings(value) for name, value in table.items()}


def _names_pytest(requirements: list[str]) -> bool:
    return any(re.match(r"pytest(?![\w.-])", requirement.strip(), re.I) for requirement in requirements)


def _for_tests(choices: Sets) -> str | None:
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


def _manager(files: Collection[str], tool: dict[str, Any]) -> str:
    signs = [
        *((manager, name in files) for name, manager in _MANAGERS.items()),
        ("uv", "uv" in tool),
        ("poetry", "poetry" in tool),
        ("pdm", "dev-dependencies" in _table(tool, "pdm")),  # the rest may be for its build backend alone
    ]
    return next((manager for manager, seen in signs if seen), "pip")


def _groups(document: dict[str, Any], pipfile: dict[str, Any], manager: str) -> Sets:
    """The standard dependency groups, and those that the manager keeps in a place of its own."""
    standard, own = _table(document, "dependency-groups"), _table(document, "tool", manager)
    groups = {name: list(_members(standard, name)) for name in standard}
    more = {name: _table(own, "group", name, "dependencies") for name in _table(own, "group")}
    legacy = {
        "pdm": _table(own, "dev-dependencies"),
        "pipenv": {"dev": _table(pipfile, "packages") | _table(pipfile, "dev-packages")},
    }.get(manager, {"dev": own.get("dev-dependencies")})
    for name, members in [*_sets(more).items(), *_sets(legacy).items()]:
        if members:
            groups.setdefault(name, []).extend(members)
    return groups


@dataclass(frozen=True)
class PythonProject:
    manager: str
    installable: bool
    is_workspace: bool
    has_commands: bool
    extra: str | None
    group: str | None
    group_members: list[str]
    brings_pytest: bool
    """Whether installing it with `extra` and `group` does."""

    @classmethod
    def read(cls, files: Collection[str], read: Read) -> Self:
        document = _toml(read("pyproject.toml"))
        tool = _table(document, "tool")
        manager, poetry = _manager(files, tool), _table(tool, "poetry")
        projects = [
            from_setup_cfg(read("setup.cfg")),
            from_setup_py(read("setup.py")),
            _table(tool, "setuptools", "dynamic"),
            poetry | {"optional-dependencies": poetry.get("extras")},
            _table(document, "project"),
        ]
        extras: Sets = {}
        for project in projects:
            extras |= _sets(_table(project, "optional-dependencies"))
        groups = _groups(document, _toml(read("Pipfile")), manager)
        group = _for_tests(groups)
        members = groups[group] if group else []
        # Pipenv has no way to ask for an extra, and PDM refuses one that is not in its lockfile.
        skips_extras = manager == "pipenv" or (manager == "pdm" and _names_pytest(members))
        extra = None if skips_extras else _for_tests(extras)
        required = _strings(_table(document, "project").get("dependencies")) if manager != "pipenv" else []
        return cls(
            manager=manager,
            installable="project" in document or "build-system" in document or "setup.py" in files,
            is_workspace="workspace" in _table(tool, "uv"),
            has_commands=any(project.get("scripts") for project in projects),
            extra=extra,
            group=group,
            group_members=members,
            brings_pytest=_names_pytest([*required, *(extras[extra] if extra else ()), *members]),
        )
