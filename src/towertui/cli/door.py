"""What every command shares: `--json`, the session, progress, errors and exit codes."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from towercore.model.errors import Code, TowerError
from towercore.model.text import one_line, visible

if TYPE_CHECKING:
    from towercore.operations.operation import Result
    from towercore.operations.session import Session

T = TypeVar("T")
R = TypeVar("R", bound="Result")

_TAKE_FINISHED_MISSIONS = ("status", "diff", "log", "tail", "revert", "teardown", "create", "map")


def _remember_json(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    context.meta["json"] = wanted or context.meta.get("json", False)


json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_remember_json, help="Print JSON, for scripts."
)


def print_json(value: object) -> None:
    # ASCII, so that no control character from outside reaches a terminal.
    click.echo(json.dumps(value))


def here() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:  # as after a teardown of the worktree that one is in
        raise TowerError(
            Code.REPO_INVALID, "This folder no longer exists.", "Change to one that does."
        ) from None


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value != ()}


def pairs(texts: Iterable[str], shape: str) -> dict[str, str]:
    split = [text.rpartition("=") for text in texts]
    if not all(name for name, _, _ in split):
        raise click.UsageError(f"Write {shape}.")
    return {name: value for name, _, value in split}


class Door:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._progress_shown = False

    @classmethod
    def at(cls, context: click.Context) -> "Door":
        return cls(context.meta.get("json", False))

    @cached_property
    def session(self) -> "Session":
        from towercore.operations.session import Session
        from towercore.workspace.project import Project

        return Session(Project.open(here()), progress=self.progress)

    def require_terminal(self) -> None:
        if self.as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise TowerError(
                Code.INVALID_ARGUMENT, "The control room needs a terminal.", "Try `tower status`."
            )

    def progress(self, text: str) -> None:
        """One line that is rewritten, on a terminal only."""
        if sys.stderr.isatty() and (text or self._progress_shown):
            room = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 2
            line = click.style(f"{one_line(text)[:room]}…", dim=True) if text else ""
            click.echo(f"\r\x1b[K{line}", err=True, nl=False)
            self._progress_shown = bool(text)

    def say(self, lines: Iterable[str]) -> None:
        self.progress("")
        if text := "\n".join(lines):
            click.echo(text, color=False if os.environ.get("NO_COLOR") else None)

    def report(self, result: R, show: Callable[[R], Iterable[str]]) -> None:
        """Prints a result for whoever is reading, and exits with 1 unless it is ok."""
        self.progress("")
        if self.as_json:
            click.echo(result.model_dump_json(ensure_ascii=True))
        else:
            self.say(show(result))
        if not result.ok:
            raise click.exceptions.Exit(1)

    def stream(self, items: Iterable[T], show: Callable[[T], Iterable[str]]) -> None:
        """With `--json`, a line for each."""
        self.say(line for item in items for line in ([json.dumps(item)] if self.as_json else show(item)))

    def run(self, work: Callable[["Door"], None]) -> None:
        try:
            work(self)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("TOWER_DEBUG"):
                raise
            self.progress("")
            refusal = TowerError.wrapping(error)
            if self.as_json:
                print_json({"ok": False, "error": refusal.as_json()})
            else:
                click.echo(f"{visible(str(refusal))}\n{visible(refusal.hint)}", err=True)
            raise click.exceptions.Exit(1) from None


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """A command whose function takes the door first."""

    def define(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def through_door(**options: Any) -> None:
            Door.at(click.get_current_context()).run(lambda door: function(door, **options))

        return json_option(click.command(name)(through_door))

    return define


def group(name: str, summary: str, *commands: click.Command) -> click.Command:
    return json_option(click.Group(name, commands, help=summary))


def mission_ids(context: click.Context, _: click.Parameter, typed: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    from towercore.store import peek

    directory = Path(context.find_root().params.get("directory") or ".")
    found = peek.missions(directory, finished=100 if context.command.name in _TAKE_FINISHED_MISSIONS else 0)
    return [
        CompletionItem(id_, help=one_line(title)) for id_, title in found if id_.startswith(typed.upper())
    ]


def mission_argument(name: str = "mission", **attributes: Any) -> Callable[[Any], Any]:
    return click.argument(name, shell_complete=mission_ids, **attributes)
