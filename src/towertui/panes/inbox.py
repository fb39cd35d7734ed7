"""What agents and Tower have to say to the operator."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from towertui.commands import Asked
from towertui.panes.pane import Chosen, Hint, room_of
from towertui.scene import Scene
from towertui.widgets.listing import Entry, Listing, paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import MUTED, STRONG, WARNING
from towertui.widgets.pager.view import CopyRequested, key

if TYPE_CHECKING:
    from towercore.model.message import Message
    from towercore.operations.board import Board

_SIGNS = {"permission": "●", "question": "?", "notice": "!", "message": "·"}


class InboxPane(Listing["Message"]):
    BINDINGS = [
        key("a", "answer('allow')", "Allow once", "inbox.allow"),
        key("exclamation_mark", "answer('always')", "Allow always", "inbox.always"),
        key("D", "answer('deny')", "Deny a request, or dismiss a message", "inbox.deny"),
    ]
    GROWS_IN_FRONT = True
    _board: Board | None = None
    _dealt_with: str | None = None

    @property
    def chosen(self) -> Chosen | None:
        return Chosen(self.selected.mission_id, self.selected.sender) if self.selected else None

    def show(self, board: Board) -> None:
        self._board, self.absence = board, ("empty", "Nothing to answer.")
        self.rebuild(keep_gone=self.has_focus and self.selected_key != self._dealt_with)

    def hints(self, scene: Scene) -> list[Hint]:
        if not (message := self.selected):
            return [Hint("look.next")]
        if message.awaits_answer:
            always = [Hint("inbox.always", "always", "exclamation_mark")] if message.prefix else []
            return [
                Hint("inbox.allow", "allow", "a"),
                *always,
                Hint("inbox.deny", "deny", "D"),
                Hint("look.next"),
            ]
        return [Hint("pager.enter", "reply", "enter"), Hint("inbox.deny", "dismiss", "D"), Hint("look.next")]

    def entries(self, width: int) -> Iterator[Entry[Message]]:
        return (self._entry(message, width) for message in (self._board.inbox if self._board else ()))

    def _entry(self, message: Message, width: int) -> Entry[Message]:
        sender = Content.styled(f"{_SIGNS[message.kind]} ", WARNING) + literal_line(message.sender, STRONG)
        # An agent's last words end with its question.
        lines = message.body.strip().splitlines() or [""]
        gist = literal_line(f" {lines[-1 if message.kind == 'question' else 0][:300]}")

        def opened() -> list[Content]:
            about = Content.styled(f" {message.kind} {message.mission_id or ''}", MUTED)
            return [
                sender + about,
                *paragraph("\n".join([message.body, *message.attachments]), width, indent=2),
            ]

        return Entry([sender + gist], message.id, message, opened)

    def selection_moved(self) -> None:
        self.rebuild()
        if self.chosen:
            self.post_message(self.chosen)

    def _ask(self, flow: str, *arguments: str) -> None:
        if message := self.selected:
            self._dealt_with = message.id
            self.post_message(Asked(flow, message, *arguments))
        else:
            room_of(self).tell("There is nothing to answer here.", "warning")

    def action_answer(self, answer: str) -> None:
        self._ask("inbox.answer", answer)

    def activate(self) -> None:
        self._ask("inbox.reply")

    def action_copy(self) -> None:
        if self.selected:
            self.post_message(CopyRequested(self.selected.body, "the message"))
