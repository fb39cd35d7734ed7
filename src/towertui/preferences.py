"""Keeps the theme and the keys in step with the config."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.keys import format_key

from towercore.model.errors import Code, TowerError
from towertui import commands

if TYPE_CHECKING:
    from textual.theme import Theme

    from towercore.config.settings import Ui
    from towercore.operations.board import Board
    from towertui.room import Room


@cache
def bindings_by_pane() -> dict[str, list[Binding]]:
    """Every key that can be remapped. It imports every pane."""
    from towertui.panes.deck import pane_class
    from towertui.widgets.pager.view import Pager

    def own(kind: type) -> list[Binding]:
        kinds = (it for it in reversed(kind.__mro__) if issubclass(it, Pager) and it is not Pager)
        return [binding for it in kinds for binding in vars(it).get("BINDINGS", ())]

    shared = {"Anywhere": commands.BINDINGS, "In every pane": vars(Pager)["BINDINGS"]}
    return shared | {name.capitalize(): own(pane_class(name)) for name in commands.PANES}


def key_names(keys: str) -> list[str]:
    return [format_key(key.strip()) for key in keys.split(",") if not key.startswith("unbound:")]


class Preferences:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._applied: Ui | None = None
        self._problem: TowerError | None = None
        self._keys = {binding.id or "": binding.key for binding in commands.BINDINGS}

    def key_of(self, binding_id: str, default: str = "") -> str:
        remapped = self._applied.keys_by_id if self._applied else {}
        keys = remapped.get(binding_id) or self._keys.get(binding_id, default)
        return next(iter(key_names(keys)), "") if keys else ""

    def apply(self, board: Board) -> TowerError | None:
        """Gives what is wrong with the `ui` settings, if anything."""
        if not board.settings or (ui := board.settings.ui) == self._applied:
            return self._problem
        app, before, self._applied, self._problem = self._room.app, self._applied, ui, None
        if not before:
            app.theme_changed_signal.subscribe(self._room, self._remember)
        if ui.theme in app.available_themes:
            app.theme = ui.theme
        else:
            self._refuse(f"There is no theme `{ui.theme}`.", "Choose one in the palette: ctrl+p, then Theme.")
        if ui.keys_by_id or (before and before.keys_by_id):
            known = {binding.id for bindings in bindings_by_pane().values() for binding in bindings}
            if unknown := sorted(ui.keys_by_id.keys() - known):
                self._refuse(
                    f"`ui.keys` names no binding: {', '.join(unknown)}.", "Help lists each key's id."
                )
            app.set_keymap(
                {id_: keys for id_, keys in ui.keys_by_id.items() if id_ in known and keys.strip()}
            )
        return self._problem

    def _refuse(self, message: str, hint: str) -> None:
        self._problem = TowerError(Code.CONFIG_INVALID, message, hint)

    def _remember(self, theme: Theme) -> None:
        if self._applied and theme.name != self._applied.theme:
            self._room.perform("upkeep.remember_theme", theme.name)
