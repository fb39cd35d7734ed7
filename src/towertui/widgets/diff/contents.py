"""The files whose diffs have been read, kept within a budget."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain

from textual.content import Span

from towercore.git.changes import Change
from towercore.git.diffs import FileDiff, file_diffs
from towercore.git.hunks import Line
from towercore.git.run import Git
from towercore.model.limits import MIB
from towertui.widgets.literal import literal_text
from towertui.widgets.pager.changed_lines import Pair, paired, twins

LINE_CHARACTERS = 4000

_BUDGET = 96 * MIB
_BATCH = 2 * MIB
_LINE_OVERHEAD = 400


def shown(text: str) -> str:
    """A line of a file as it is drawn."""
    rest = len(text) - LINE_CHARACTERS
    return literal_text(text[:LINE_CHARACTERS]) + (f" … {rest:,} more characters" if rest > 0 else "")


class LoadedFile:
    def __init__(self, diff: FileDiff) -> None:
        self.diff = diff
        lines = list(chain.from_iterable(hunk.lines for hunk in diff.hunks))
        self.cut_lines = len([line for line in lines if len(line.text) > LINE_CHARACTERS])
        old, new = diff.versions.old, diff.versions.new
        self.digits = len(str(max(old.count(b"\n"), new.count(b"\n")) + 1))
        self.weight = 2 * (len(old) + len(new)) + _LINE_OVERHEAD * (len(lines) + 1)
        self.colours: dict[tuple[bool, int], list[list[Span]]] = {}
        """Syntax colours for each line, by side and chunk."""
        self.twins: dict[Line, Line] = {}
        """Like the colours, these come a moment after the text."""

    def find_twins(self) -> None:
        if self.diff.added and self.diff.removed and not self.colours:
            self.twins = twins([pair for pairs in self.pairs for pair in pairs])

    @cached_property
    def pairs(self) -> list[list[Pair]]:
        return [list(paired(hunk.lines)) for hunk in self.diff.hunks]


def read_files(git: Git, changes: Sequence[Change]) -> list[LoadedFile]:
    """Stops early after a large file, so that it is shown without waiting for the rest."""
    files, weight = [], 0
    for diff in file_diffs(git, changes):
        files.append(file := LoadedFile(diff))
        if (weight := weight + file.weight) > _BATCH:
            break
    return files


class Contents:
    def __init__(self) -> None:
        self.files: dict[Change, LoadedFile] = {}
        self.counts: dict[Change, tuple[int, int]] = {}
        """These outlast their files."""

    def missing(self, on_screen: Sequence[Change], nearby: Sequence[Change]) -> list[Change]:
        """Reading ahead stops short of the budget, or it would evict what it had just read."""
        missing, weight = [change for change in on_screen if change not in self.files], 0
        for change in nearby:
            if file := self.files.get(change):
                weight += file.weight
            elif weight < _BUDGET // 4:
                missing.append(change)
        return list(dict.fromkeys(missing))

    def add(self, files: Sequence[LoadedFile], keep: Collection[Change]) -> None:
        for file in files:
            self.files[file.diff.versions.change] = file
            self.counts[file.diff.versions.change] = (file.diff.added, file.diff.removed)
        weight = sum(file.weight for file in self.files.values())
        for change in list(self.files):
            if weight <= _BUDGET:
                break
            if change not in keep and self.files[change] not in files:
                weight -= self.files.pop(change).weight
