"""The lines above and below the panes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual import events
from textual.content import Content

from towercore.model.errors import TowerError
from towertui.alerts import needs
from towertui.commands import COMMANDS
from towertui.panes.pane import Hint, room_of
from towertui.phrases import standing_of_base
from towertui.widgets.literal import literal, literal_line
from towertui.widgets.looks import BUSY, GOOD, KEY, MUTED, STRONG, TITLE, WARNING
from towertui.widgets.pager.fitting import spread
from towertui.widgets.prose import Prose

if TYPE_CHECKING:
    from towercore.operations.board import Board

_DOT = Content.styled(" · ", MUTED)


class Header(Prose):
    FIXED_SIZE = True
    _board: Board | None = None

    def show_board(self, board: Board) -> None:
        self._board = board
        base = literal_line(board.base) + literal_line(standing_of_base(board), MUTED)
        mode = Content.styled(board.mode, "" if board.mode == "manual" else BUSY)
        tones = [str(row.stage.tone) for row in board.rows]
        needed = len(needs(board))
        counts = (
            (sum(agent.running for agent in board.agents), "working", BUSY),
            (needed, "needs you" if needed == 1 else "need you", WARNING),
            (tones.count("ready"), "ready", GOOD),
        )
        figures = [Content.styled(f"{count} {what}", look) for count, what, look in counts if count]
        if board.cost_usd:
            figures.append(Content(f"${board.cost_usd:.2f}"))
        left = _DOT.join([literal_line(board.name, TITLE), base, mode])
        self.show(spread(left, _DOT.join(figures), self.size.width))

    def on_resize(self) -> None:
        if self._board:
            self.show_board(self._board)
        else:
            self.show(Content.styled("Tower", TITLE))


class Banner(Prose):
    """What is wrong with the state or the config, for as long as it is."""

    _standing = ""

    def say(self, text: str) -> None:
        self._standing = text
        self.warn(None)

    def warn(self, problem: TowerError | None) -> None:
        self.display = bool(problem or self._standing)
        self.set_class(bool(problem), "-problem")
        if problem:
            self.show(
                literal(f"✗ {problem.code}: ", STRONG) + literal(f"{problem.message[:600]} {problem.hint}")
            )
        else:
            self.show(literal(self._standing))


class KeyBar(Prose):
    """Help comes last, and is never the one that is left out."""

    FIXED_SIZE = True
    _hints: Sequence[Hint] = ()
    _ends: Sequence[tuple[int, str]] = ()

    def offer(self, hints: Sequence[Hint]) -> None:
        self._hints, ends, line = hints, [], Content()
        last = self._piece(Hint("look.help"))
        for hint in hints:
            if (
                line.cell_length + (piece := self._piece(hint)).cell_length + last.cell_length
                <= self.size.width
            ):
                line += piece
                ends.append((line.cell_length, hint.binding_id))
        self._ends = [*ends, (line.cell_length + last.cell_length, "look.help")]
        self.show(line + last)

    def _piece(self, hint: Hint) -> Content:
        key = room_of(self).key_of(hint.binding_id, hint.keys)
        return Content.assemble(
            literal_line(key, KEY), (f" {hint.label or COMMANDS[hint.binding_id].label}  ", MUTED)
        )

    def on_resize(self) -> None:
        self.offer(self._hints)

    async def on_click(self, event: events.Click) -> None:
        wanted = next((id_ for end, id_ in self._ends if event.x <= end), None)
        for node, binding, *_ in self.screen.active_bindings.values():
            if wanted and binding.id == wanted:
                await self.app.run_action(binding.action, node)
                return
