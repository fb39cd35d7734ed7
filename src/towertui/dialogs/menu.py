"""One choice from a list, and a page to read, which is a list with nothing to choose."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Offset
from textual.widget import Widget

from towertui.dialogs.dialog import Dialog
from towertui.widgets.listing import Entry, Listing, paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import KEY, MUTED
from towertui.widgets.pager.fitting import wrapped

T = TypeVar("T")


class Option(NamedTuple, Generic[T]):
    value: T
    label: str
    detail: str = ""


class _Lines(Listing[T]):
    def __init__(
        self, entries: Callable[[int], Iterable[Entry[T]]], chosen: Callable[[T | None], None]
    ) -> None:
        super().__init__()
        self._supply, self._chosen = entries, chosen
        self.absence = ("empty", "Nothing matches.")

    def entries(self, width: int) -> Iterable[Entry[T]]:
        return self._supply(width)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return sum(len(entry.lines) for entry in self._supply(max(12, width - 2)))

    def activate(self) -> None:
        self._chosen(self.selected)

    def clicked(self, at: Offset) -> None:
        super().clicked(at)
        if self.selected is not None:
            self.activate()


class Menu(Dialog[T]):
    def __init__(self, title: str, options: Sequence[Option[T]], start_at: int = 0) -> None:
        super().__init__(title, "⏎ choose · esc cancel")
        self._options, self._start_at = options, start_at

    def parts(self) -> Iterable[Widget]:
        lines = _Lines(self._entries, self.finish)
        lines.selected_key = self._start_at
        yield lines

    def _entries(self, width: int) -> Iterable[Entry[T]]:
        for index, option in enumerate(self._options):
            number = Content.styled(f"{index + 1}  " if index < 9 else "   ", KEY)
            label = number + literal_line(option.label)
            detail = paragraph(option.detail, width, MUTED, 3) if option.detail else []
            yield Entry([label, *detail], index, option.value)

    def on_key(self, event: events.Key) -> None:
        if len(event.key) == 1 and "1" <= event.key <= "9" and int(event.key) <= len(self._options):
            event.stop()
            self.finish(self._options[int(event.key) - 1].value)


class Page(Dialog[None]):
    BINDINGS = [Binding("q,question_mark", "close", show=False)]

    def __init__(self, title: str, lines: Callable[[int], Iterable[Content]]) -> None:
        """`lines` is given the width."""
        super().__init__(title, "j k scroll · / filter · esc close", classes="-large")
        self._lines = lines

    def parts(self) -> Iterable[Widget]:
        yield _Lines[None](
            lambda width: [Entry(wrapped(line, width)) for line in self._lines(width)], self.finish
        )
