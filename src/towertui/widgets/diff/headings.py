"""How a section is named: above its rows, in the file list, and summed up in the bar."""

from bisect import bisect_right

from textual.content import Content

from towercore.model.text import counted
from towertui.widgets.diff.document import Document
from towertui.widgets.diff.sections import Section
from towertui.widgets.literal import literal_line
from towertui.widgets.pager.changed_lines import tally
from towertui.widgets.pager.fitting import ending, spread

_LETTERS = {
    "added": ("A", "text--good"),
    "deleted": ("D", "text--bad"),
    "modified": ("M", "text--warning"),
    "renamed": ("R", "diff--function"),
    "retyped": ("T", "diff--function"),
}
_ROOMY = 64
_SNUG = 38


def heading(document: Document, index: int, width: int) -> Content:
    section = document.sections[index]
    if section.kind == "divider":
        return _title(document, section) + Content.styled(" · not part of what lands", "text--muted")
    fold = Content.styled("▸ " if document.is_folded(index) else "▾ ", "text--muted")
    return fold + _named(document, section, width - 3, spelt_out=width >= _ROOMY, listed=False)


def list_entry(document: Document, index: int, width: int) -> Content:
    return _named(document, document.sections[index], width, spelt_out=False, listed=True)


def summary(document: Document, index: int, width: int) -> tuple[Content, Content]:
    diff, files = document.diff, document.files
    left = literal_line(diff.label)
    if number := diff.commit_number:
        left = literal_line(f"Commit {number}/{len(diff.commits)} · {diff.commits[number - 1].subject[:200]}")
    if not files:
        return left, Content()
    parts = [Content(f"file {max(1, bisect_right(files, index))}/{len(files)}")]
    committed = [section for section in document.sections if section.kind == "file"]
    if width >= _ROOMY and (viewed := sum(section.viewed for section in committed)):
        parts.append(Content(f"{viewed} viewed"))
    known = [counts for section in committed if (counts := document.counts(section))]
    if len(known) == len(committed):
        parts.append(tally(sum(added for added, _ in known), sum(removed for _, removed in known)))
    return left, Content("  ").join(part for part in parts if part)


def _title(document: Document, section: Section) -> Content:
    if section.kind == "divider":
        return Content.styled("Uncommitted", "text--warning")
    if section.kind == "commits":
        return Content.styled(counted(len(document.diff.commits), "commit"), "text--muted")
    return Content("Other comments")


def _named(document: Document, section: Section, width: int, spelt_out: bool, listed: bool) -> Content:
    marks = []
    if section.out_of_scope:
        words = " out of scope" if spelt_out else " scope" if width >= _SNUG else ""
        marks.append(Content.styled(f"✗{words}", "text--bad"))
    if section.kind == "uncommitted" and not listed:
        marks.append(Content.styled("uncommitted" if spelt_out else "*", "text--warning"))
    if count := len(section.remarks):
        marks.append(Content.styled(counted(count, "comment") if spelt_out else f"●{count}", "text--key"))
    if section.viewed:
        marks.append(Content.styled("✓ viewed" if spelt_out else "✓", "text--good"))
    if counts := document.counts(section):
        marks.append(tally(*counts))
    right = Content("  " if spelt_out else " ").join(mark for mark in marks if mark)
    if not section.change:
        return spread(_title(document, section), right, width)

    folder, slash, name = section.change.path.rpartition("/")
    look = "text--muted" if section.viewed else "" if listed else "text--strong"
    path = literal_line(folder + slash, "text--muted") + literal_line(name, look)
    room = max(1, width - right.cell_length - 3)
    return spread(Content.assemble(_LETTERS[section.change.status], " ", ending(path, room)), right, width)
