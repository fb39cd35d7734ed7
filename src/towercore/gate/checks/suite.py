"""Which checks judge a merge. They come from the config and the base, never from the branch under test."""

import hashlib
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pydantic import Field

from towercore.config import documents
from towercore.config.settings import Check, Settings, Worktrees
from towercore.git import refs
from towercore.git.run import Git
from towercore.model.errors import Code, TowerError
from towercore.model.record import Input, Many, Words
from towercore.model.scope import Scope


class _Command(Input):
    id: Words
    command: Words
    format: Literal["node-tap", "json-array"]
    min_count: int = Field(default=1, ge=1)
    required: Many[Words] = ()


class _Discovery(Input):
    version: Literal[1]
    commands: tuple[_Command, ...]


@dataclass(frozen=True)
class Suite:
    checks: tuple[Check, ...]
    worktrees: Worktrees
    ignore_case: bool = False

    @classmethod
    def of(cls, settings: Settings, git: Git, base_tip: str) -> "Suite":
        checks = {check.name: check for check in settings.checks}
        for check in _discovered(git, base_tip) if settings.tests.allow_package_discovery else ():
            name = check.name
            while name in checks:
                name = f"package.json:{name}"
            checks[name] = check.but(name=name)
        ignore_case = any(check.paths for check in settings.checks) and refs.flag(git, "core.ignoreCase")
        return cls(tuple(checks.values()), settings.worktrees, ignore_case)

    @cached_property
    def definition(self) -> str:
        parts = [check.model_dump() for check in self.checks], self.worktrees.model_dump(exclude={"root"})
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

    @property
    def names(self) -> frozenset[str]:
        return frozenset(check.name for check in self.checks)

    def needed_for(self, paths: Collection[str]) -> frozenset[str]:
        """The checks that a merge changing `paths` must pass."""

        def concerns(check: Check) -> bool:
            globs = check.paths if Scope(check.paths).includes else ("**", *check.paths)
            scope = Scope(globs, ignore_case=self.ignore_case)
            return not check.paths or any(path in scope for path in paths)

        return frozenset(check.name for check in self.checks if concerns(check))


def _discovered(git: Git, base_tip: str) -> Iterator[Check]:
    content = refs.read_file(git, base_tip, "package.json")
    if not content or b"testDiscovery" not in content:
        return
    source = "the base's package.json"
    package = documents.parse(
        documents.decode(content, source, Code.CONFIG_INVALID), source, Code.CONFIG_INVALID
    )
    section = package.get("tower") if isinstance(package, dict) else None
    if not isinstance(section, dict) or "testDiscovery" not in section:
        return
    try:
        discovery = _Discovery.parse(
            section["testDiscovery"], Code.CONFIG_INVALID, f"{source}: tower.testDiscovery."
        )
    except TowerError as error:
        hint = "Mend it on the base branch, or set `tests.allow_package_discovery = false`."
        raise TowerError(error.code, error.message, hint) from None
    for entry in discovery.commands:
        yield Check(
            name=entry.id,
            command=entry.command,
            format="tap" if entry.format == "node-tap" else entry.format,
            min_count=entry.min_count,
            required=entry.required,
        )
