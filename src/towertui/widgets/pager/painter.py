"""Turns text into strips. A span's style is the name of a component class, so every look is in the CSS."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.cache import LRUCache
from textual.content import Content
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

Layers = tuple[str | Style, ...]


class Cell(NamedTuple):
    """Part of a row, padded or cut to `width`."""

    content: Content
    width: int
    looks: tuple[str, ...] = ()
    scrolled: int = 0


class Painter:
    def __init__(self, widget: Widget) -> None:
        self._widget = widget
        self._styles: LRUCache[Layers, RichStyle] = LRUCache(2048)
        self._rows: LRUCache[object, Strip] = LRUCache(256)

    def forget_styles(self) -> None:
        self._styles.clear()
        self._rows.clear()

    def paint(self, cells: Iterable[Cell], *overlay: str) -> Strip:
        cells = [cell for cell in cells if cell.width > 0]
        key = (overlay, *((it.content.plain, *it.content.spans, *it[1:]) for it in cells))
        if (row := self._rows.get(key)) is None:
            segments = [segment for it in cells for segment in self._cell(it, (*it.looks, *overlay))]
            row = self._rows[key] = Strip(segments, sum(cell.width for cell in cells))
        return row

    def _cell(self, cell: Cell, base: Layers) -> Iterable[Segment]:
        end = cell.scrolled + cell.width
        text = cell.content.plain[: 2 * end + 1]  # enough, even with combining marks
        layers = [base] * len(text)
        for start, stop, style in cell.content.spans:
            layers[start:stop] = [(*below, style) for below in layers[start:stop]]
        segments, start = [], 0
        for layer, run in groupby(layers):
            stop = start + len(list(run))
            segments.append(Segment(text[start:stop], self._style(layer)))
            start = stop
        room = end - sum(segment.cell_length for segment in segments)
        if room >= 0 and not cell.scrolled:  # as nearly all are; a strip is costly to make
            return [*segments, Segment(" " * room, self._style(base))] if room else segments
        strip = Strip(segments)
        if room >= 0:
            return strip.crop_extend(cell.scrolled, end, self._style(base))
        ellipsis = Strip([Segment("…", self._style((*base, "text--muted")))])
        return strip.crop(cell.scrolled, end - 1) + ellipsis

    def _style(self, layers: Layers) -> RichStyle:
        if (style := self._styles.get(layers)) is None:
            names = [layer for layer in layers if isinstance(layer, str) and layer]
            style = self._widget.get_visual_style(*names).rich_style
            if "pager--match" not in names:
                style = sum((layer.rich_style for layer in layers if isinstance(layer, Style)), style)
            self._styles[layers] = style
        return style
