"""Shows a tail: reads the pages around the cursor, and keeps the cursor's place as they come and go."""

from collections.abc import Sequence
from pathlib import Path

from textual.content import Content

from towertui.widgets.background import Chore, in_background
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import component_classes
from towertui.widgets.pager.fitting import ending
from towertui.widgets.pager.painter import Cell
from towertui.widgets.pager.view import Pager
from towertui.widgets.pager.viewport import START, Spot
from towertui.widgets.tail.layout import Layout
from towertui.widgets.tail.pages import Page, Source
from towertui.widgets.tail.rows import GAP
from towertui.widgets.tail.window import Window

_LOOKS = "thought message sender state rule heading code bold italic link"
_AGENT_LOOKS = [f"agent-{number}" for number in range(1, 6)]


class TailBody(Pager):
    COMPONENT_CLASSES = component_classes("tail", _LOOKS, *_AGENT_LOOKS)

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.window = Window(())
        self.rows = Layout()
        self.following = True
        self._when_empty = ""
        self._reading = Chore(self, self._read)

    def follow_transcripts(
        self, transcripts: Sequence[tuple[str, Path]], when_empty: str = "Nothing yet."
    ) -> None:
        """Shows (name, path) pairs, merged by time. Giving the same ones again keeps the operator's place."""
        self._open([Source(name, path) for name, path in transcripts], when_empty)

    def follow_log(self, name: str, path: Path, when_empty: str = "No output yet.") -> None:
        self._open([Source(name, path, plain=True)], when_empty)

    def grew(self) -> None:
        """Cheap, however often it is called: reads are coalesced."""
        self.window.grown = True
        self._reading.wake()

    def section_count(self) -> int:
        return len(self.rows.blocks)

    def section_height(self, section: int) -> int:
        return len(self.rows.rows(section))

    def cells(self, spot: Spot, width: int) -> list[Cell]:
        row, label = self.rows.rows(spot.section)[spot.row], self._label_width
        text = Cell(self.matches_marked(row.content), width - label, (row.look,))
        return [Cell(self._label(spot), label), text] if label else [text]

    def status(self) -> tuple[Content, Content]:
        sources = self.window.sources
        if not sources:
            return Content(), Content()
        name = literal_line(sources[0].name if len(sources) == 1 else f"{len(sources)} agents")
        if self.following:
            return name, Content("following")
        return name, Content.styled("paused", "text--warning") + self.key_hint("pager.end", "resumes")

    def on_mount(self) -> None:
        self._reading.wake()

    def resized(self) -> None:
        y = self.viewport.cursor_y
        self.viewport.height = max(1, self.size.height - 1)
        self._fit()
        self.settle(self.viewport.cursor, y)

    def settle(self, cursor: Spot, y: int) -> None:
        """For whatever changes the rows."""
        if self.following:
            cursor, y = self.viewport.end, self.viewport.height
        self.viewport.place(cursor, y)
        self.redraw()
        self._reading.wake()

    def take(self, page: Page) -> None:
        cursor, y, before = self.viewport.cursor, self.viewport.cursor_y, self.rows.blocks
        below = self.section_height(cursor.section) - cursor.row if before else 0
        self.window.take(page, cursor.section, self._margin)
        blocks = self.rows.blocks = self.window.blocks
        self.absence = ("loading", "Reading") if self.window.pages[0].older else ("empty", self._when_empty)
        if page.goes == "instead" or not before or self.following:
            self.settle(START, 0)
            return
        held = before[cursor.section]
        index = next((i for i, block in enumerate(blocks) if held in (block, block.ending)), cursor.section)
        # The first block gains a gap above it when there is one before it.
        row = self.section_height(index) - below if cursor.section == 0 < index else cursor.row
        self.settle(Spot(index, row), y)

    @property
    def _margin(self) -> int:
        return 2 * self.viewport.height

    @property
    def _label_width(self) -> int:
        names = [literal_line(source.name).cell_length for source in self.window.sources]
        return min(max(names) + 2, max(4, self.size.width // 4)) if len(names) > 1 else 0

    def _label(self, spot: Spot) -> Content:
        """Names the agent wherever another one spoke last, and on the top row."""
        blocks, rows = self.rows.blocks, self.rows.rows(spot.section)
        source, room = blocks[spot.section].source, self._label_width - 2
        if rows[spot.row] is GAP:
            return Content()
        starts = spot.row == (rows[0] is GAP) and (spot.row or blocks[spot.section - 1].source != source)
        name = self.window.sources[source].name if starts or spot == self.viewport.top else ""
        label = ending(literal_line(name), room)
        look = f"tail--{_AGENT_LOOKS[source % len(_AGENT_LOOKS)]}"
        return (label.pad_left(room - label.cell_length) + "▕").stylize(look)

    def _fit(self) -> None:
        self.rows.width = max(10, (self.size.width or self.rows.width) - self._label_width - 2)

    def _open(self, sources: list[Source], when_empty: str) -> None:
        self._when_empty = when_empty
        if not sources or sources != self.window.sources:
            self.window, self.rows, self.following = Window(sources), Layout(), True
            self.absence = ("loading", "Reading") if sources else ("empty", when_empty)
            self._fit()
            self.settle(START, 0)
        self.grew()

    async def _read(self) -> bool:
        window, following = self.window, self.following
        if not (read := window.next_read(self.viewport.cursor.section, self._margin, following)):
            return False
        try:
            page = await in_background(read)
        except OSError as error:
            if window is not self.window:
                return True
            self.window, self.rows.blocks, self.following = Window(window.sources), [], True
            self.absence = ("failed", f"Cannot read {error.filename}: {error.strerror}")
            self.redraw()
            return False
        if window is not self.window:
            return True
        if page.goes == "instead" and window.pages and not self.following:
            window.grown = True  # paused during a skip to the end, which must not happen now
        else:
            self.take(page)
        return True
