"""Shows a diff: reads the files near the cursor, and keeps the cursor's place as they arrive or change."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from textual.content import Content
from textual.strip import Strip

from towercore.git.changes import Change
from towercore.model.errors import TowerError
from towertui.widgets.background import Chore, in_background
from towertui.widgets.diff.code import CodeDrawing
from towertui.widgets.diff.contents import read_files
from towertui.widgets.diff.description import Diff
from towertui.widgets.diff.document import Document
from towertui.widgets.diff.file_list import FileList
from towertui.widgets.diff.headings import heading, summary
from towertui.widgets.diff.rows import HEADING, Label, lines_of
from towertui.widgets.diff.seeking import Search
from towertui.widgets.diff.syntax import SYNTAX_LOOKS, chunk_of, colour_chunk
from towertui.widgets.looks import component_classes
from towertui.widgets.pager.painter import Cell
from towertui.widgets.pager.surface import Absence
from towertui.widgets.pager.view import Pager
from towertui.widgets.pager.viewport import Spot

_LOOKS = "heading divider hunk note number rule absent current draft draft-edge remark remark-edge"


class DiffBody(Pager):
    COMPONENT_CLASSES = component_classes("diff", _LOOKS, SYNTAX_LOOKS)

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.document: Document | None = None
        self.file_list = FileList()
        self.side_by_side = False
        self.scrolled = 0
        self._refreshed: Document | None = None
        self._search: Search | None = None
        self._reading = Chore(self, self._read)
        self._colouring = Chore(self, self._colour)

    def show(self, diff: Diff) -> None:
        """Keeps the operator's place if this is the same mission and the same choice of commit."""
        earlier, document = self.document, Document(diff, self.document)
        self.absence = ("empty", diff.when_empty)
        self._search = self._refreshed = None
        same = earlier and (earlier.diff.mission_id, earlier.diff.commit) == (diff.mission_id, diff.commit)
        if same and self.section_count():
            self._refreshed = document
            self._adopt_refreshed()
        else:
            self.document, self.scrolled = document, 0
            self._lay_out()
            self.viewport.place(Spot(document.files[0] if document.files else 0, 0), self.viewport.height)
        self.changed()

    def show_loading(self, message: str = "Reading the diff") -> None:
        self._show_nothing("loading", message)

    def show_empty(self, message: str) -> None:
        self._show_nothing("empty", message)

    def show_failure(self, message: str) -> None:
        self._show_nothing("failed", message)

    def section_count(self) -> int:
        return len(self.document.sections) if self.document else 0

    def section_height(self, section: int) -> int:
        return len(self.document.rows(section)) if self.document else 1

    def status(self) -> tuple[Content, Content]:
        if not self.document:
            return Content(), Content()
        return summary(self.document, self.viewport.cursor.section, self.size.width)

    def body(self, width: int) -> list[Strip]:
        assert self.document
        viewport, files = self.viewport, self.file_list
        rows = [] if files.alone else [self.row(spot, width - files.width) for spot in self.drawn_spots()]
        if not files.width:
            return rows
        entries = files.strips(self.document, viewport.cursor.section, viewport.height, self.painter)
        return [Strip.join([entry, *rows[y : y + 1]]) for y, entry in enumerate(entries)]

    def drawn_spots(self) -> list[Spot]:
        """The top row gives way to its file's heading."""
        top, *rest = self.viewport.spots()
        return [top if top == self.viewport.cursor else Spot(top.section, 0), *rest]

    def cells(self, spot: Spot, width: int) -> list[Cell]:
        assert self.document
        row, file = self.document.row(spot), self.document.file(spot.section)
        if row is HEADING:
            look = (
                "diff--divider" if self.document.sections[spot.section].kind == "divider" else "diff--heading"
            )
            return [Cell(self.matches_marked(heading(self.document, spot.section, width)), width, (look,))]
        if isinstance(row, Label):
            return [Cell(self.matches_marked(row.content), width, (row.look,))]
        assert file
        return CodeDrawing(file, self.scrolled, self.matches_marked).cells(row, width)

    def resized(self) -> None:
        with self.keeping_place():
            self.viewport.height = max(1, self.size.height - 1)

    def moved(self) -> None:
        self._search = None
        self.changed()

    def changed(self) -> None:
        self.redraw()
        self._reading.wake()
        self._colouring.wake()

    @contextmanager
    def keeping_place(self) -> Iterator[None]:
        """For whatever changes the rows."""
        mark = (
            self.document.bookmark(self.viewport.cursor) if self.document and self.section_count() else None
        )
        y = self.viewport.cursor_y
        yield
        self._lay_out()
        if self.document and mark:
            self.viewport.place(self.document.find(mark), y)
        self.changed()

    def seek(self, search: Search) -> None:
        """Moves to what it finds, at once or when the files on its way have been read."""
        assert self.document
        spot = search.advance(self.document)
        self._search = search if search.waiting_for else None
        if spot:
            if spot.row:
                self.document.folds[self.document.sections[spot.section].key] = False
            self.viewport.jump(spot)
            self.arrived()
        elif not search.waiting_for:
            self.say(search.when_none)
        self.changed()

    def arrived(self) -> None:
        """Called when a search has moved the cursor."""

    def _show_nothing(self, kind: Absence, message: str) -> None:
        self.document = self._refreshed = self._search = None
        self.absence = (kind, message)
        self.redraw()

    def _lay_out(self) -> None:
        self.file_list.fit(self.size.width, self.side_by_side)
        if self.document:
            beside = 0 if self.file_list.alone else self.file_list.width
            self.document.lay_out(max(20, self.size.width - beside - 1), self.side_by_side)

    def _on_screen(self, document: Document) -> list[Change]:
        """The files of `document` that are on screen, or will be when it is."""
        assert self.document
        spots = [self.viewport.cursor, *self.viewport.spots()] if self.section_count() else []
        keys = dict.fromkeys(self.document.sections[spot.section].key for spot in spots)
        indexes = [document.index_of[key] for key in keys if key in document.index_of]
        return document.changes([index for index in indexes if not document.is_folded(index)])

    def _adopt_refreshed(self) -> None:
        """The old diff stays until the new one can be drawn, so that nothing flickers."""
        if (refreshed := self._refreshed) and not refreshed.contents.missing(self._on_screen(refreshed), ()):
            with self.keeping_place():
                self.document, self._refreshed, self._search = refreshed, None, None

    async def _read(self) -> bool:
        self._adopt_refreshed()
        if not (document := self._refreshed or self.document):
            return False
        here, reach = self.viewport.cursor.section, self.viewport.height
        needed = [*(self._search.waiting_for if self._search else ()), *self._on_screen(document)]
        nearby = document.changes([*range(here, here + reach), *range(here - 1, here - reach, -1)])
        if not (missing := document.contents.missing(needed, nearby)):
            return False
        try:
            files = await in_background(partial(read_files, document.diff.git, missing))
        except (TowerError, OSError) as error:
            if document in (self.document, self._refreshed):
                self.show_failure(TowerError.wrapping(error).message)
            return True
        with self.keeping_place():
            keep = {*needed[:1], *self._on_screen(self.document)} if self.document else set()
            document.contents.add(files, keep)
        if self._search:
            self.seek(self._search)
        return True

    async def _painted(self) -> None:
        """Colouring would take the interpreter from the frame that shows the text."""
        painted = asyncio.Event()
        if self.call_after_refresh(painted.set):
            await painted.wait()

    async def _colour(self) -> bool:
        for spot in self.viewport.spots() if self.document else ():
            if self.document and (file := self.document.file(spot.section)):
                chunks = {chunk_of(line) for line in lines_of(self.document.row(spot)) if line.sign != "\\"}
                for chunk in chunks - file.colours.keys():
                    await self._painted()
                    await in_background(file.find_twins)
                    file.colours[chunk] = await in_background(partial(colour_chunk, file, chunk))
                    self.redraw()
                    return True
        return False
