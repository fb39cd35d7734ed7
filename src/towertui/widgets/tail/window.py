"""The run of pages that is in memory: those around the cursor, within a budget."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from towercore.model.limits import MIB
from towertui.widgets.tail.blocks import Block, with_calls_joined
from towertui.widgets.tail.pages import Page, Source, last_page, page_after, page_before, page_towards_end

_BUDGET = 4 * MIB


class Window:
    def __init__(self, sources: Sequence[Source], opening: Callable[[Sequence[Source]], Page] = last_page):
        self.sources = sources
        self.pages: deque[Page] = deque()
        self.blocks: list[Block] = []
        self.grown = False
        """Whether a file has grown since the end was last looked for."""
        self._opening = opening

    @property
    def behind(self) -> bool:
        return self.grown or not self.pages or self.pages[-1].newer

    def next_read(self, cursor: int, margin: int, following: bool) -> Callable[[], Page] | None:
        """What would bring `margin` blocks on either side of the cursor, if anything."""
        if not self.pages:
            return partial(self._opening, self.sources) if self.sources else None
        if cursor < margin and self.pages[0].older:
            return partial(page_before, self.sources, self.pages[0].starts)
        if self.behind and (following or len(self.blocks) - cursor <= margin):
            self.grown = False
            return partial(page_towards_end if following else page_after, self.sources, self.pages[-1].ends)
        return None

    def take(self, page: Page, cursor: int, margin: int) -> None:
        pages = self.pages
        if page.goes == "instead":
            self.pages = deque([page])
        elif page.goes == "before":
            pages.appendleft(page)
            self._trim(-1, spare=len(self.blocks) - cursor - margin)
        elif page.blocks:
            pages.append(page)
            self._trim(0, spare=cursor - margin)
        else:
            pages[-1] = replace(pages[-1], ends=page.ends, newer=page.newer, unfinished=page.unfinished)
        self.blocks = with_calls_joined(chain.from_iterable(page.blocks for page in self.pages))
        if unfinished := self.pages[-1].unfinished:
            self.blocks.append(unfinished)

    def _trim(self, end: int, spare: int) -> None:
        """Drops pages from one end, as long as they hold fewer than `spare` blocks in all."""
        pages = self.pages
        weight = sum(page.weight for page in pages)
        while weight > _BUDGET and len(pages) > 1 and len(pages[end].blocks) < spare:
            weight, spare = weight - pages[end].weight, spare - len(pages[end].blocks)
            del pages[end]
            pages[end] = replace(pages[end], older=True) if end == 0 else replace(pages[end], newer=True)
