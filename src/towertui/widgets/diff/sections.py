"""The parts of a diff, in the order in which they are shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from towercore.git.changes import Change
from towertui.widgets.diff.description import Diff, Remark, viewed_blob


class Section(NamedTuple):
    kind: Literal["commits", "remarks", "file", "divider", "uncommitted"]
    change: Change | None = None
    remarks: Sequence[Remark] = ()
    viewed: bool = False
    out_of_scope: bool = False

    @property
    def key(self) -> tuple[str, str]:
        """The same from one refresh to the next."""
        return self.kind, self.change.path if self.change else ""


def sections_of(diff: Diff) -> list[Section]:
    remarks: dict[str | None, list[Remark]] = defaultdict(list)
    for remark in diff.remarks:
        remarks[remark.item.path].append(remark)

    def strays(change: Change) -> bool:
        return change.path in diff.out_of_scope or change.old_path in diff.out_of_scope

    sections = [
        Section("file", c, remarks.pop(c.path, ()), diff.viewed.get(c.path) == viewed_blob(c), strays(c))
        for c in diff.changes
    ]
    if diff.uncommitted:
        sections.append(Section("divider"))
        sections += [Section("uncommitted", c, out_of_scope=strays(c)) for c in diff.uncommitted]
    if homeless := [remark for some in remarks.values() for remark in some]:
        sections.insert(0, Section("remarks", remarks=homeless))
    if sections and diff.commits:
        sections.insert(0, Section("commits"))
    return sections
