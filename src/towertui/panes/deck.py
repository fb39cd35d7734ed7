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
    _titled_for: tuple[str, bool] | None = None

    def on_resize(self) -> None:
        roomy = self.outer_size.width >= _ROOM_FOR_EVERY_NAME
        if self._titled_for == (self.front, roomy):
            return
        self._titled_for, labels = (self.front, roomy), []
        for number, name in enumerate(_TABS, PANES.index(_TABS[0]) + 1):
            named = name == self.front or roomy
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
        self.panes["gate"] = GatePane()
        self._tabs = Tabs(self.panes["gate"])
        self._scene: Scene | None = None
        self._came_from = "missions"

    def compose(self) -> ComposeResult:
        yield from (Widget(self.missions, self.roster, self.inbox, id="overview"), self._tabs)

    @property
    def focused_name(self) -> str:
        return next((name for name, pane in self.panes.items() if pane.has_focus_within), "missions")

    async def prepare(self, name: str) -> None:
        if name not in self.panes:
            self.panes[name] = pane = pane_class(name)(self._errands)
            pane.display = False
            await self._tabs.mount(pane)

    async def open(self, name: str, *, focus: bool = True) -> Any:
        await self.prepare(name)
        if name in _TABS:
            self._tabs.front = name
            self._tabs.on_resize()
            for other in self._tabs.children:
                other.display = other is self.panes[name]
            if self._scene:
                self.panes[name].follow(self._scene)
        if focus:
            self._lean_towards(name)
            self.screen.set_focus(self.panes[name], scroll_visible=False)
        self._tabs.call_after_refresh(self._tabs.on_resize)
        return self.panes[name]

    async def back(self) -> None:
        if self.has_class("-zoomed"):
            self.remove_class("-zoomed")
        else:
            await self.open(self._came_from if self.focused_name in _TABS else "missions")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self._lean_towards(name := self.focused_name)
        self._tabs.call_after_refresh(self._tabs.on_resize)
        if name not in _TABS and event.widget is self.panes[name]:
            self.panes[name].selection_moved()

    def _lean_towards(self, name: str) -> None:
        overview, on_a_tab = self.query_one("#overview"), name in _TABS
        in_front = {self._tabs, self.panes[name]} if on_a_tab else {overview, self.panes[name]}
        for part in (self.missions, self.roster, self.inbox, overview, self._tabs):
            if part.has_class("-front") != (part in in_front):
                # No rule reaches from here to a descendant, and styling those again takes 20 ms.
                part.set_class(part in in_front, "-front", update=False)
                self.app.stylesheet.update_nodes([part])
        self._came_from = self._came_from if name in _TABS else name

    def show(self, board: Board, before: Scene | None) -> Scene:
        only_activity = before is not None and bool(board.rows) and before.board.rows is board.rows
        for pane in (self.roster,) if only_activity else (self.missions, self.roster, self.inbox):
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
