"""The agents, and what each did last."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from towertui.commands import Asked
from towertui.panes.pane import Chosen, Hint
from towertui.phrases import usage_of
from towertui.scene import Scene
from towertui.widgets.listing import Entry, Listing, paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import BAD, BUSY, MUTED, WARNING
from towertui.widgets.pager.fitting import spread

if TYPE_CHECKING:
    from towercore.operations.board import Board
    from towercore.operations.roster import Seen

_ROOM_FOR_PRESETS = 44
_LOOKS = {"starting": BUSY, "working": BUSY, "idle": MUTED, "failed": BAD, "lost": BAD}


def _opened(line: Content, more: str, width: int) -> list[Content]:
    return [line, *paragraph(more, width, MUTED, 2)]


class RosterPane(Listing["Seen"]):
    GROWS_IN_FRONT = True
    _board: Board | None = None

    @property
    def chosen(self) -> Chosen | None:
        return Chosen(self.selected.mission_id, self.selected.name) if self.selected else None

    def show(self, board: Board) -> None:
        self._board, self.absence = board, ("empty", "No agent is on a mission.")
        self.rebuild()

    def hints(self, scene: Scene) -> list[Hint]:
        lost = self.selected and self.selected.state == "lost"
        enter = Hint("pager.enter", "adopt" if lost else "tail", "enter")
        return [
            enter,
            Hint("agent.message"),
            Hint("agent.interrupt"),
            Hint("outside.shell"),
            Hint("look.next"),
        ]

    def entries(self, width: int) -> Iterator[Entry[Seen]]:
        if not (board := self._board):
            return
        names = max((len(agent.name) for agent in board.agents), default=0)
        presets = max((len(agent.preset) for agent in board.agents), default=0)
        for agent in sorted(board.agents, key=lambda it: int((it.mission_id or "M0")[1:])):
            state = "silent" if agent.silent else agent.state
            queued = sum(it.to in agent.mailboxes and it.state == "queued" for it in board.mail)
            doing = agent.activity if agent.running else agent.reason.partition("\n")[0]
            left = Content.assemble(
                f"{agent.name:{names}} ",
                literal_line(f"{agent.preset:{presets}} " if width >= _ROOM_FOR_PRESETS else "", MUTED),
                (f"{state:7} ", _LOOKS.get(state, WARNING)),
                (f"{queued} queued " if queued else "", WARNING),
                literal_line(doing, MUTED),
            )
            line = spread(left, Content.styled(usage_of(agent), MUTED), width)
            more = f"{agent.role} on {agent.preset}\n{f'pid {agent.pid}' if agent.pid else agent.reason}"
            yield Entry([line], agent.name, agent, partial(_opened, line, more.strip(), width))

    def selection_moved(self) -> None:
        if self.chosen:
            self.post_message(self.chosen)

    def activate(self) -> None:
        if agent := self.selected:
            self.post_message(Asked("agent.adopt") if agent.state == "lost" else Asked("look.pane", "tail"))
