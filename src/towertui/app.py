"""The control room as a Textual app: its styles, its theme and its palette."""

import gc
import sys
import threading
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen

from towercore.git.repository import common_dir
from towercore.store import peek
from towercore.store.layout import Layout
from towertui.commands import COMMANDS
from towertui.room import Room

_PACKAGED = Path(__file__).with_name("styles")
STYLES = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "styles"
_START_SECONDS = 3


class ControlRoom(App[None]):
    TITLE = "Tower"
    CSS_PATH = [*sorted(STYLES.glob("*.tcss"))]

    def __init__(self, directory: Path, welcome: str = "") -> None:
        super().__init__()
        common = common_dir(directory)
        self.animation_level = "none"
        if (theme := peek.theme(Layout(common))) in self.available_themes:
            self.theme = theme
        self.room = Room(directory, common, welcome)

    def get_default_screen(self) -> Room:
        return self.room

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for command in COMMANDS.values() if screen is self.room else ():
            key = self.room.key_of(command.id)
            yield SystemCommand(command.help, key and f"Key: {key}", partial(self.room.perform, command.id))
        yield SystemCommand("Theme", "It is remembered", self.action_change_theme)
        yield SystemCommand("Quit", "Agents and merges go on", self.action_quit)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self.room.typeahead.admit(self, event, super().on_event)
        else:
            await super().on_event(event)

    def on_app_focus(self) -> None:
        self.room.look_again()  # the operator may have changed files meanwhile

    def _fatal_error(self) -> None:
        """Textual would print a traceback, with every local variable."""
        self.exit(return_code=1)

    def run_to_the_end(self, *, headless: bool = False) -> None:
        self.run(headless=headless)
        if self._exception:
            raise self.room.errands.explain(self._exception)


def open_control_room(directory: Path, welcome: str = "") -> None:
    common = common_dir(directory)
    if not Layout(common).initialised:
        from towercore.operations.setup import suggested_base
        from towercore.workspace.project import Project

        suggested_base(Project(common), directory)  # a refusal is easier to read before the screen opens
    sys.setswitchinterval(0.0002)  # so that a key is not kept waiting by a thread that reads
    settling = threading.Timer(_START_SECONDS, _collect_little_and_often)
    settling.daemon = True
    settling.start()
    ControlRoom(directory, welcome).run_to_the_end()


def _collect_little_and_often() -> None:
    """Painting leaves garbage, and a collection as rare as suits the start would stall keys for 100 ms."""
    gc.freeze()
    gc.set_threshold(2500)
