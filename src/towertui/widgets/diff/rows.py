"""Lays a section out as rows. Lines of code stay as they were read, because there may be very many."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from towercore.git.changes import Change
from towercore.git.hunks import Hunk, Line
from towercore.model.text import counted
from towertui.widgets.diff.contents import LINE_CHARACTERS, LoadedFile
from towertui.widgets.diff.description import Commit, Diff, Remark
from towertui.widgets.literal import literal, literal_line
from towertui.widgets.pager.changed_lines import Pair
from towertui.widgets.pager.fitting import wrapped

_MODES = {"100644": "a plain file", "100755": "executable", "120000": "a link", "160000": "a submodule"}


class Label(NamedTuple):
    content: Content
    look: str = ""
    about: Hunk | Remark | Commit | None = None
    leads: bool = True
    """Whether it is the first row about that."""


Row = Line | Pair | Label

HEADING = Label(Content())
LOADING = Label(Content.styled(" … Loading", "pager--loading"))


def lines_of(row: Row) -> list[Line]:
    """The new side first."""
    if isinstance(row, Pair):
        return [line for line in (row.new, row.old) if line]
    return [row] if isinstance(row, Line) else []


def about(row: Row) -> Hunk | Remark | Commit | None:
    return row.about if isinstance(row, Label) else None


def commit_rows(diff: Diff) -> Iterator[Row]:
    for commit in diff.commits:
        mark = " ● " if commit.sha == diff.commit else "   "
        sha = (f"{mark}{commit.sha[:7]} ", "diff--constant")
        yield Label(Content.assemble(sha, literal_line(commit.subject[:LINE_CHARACTERS])), about=commit)


def remark_rows(remark: Remark, width: int, place: str = "") -> Iterator[Row]:
    look, item = "diff--draft" if remark.draft else "diff--remark", remark.item
    title = Content.assemble(
        (item.priority, "text--bad" if item.priority == "p1" else "text--warning"),
        literal_line(f" {'your draft' if remark.draft else remark.author}", "text--strong"),
        literal_line(f" · {place}" if place else "", "text--muted"),
        (" · outdated" if remark.outdated else "", "text--warning"),
    )
    lines = [title, *literal(item.text).split("\n")]
    for index, row in enumerate(row for line in lines for row in wrapped(line, width - 4)):
        yield Label(Content.assemble((" ┃ ", f"{look}-edge"), row), look, remark, leads=index == 0)


def file_rows(file: LoadedFile, remarks: Sequence[Remark], width: int, side_by_side: bool) -> list[Row]:
    by_line: dict[int | None, list[Remark]] = defaultdict(list)
    for remark in remarks:
        by_line[None if remark.outdated else remark.item.line].append(remark)

    code: list[Row] = []
    for index, hunk in enumerate(file.diff.hunks):
        code.append(Label(literal_line(f" {hunk.header}"), "diff--hunk", hunk))
        rows: Sequence[Line | Pair] = file.pairs[index] if side_by_side else hunk.lines
        if not by_line:
            code += rows
            continue
        for row in rows:
            code.append(row)
            line = row.new if isinstance(row, Pair) else row
            for remark in by_line.pop(line.new, ()) if line else ():
                code += remark_rows(remark, width)

    notes = (row for note in _notes(file) for row in wrapped(literal_line(note), width - 2))
    above: list[Row] = [Label(note.pad_left(1), "diff--note") for note in notes]
    for remark in (remark for unplaced in by_line.values() for remark in unplaced):
        above += remark_rows(remark, width, f"line {remark.item.line}" if remark.item.line else "")
    return above + code


def _notes(file: LoadedFile) -> Iterator[str]:
    change, obstacle = file.diff.versions.change, file.diff.versions.obstacle
    if change.old_path:
        yield f"Renamed from {change.old_path}"
    if mode := _mode_note(change):
        yield mode
    if obstacle:
        yield obstacle
    elif not file.diff.hunks and change.status in ("added", "deleted"):
        yield "An empty file."
    if file.cut_lines:
        yield f"{counted(file.cut_lines, 'long line')} cut at {LINE_CHARACTERS:,} characters."


def _mode_note(change: Change) -> str:
    old, new = (_MODES.get(mode, mode) for mode in (change.old_mode, change.new_mode))
    if change.status == "added":
        return "" if change.new_mode == "100644" else f"Added as {new}."
    return "" if change.status == "deleted" or old == new else f"Was {old}, now {new}."
