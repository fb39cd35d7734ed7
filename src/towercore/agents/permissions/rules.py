"""Allow, deny or ask: the ruling on one request, by role."""

import os
from dataclasses import dataclass
from typing import Literal

from towercore.agents.permissions.places import Place
from towercore.agents.permissions.reading import is_read_only_git, only_reads_files
from towercore.agents.permissions.shell import after_prefix, simple_words, suggested_prefix
from towercore.agents.turn import Turn
from towercore.config.settings import Settings
from towercore.model.agent import Role

Action = Literal["tower", "think", "read", "edit", "run", "other"]


@dataclass(frozen=True)
class Request:
    action: Action
    subject: str
    """For `run` the exact command, for `tower` the tool's name, otherwise words for the operator."""
    paths: tuple[str, ...] = ()
    folder: str = "."
    """Where a command would run."""

    @property
    def wording(self) -> str:
        """Follows "asks to"."""
        if self.action == "run":
            return f"run: {self.subject}" if self.folder == "." else f"run in {self.folder}: {self.subject}"
        if self.action in ("read", "edit") and self.paths:
            return f"{self.action}: {', '.join(self.paths)}"
        return f"use: {self.subject}"


@dataclass(frozen=True)
class Ruling:
    verdict: Literal["allow", "deny", "ask"]
    prefix: str | None = None
    """What "always" would add to `permissions.allow`; None where no prefix would cover the request."""


def rule_on(request: Request, turn: Turn, settings: Settings | None) -> Ruling:
    """While the config is broken (`settings` is None), nothing that it granted is allowed."""
    own = Place([turn.cwd], turn.cwd)
    readable = Place([turn.cwd, turn.attachments_dir], turn.cwd / request.folder)
    command = request.subject if request.action == "run" and own.holds(request.folder) else ""
    words = simple_words(command)

    def all_in(place: Place) -> bool:
        return bool(request.paths) and all(map(place.holds, request.paths))

    if (
        request.action == "think"
        or (request.action == "tower" and request.subject in turn.tool_names)
        or (request.action == "read" and all_in(readable))
        or (words and is_read_only_git(words, readable))
    ):
        return Ruling("allow")
    if turn.role is not Role.WORKER:
        return Ruling("deny")
    if (
        (request.action == "edit" and all_in(own))
        or (words and only_reads_files(words, readable))
        or (settings and settings.permissions.allow_all)
        or (settings and _is_check(command, settings))
        or (settings and words and _is_granted(words, settings, readable))
    ):
        return Ruling("allow")
    return Ruling("ask", suggested_prefix(words) if words else None)


def _is_check(command: str, settings: Settings) -> bool:
    """Word for word, a check is the operator's own command, however it is built."""
    return any(command.strip(" \t\n") == check.command for check in settings.checks)


def _is_granted(words: list[str], settings: Settings, place: Place) -> bool:
    if any(after_prefix(words, prefix) is not None for prefix in settings.permissions.allow):
        return True
    # A check may be narrowed by flags and files, but `make` as a check does not grant `make deploy`.
    return any(
        _narrows(extra, place) for check in settings.checks if (extra := after_prefix(words, check.command))
    )


def _narrows(extra: list[str], place: Place) -> bool:
    def is_flag_or_file(word: str) -> bool:
        return word.startswith("-") or os.path.lexists(place.cwd / word.partition("::")[0])

    return is_flag_or_file(extra[0]) and all(map(place.holds_argument, extra))
