"""Reads whole lines, forwards or backwards, from a file that grows and is rotated to one older file."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from towercore.model.limits import KIB

LINE_BYTES = 128 * KIB
"""With its newline. A longer line is read in pieces."""

_HEAD_BYTES = 32


class Place(NamedTuple):
    """A point between two lines. It stays good when its file is rotated."""

    inode: int = 0
    head: bytes = b""
    """How the file starts, because a new file is often given a deleted one's inode."""
    offset: int = 0


BEGINNING = Place()


class Stretch(NamedTuple):
    """Neighbouring lines of one file, each with its newline."""

    start: Place
    lines: list[bytes]
    more: bool
    """Whether there is more to read in the same direction."""
    unfinished: bytes = b""
    """When reading forwards: a last line that has no newline yet."""

    def place(self, index: int) -> Place:
        """The point before `lines[index]`."""
        return self.start._replace(offset=self.start.offset + sum(map(len, self.lines[:index])))

    @property
    def end(self) -> Place:
        return self.place(len(self.lines))


class _File:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        status = os.fstat(descriptor)
        self.size = status.st_size
        self._start = Place(status.st_ino, self.read(0, _HEAD_BYTES))

    def read(self, start: int, end: int) -> bytes:
        return os.pread(self._descriptor, max(0, min(end, self.size) - start), start)

    def at(self, offset: int) -> Place:
        return self._start._replace(offset=offset)

    def holds(self, place: Place) -> bool:
        same = place.inode == self._start.inode and self._start.head.startswith(place.head)
        return same and place.offset <= self.size


def older_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.1")


def end_of(path: Path) -> Place:
    """The point after the last whole line."""
    with _files(path) as files:
        if not files:
            return BEGINNING
        file = files[-1]
        whole = file.read(max(0, file.size - 1), file.size) == b"\n"
        start = file.size if whole else max(0, file.size - LINE_BYTES)
        return file.at(start + file.read(start, file.size).rfind(b"\n") + 1)


def bytes_after(path: Path, place: Place) -> int:
    with _files(path) as files:
        index, offset = _find(files, place)
        return sum(file.size for file in files[index:]) - offset


def lines_after(path: Path, place: Place) -> Stretch:
    """Starts from the oldest line that is left if `place` is no longer on disk."""
    with _files(path) as files:
        if not files:
            return Stretch(place, [], more=False)
        index, offset = _find(files, place)
        if offset == files[index].size and index + 1 < len(files):
            index, offset = index + 1, 0
        file, rotated = files[index], index + 1 < len(files)
        chunk = file.read(offset, offset + LINE_BYTES)
        lines, rest = _split(chunk)
        if not lines and rest and (rotated or len(rest) == LINE_BYTES):
            lines, rest = [rest], b""
        more = rotated or offset + len(chunk) < file.size
        return Stretch(file.at(offset), lines, more, b"" if more else rest)


def lines_before(path: Path, place: Place, most_bytes: int = LINE_BYTES) -> Stretch:
    """Reads past `most_bytes` only to get one whole line."""
    with _files(path) as files:
        index, offset = _find(files, place)
        if offset == 0 and index > 0:
            index, offset = index - 1, files[index - 1].size
        if offset == 0:
            return Stretch(place, [], more=index > 0)
        for reach in (most_bytes, LINE_BYTES):
            start = max(0, offset - reach - 1)
            lines, rest = _split(files[index].read(start, offset))
            lines += [rest] if rest else []
            if start == 0:
                break
            if len(lines) > 1:
                start += len(lines.pop(0))  # its beginning was not read
                break
        return Stretch(files[index].at(start), lines, more=start > 0 or index > 0)


def _split(chunk: bytes) -> tuple[list[bytes], bytes]:
    *lines, rest = chunk.split(b"\n")
    return [line + b"\n" for line in lines], rest


def _find(files: list[_File], place: Place) -> tuple[int, int]:
    return next(((index, place.offset) for index, file in enumerate(files) if file.holds(place)), (0, 0))


@contextmanager
def _files(path: Path) -> Iterator[list[_File]]:
    """Oldest first."""
    with ExitStack() as opened:
        files: list[_File] = []
        # Newest first, so that a rotation in between shows one file twice, and never skips one.
        for name in (path, older_file(path)):
            with suppress(FileNotFoundError):
                file = _File(opened.enter_context(name.open("rb", buffering=0)).fileno())
                if not (files and files[0].holds(file.at(0))):
                    files.insert(0, file)
        yield files
