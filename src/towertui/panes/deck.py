"""Lays the panes out, and knows which of them is in front."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from towercore.model.errors import TowerError
from towertui.commands import PANES
from towertui.errands import Errands
from towertui.panes.gate import GatePane
from towertui.panes.inbox import InboxPane
from towertui.panes.missions import MissionsPane
from towertui.panes.pane import Hint
from towertui.panes.roster import RosterPane
from towertui.scene import Scene

if TYPE_CHECKING:
    from towercore.operations.board import Board

_TABS = PANES[3:]
_ROOM_FOR_EVERY_NAME = 60


def pane_class(name: str) -> Any:
    """The panes behind tabs are imported when they are first opened."""
    return getattr(importlib.import_module(f"towertui.panes.{name}"), f"{name.capitalize()}Pane")


class Tabs(Widget):
    front = "gate"

    def on_resize(self) -> None:
        labels = []
        for number, name in enumerate(_TABS, PANES.index(_TABS[0]) + 1):
            named = name == self.front or self.size.width >= _ROOM_FOR_EVERY_NAME
            text = f"{number} {name.capitalize()}" if named else str(number)
            label = (
                Content.styled(f" {text} ", "bold reverse") if name == self.front else Content(f" {text} ")
            )
            labels.append(label.stylize(Style.from_meta({"@click": f"screen.pane('{name}')"})))
        self.border_title = Content().join(labels)


class Deck(Widget):
    def __init__(self, errands: Errands, glimpse: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        self._errands = errands
        self.missions, self.roster, self.inbox = MissionsPane(glimpse), RosterPane(), InboxPane()
        self.panes: dict[str, Any] = {"missions": self.missions, "roster": self.roster, "inbox": self.inbox}
        for number, (name, pane) in enumerate(self.panes.items(), 1):
            pane.border_title = f"{number} {name.capitalize()}"
        self.panes["gate"] = GatePane(errands)
        self._tabs = Tabs(self.panes["gate"])
        self._scene: Scene | None = None
        self._came_from = "missions"

    def compose(self) -> ComposeResult:
        yield from (Widget(self.missions, self.roster, self.inbox, id="overview"), self._tabs)

    @property
    def focused_name(self) -> str:
        return next((name for name, pane in self.panes.items() if pane.has_focus_within), "missions")

    async def open(self, name: str, *, focus: bool = True) -> Any:
        if name not in self.panes:
            self.panes[name] = pane_class(name)(self._errands)
            await self._tabs.mount(self.panes[name])
        if name in _TABS:
            self._tabs.front = name
            for other in self._tabs.children:
                other.display = other is self.panes[name]
            if self._scene:
                self.panes[name].follow(self._scene)
        if focus:
            self._lean_towards(name)
            self.screen.set_focus(self.panes[name], scroll_visible=False)
        self._tabs.on_resize()
        return self.panes[name]

    async def back(self) -> None:
        if self.has_class("-zoomed"):
            self.remove_class("-zoomed")
        else:
            await self.open(self._came_from if self.focused_name in _TABS else "missions")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self._lean_towards(name := self.focused_name)
        self._tabs.on_resize()
        if name not in _TABS and event.widget is self.panes[name]:
            self.panes[name].selection_moved()

    def _lean_towards(self, name: str) -> None:
        # On the parts and not on the deck, so that only they are styled again.
        for other, pane in self.panes.items():
            if other not in _TABS:
                pane.set_class(other == name, "-front")
        self._tabs.set_class(name in _TABS, "-front")
        self.query_one("#overview").set_class(name not in _TABS, "-front")
        self._came_from = self._came_from if name in _TABS else name

    def show(self, board: Board, before: Scene | None) -> Scene:
        for pane in (self.missions, self.roster, self.inbox):
            pane.show(board)
        leader = self.panes[self._came_from]
        if self._came_from == self.focused_name and (chosen := leader.chosen):
            return Scene(board, chosen.mission_id, chosen.agent_name)
        if before and (before.agent_name or board.row(before.mission_id)):
            return Scene(board, before.mission_id, before.agent_name)
        return Scene(board, self.missions.chosen.mission_id)

    def follow(self, scene: Scene) -> None:
        self._scene = scene
        self.missions.follow(scene)
        self.panes[self._tabs.front].follow(scene)

    def fail(self, error: TowerError) -> None:
        self._scene = None
        self.missions.fail(error)

    def grown(self, paths: set[Path]) -> None:
        if self._tabs.front == "tail":
            self.panes["tail"].grown(paths)

    def hints(self, scene: Scene | None) -> Sequence[Hint]:
        return self.panes[self.focused_name].hints(scene) if scene else ()
