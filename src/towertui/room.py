"""The one screen: it passes the board to the panes, and keys to the flows."""

from __future__ import annotations

import asyncio
import importlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen
from textual.timer import Timer

from towercore.model.errors import TowerError
from towercore.model.text import visible
from towercore.store import peek
from towercore.store.layout import Layout
from towertui import commands
from towertui.alerts import Alerts
from towertui.commands import Asked
from towertui.errands import Errands, Refused
from towertui.panes.bars import Banner, Header, KeyBar
from towertui.panes.deck import Deck
from towertui.panes.pane import Chosen
from towertui.preferences import Preferences
from towertui.scene import Inapplicable, Scene
from towertui.typeahead import Typeahead
from towertui.widgets.background import in_background, start
from towertui.widgets.pager.view import CopyRequested

if TYPE_CHECKING:
    from towercore.operations.board import Board
    from towertui.feed import Feed

_SOON_WANTED = (
    "towertui.panes.diff",
    "pygit2",
    "towertui.panes.tail",
    "towertui.flows.gate",
    "towertui.flows.agent",
)
_WITHOUT_A_BOARD = ("upkeep.", "outside.config", "look.help")


@dataclass
class Read(Message):
    result: Board | TowerError

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Read)


@dataclass
class Grown(Message):
    paths: set[Path]


class Room(Screen[None]):
    BINDINGS = [*commands.BINDINGS]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]

    def __init__(self, directory: Path, common_dir: Path, welcome: str) -> None:
        super().__init__()
        self.directory, self.paths, self._welcome = directory, Layout(common_dir), welcome
        self.typeahead = Typeahead()
        self.errands = Errands(common_dir, self.typeahead)
        self.feed: Feed | None = None
        self.scene: Scene | None = None
        self.drafts: dict[str, dict[str, str]] = {}
        """What was typed in forms that were closed unsent."""
        self.deck = Deck(self.errands, peek.missions(directory))
        self._header, self._banner, self._keys = Header(), Banner(), KeyBar()
        self._has_read = asyncio.Event()
        self._look_soon: Timer | None = None
        self._alerts, self._preferences = Alerts(self), Preferences(self)

    def compose(self) -> ComposeResult:
        yield from (self._header, self._banner, self.deck, self._keys)

    def on_mount(self) -> None:
        self._banner.say(self._welcome)
        if self.paths.initialised:
            self.call_after_refresh(start, self, self.connect, "feed")
        else:
            self.call_after_refresh(self.perform, "upkeep.first_run")

    async def connect(self) -> None:
        """The core takes a while to import, so that waits for the first frame."""

        def connected() -> Feed:
            from towertui.feed import Feed

            return Feed(
                self.errands.project,
                lambda it: self.post_message(Read(it)),
                lambda it: self.post_message(Grown(it)),
            )

        self.disconnect()
        self.feed = await in_background(connected)
        self.feed.start()
        self.set_timer(1, partial(start, self, self._warm_up, "feed"))

    async def _warm_up(self) -> None:
        """So that no key has to wait for an import."""
        for module in _SOON_WANTED:
            await in_background(partial(importlib.import_module, module))
        for pane in ("diff", "tail"):
            await self.deck.prepare(pane)

    def disconnect(self) -> None:
        if self.feed:
            self.feed.stop()

    def on_unmount(self) -> None:
        self.disconnect()
        self.errands.finish()

    def on_read(self, message: Read) -> None:
        if not self.app.is_running:  # its panes are being taken down
            return
        self._has_read.set()
        if isinstance(board := message.result, TowerError):
            self.scene = None
            self._banner.warn(board)
            self.deck.fail(board)
            return
        self._banner.warn(board.problem or self._preferences.apply(board))
        self._header.show_board(board)
        self._alerts.notice(board)
        self._set_scene(self.deck.show(board, self.scene))

    def on_grown(self, message: Grown) -> None:
        self.deck.grown(message.paths)

    def on_chosen(self, message: Chosen) -> None:
        self.choose(message.mission_id, message.agent_name)
        self.offer_keys()

    def choose(self, mission_id: str | None, agent_name: str | None = None) -> None:
        if self.scene and (mission_id, agent_name) != (self.scene.mission_id, self.scene.agent_name):
            self._set_scene(Scene(self.scene.board, mission_id, agent_name))
            self._look_once_settled()

    def _look_once_settled(self) -> None:
        """Not for each mission that the cursor passes, and not while a pane is being read."""
        if self._look_soon:
            self._look_soon.stop()
        self._look_soon = self.set_timer(0.3, self.look_again)

    async def choose_new(self, mission_id: str) -> None:
        self._set_scene(Scene(await self.read_afresh(), mission_id))

    def look_again(self) -> None:
        if self.feed and self.scene:
            self.feed.look(*filter(None, [self.scene.mission_id]))

    async def read_afresh(self, *mission_ids: str) -> Board:
        """For a flow that must not go by an old look at the files."""
        assert self.feed
        return await in_background(partial(self.feed.read_now, mission_ids))

    def _set_scene(self, scene: Scene) -> None:
        self.scene = scene
        self.deck.follow(scene)
        self.offer_keys()

    def on_descendant_focus(self) -> None:
        self.offer_keys()

    def offer_keys(self) -> None:
        self._keys.offer(self.deck.hints(self.scene))

    def key_of(self, binding_id: str, default: str = "") -> str:
        return self._preferences.key_of(binding_id, default)

    def on_asked(self, message: Asked) -> None:
        self.perform(message.flow, *message.arguments)

    def action_command(self, flow: str) -> None:
        self.perform(flow)

    def perform(self, flow: str, *arguments: Any) -> None:
        """The flow gets the scene as it is at this instant, whatever changes while it runs."""
        start(self, partial(self._perform, flow, self.scene, *arguments), "flows")

    async def _perform(self, flow: str, scene: Scene | None, *arguments: Any) -> None:
        module, _, name = flow.partition(".")
        try:
            with self.typeahead.held():
                if not scene and not flow.startswith(_WITHOUT_A_BOARD):
                    scene = await self._first_scene()
                flows = await in_background(partial(importlib.import_module, f"towertui.flows.{module}"))
                await getattr(flows, name)(self, scene, *arguments)
        except Inapplicable as why:
            self.tell(str(why), "warning")
        except Refused as why:
            self.tell(str(why), "error")
        except Exception as error:
            if self.app.is_running:  # a flow may come back from its errand to find the panes gone
                refusal = self.errands.explain(error)
                self.tell(f"{refusal.code}: {refusal.message}\n{refusal.hint}", "error")

    async def _first_scene(self) -> Scene:
        """The missions are listed a moment before the board has been read."""
        await self._has_read.wait()
        if not self.scene:
            raise Inapplicable("The state cannot be read.")
        return self.scene

    def tell(self, text: str, severity: Any = "information") -> None:
        seconds = {"error": 12, "warning": 5}.get(severity, 3)
        self.notify(visible(text[:1500]), severity=severity, timeout=seconds, markup=False)

    def on_copy_requested(self, message: CopyRequested) -> None:
        self.app.copy_to_clipboard(message.text)
        self.tell(f"Copied {message.what}.")

    async def action_pane(self, name: str) -> None:
        await self.deck.open(name)
        if name in ("gate", "diff"):
            self._look_once_settled()

    def action_zoom(self) -> None:
        self.deck.toggle_class("-zoomed")

    async def action_back(self) -> None:
        self.app.clear_notifications()
        await self.deck.back()
