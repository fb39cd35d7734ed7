"""What needs the operator, and the bell that says so."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from textual.widget import Widget

from towercore.model.text import one_line

if TYPE_CHECKING:
    from towercore.operations.board import Board

_SETTLING_SECONDS = 2
"""What the autopilot deals with at once is not worth a bell."""


class Need(NamedTuple):
    pane: str
    key: str
    words: str


def needs(board: Board) -> list[Need]:
    """The most pressing first: an agent that is waiting, then mail, then missions that are stuck."""
    mail = sorted(board.inbox, key=lambda message: not message.awaits_answer)
    found = [Need("inbox", it.id, f"{it.sender}: {it.body[:80]}") for it in mail]
    spoken_for = {message.mission_id for message in mail}
    found += [
        Need("missions", row.mission.id, f"{row.mission.id} {row.mission.title}: {row.stage.label}")
        for row in board.rows
        if row.stage.tone == "attention" and row.mission.id not in spoken_for
    ]
    if board.proposal and not any(message.sender == board.proposal.author for message in mail):
        found.append(Need("proposal", board.proposal.author, "A plan awaits your approval"))
    return found


def ready_to_merge(board: Board) -> list[Need]:
    rows = (row for row in board.rows if row.stage.tone == "ready")
    return [Need("missions", row.mission.id, f"{row.mission.id} {row.mission.title}: ready") for row in rows]


class Alerts:
    def __init__(self, owner: Widget) -> None:
        self._owner = owner
        self._current: list[Need] | None = None
        self._known: set[Need] = set()

    def notice(self, board: Board) -> None:
        first = self._current is None
        self._current = needs(board) + (ready_to_merge(board) if board.mode != "auto" else [])
        fresh = [need for need in self._current if need not in self._known]
        self._known = set(self._current)
        if fresh and not first and board.settings and board.settings.ui.notify:
            self._owner.set_timer(_SETTLING_SECONDS, lambda: self._ring(fresh))

    def _ring(self, fresh: list[Need]) -> None:
        app = self._owner.app
        if need := next((need for need in fresh if need in self._known), None):
            app.bell()
            if app._driver and not app.is_headless:  # Textual has no call for the terminal's notification
                app._driver.write(f"\x1b]9;Tower: {one_line(need.words)}\x07")
