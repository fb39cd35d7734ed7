"""Draws a pager: its rows, its cursor, and the bar beneath them."""

import re
from itertools import zip_longest
from typing import Literal

from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from towertui.widgets.literal import literal, literal_line
from towertui.widgets.looks import TEXT_LOOKS, component_classes
from towertui.widgets.pager.fitting import spread, wrapped
from towertui.widgets.pager.painter import Cell, Painter
from towertui.widgets.pager.viewport import Spot, Viewport

Absence = Literal["loading", "empty", "failed"]

_SIGNS = {"loading": "… ", "empty": "", "failed": "✗ "}
_LOOKS = "cursor chosen thumb caret bar match loading empty failed"
_CHANGE_LOOKS = "added removed added-word removed-word"


class Surface(Widget, can_focus=True):
    """A subclass supplies sections of rows, and is asked only for those on screen."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES = component_classes("pager", _LOOKS, _CHANGE_LOOKS) | TEXT_LOOKS
    HAS_BAR = True

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.viewport = Viewport(self.section_count, self.section_height)
        self.painter = Painter(self)
        self.pattern: re.Pattern[str] | None = None
        self.query_text = ""
        self.absence: tuple[Absence, str] = ("loading", "Loading")
        """What to show while there is no section."""
        self._notice = ""
        self._redraw_due = False
        self._fitted_to = Size()
        self._frame: list[Strip] | None = None

    def section_count(self) -> int:
        raise NotImplementedError

    def section_height(self, section: int) -> int:
        raise NotImplementedError

    def cells(self, spot: Spot, width: int) -> list[Cell]:
        raise NotImplementedError

    def status(self) -> tuple[Content, Content]:
        """The two ends of the bar."""
        raise NotImplementedError

    def resized(self) -> None:
        raise NotImplementedError

    def on_resize(self) -> None:
        if self.size and self.size != self._fitted_to:
            self._fitted_to = self.size
            self.resized()
            self._frame = None

    def redraw(self) -> None:
        if not self._redraw_due:
            self._redraw_due = self.call_later(self._redraw_changed_rows)

    def _redraw_changed_rows(self) -> None:
        self._redraw_due = False
        if self._frame is None or not self.size:
            self._frame = None
            self.refresh()
            return
        before, self._frame = self._frame, self._drawn_afresh()
        pairs = enumerate(zip_longest(before, self._frame))
        if changed := [Region(0, y, self.size.width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh(*changed)

    def say(self, notice: str) -> None:
        """Shows in the bar until the next key."""
        if notice != self._notice:
            self._notice = notice
            self.redraw()

    def matches_marked(self, content: Content) -> Content:
        return content.highlight_regex(self.pattern, style="pager--match") if self.pattern else content

    def key_hint(self, binding_id: str, meaning: str) -> Content:
        """Names the key as the operator has mapped it, and only where it would work."""
        for _node, binding, *_ in self.screen.active_bindings.values() if self.has_focus else ():
            if binding.id == binding_id:
                return Content.assemble("  ", (self.app.get_key_display(binding), "text--key"), f" {meaning}")
        return Content()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self.painter.forget_styles()
        self._frame = None

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        self.on_resize()  # Textual sends no such event if the new size was read before it laid the screen out
        if self._frame is None:
            self._frame = self._drawn_afresh()
        return super().render_lines(crop)

    def _drawn_afresh(self) -> list[Strip]:
        width, height = self.size.width, max(0, self.size.height - self.HAS_BAR)
        rows = self.body(width) if self.section_count() else self._absence(width, height)
        blank = self.painter.paint([Cell(Content(), width)])
        bar = [self._bar(width)] if self.HAS_BAR else []
        return [*rows[:height], *[blank] * (height - len(rows)), *bar]

    def render_line(self, y: int) -> Strip:
        return self._frame[y] if self._frame and y < len(self._frame) else Strip.blank(0, self.rich_style)

    def body(self, width: int) -> list[Strip]:
        return [self.row(spot, width) for spot in self.viewport.spots()]

    def row(self, spot: Spot, width: int) -> Strip:
        cells = self.cells(spot, width - 1)
        if spot != self.viewport.cursor or not self.has_focus_within:
            return self.painter.paint([Cell(Content(), 1, cells[0].looks), *cells])
        # The caret finds the cursor where there is no colour.
        caret = Cell(Content.styled("▌", "pager--caret"), 1, cells[0].looks)
        return self.painter.paint([caret, *cells], "pager--cursor")

    def _absence(self, width: int, height: int) -> list[Strip]:
        kind, text = self.absence
        lines = literal(_SIGNS[kind] + text[:2000]).split("\n")
        rows = [row for line in lines for row in wrapped(line, min(width - 4, 72))]
        rows = [Content()] * ((height - len(rows)) // 2) + rows
        centred = (row.pad_left(max(0, width - row.cell_length) // 2) for row in rows)
        return [self.painter.paint([Cell(row, width, (f"pager--{kind}",))]) for row in centred]

    def _bar(self, width: int) -> Strip:
        left, right = self.status()
        if self._notice:
            left, right = literal_line(self._notice, "text--warning"), Content()
        elif self.pattern:
            left = literal_line(f"/{self.query_text}", "text--strong")
            left += self.key_hint("pager.next-match", "next") + self.key_hint("pager.previous-match", "back")
        return self.painter.paint([Cell(spread(left, right, width - 2).pad_left(1), width, ("pager--bar",))])
