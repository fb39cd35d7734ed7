"""A row of the tail."""

from typing import NamedTuple

from textual.content import Content

from towertui.widgets.pager.fitting import spread


class Row(NamedTuple):
    content: Content
    look: str = ""
    folds: bool = False
    """Whether a click on it folds or unfolds its block."""


GAP = Row(Content())


def fold_row(title: Content, size: Content, width: int, opened: bool | None) -> Row:
    """`opened` is None where there is nothing to unfold."""
    mark = Content.styled("  " if opened is None else "▾ " if opened else "▸ ", "text--muted")
    snug = mark.cell_length + title.cell_length + size.cell_length + 2
    return Row(spread(mark + title, size, min(width, snug)), folds=opened is not None)
