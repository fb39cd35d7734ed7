"""Writes an agent's transcript, and reads it from the end or as it grows."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from towercore.model import limits
from towercore.model.text import one_line, without_colour
from towercore.model.transcript import Entry
from towercore.store.entries import entry_lines, parsed
from towercore.store.journal import end_of, lines_after, lines_before, older_file

_SUMMARY_CHARACTERS = 100


class TranscriptWriter:
    """Unbuffered, so that readers see each entry at once and a crash loses none."""

    _torn: bool

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._open()

    def write(self, entry: Entry) -> None:
        # The time comes first: a file's first bytes are how readers tell it from its successor.
        stamped: Entry = {"at": round(time.time(), 6), **entry}
        lines = entry_lines(stamped)
        with self._lock:
            if self._size and self._size + len(lines) > limits.TRANSCRIPT_BYTES:
                self._rotate()
            if self._torn:
                lines = b"\n" + lines
            self._torn = True  # until all of it is written, which a full disk can prevent
            while lines:
                written = self._file.write(lines)
                self._size += written
                lines = lines[written:]
            self._torn = False

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def _open(self) -> None:
        self._file = self._path.open("a+b", buffering=0)
        self._size = os.fstat(self._file.fileno()).st_size
        self._torn = self._size > 0 and os.pread(self._file.fileno(), 1, self._size - 1) != b"\n"

    def _rotate(self) -> None:
        self._path.replace(older_file(self._path))
        self._file.close()
        self._open()


class Follower:
    """Holds no file open, so it needs no closing. The transcript need not exist yet."""

    def __init__(self, path: Path, last: int) -> None:
        """It starts that many lines before the end."""
        self._path, self._place, more = path, end_of(path), True
        while last and more:
            stretch = lines_before(path, self._place)
            taken, more = min(last, len(stretch.lines)), stretch.more
            self._place, last = stretch.place(len(stretch.lines) - taken), last - taken

    def read(self) -> list[Entry]:
        """A bounded number of the entries that are new. Empty only when there is none."""
        while True:
            stretch = lines_after(self._path, self._place)
            self._place = stretch.end
            if (entries := list(_entries(stretch.lines))) or not stretch.more:
                return entries


def last_entries(path: Path, count: int) -> list[Entry]:
    """Oldest first."""
    return list(islice(_newest_first(path), count))[::-1]


def activity(path: Path) -> tuple[str, float] | None:
    """What the agent did last, in one short line, and when."""
    at = None
    for entry in islice(_newest_first(path), 50):
        at = at or entry.get("at", 0.0)
        if summary := _summary(entry):
            cut = len(summary) > _SUMMARY_CHARACTERS
            return summary[: _SUMMARY_CHARACTERS - 1] + "…" if cut else summary, at
    return None if at is None else ("", at)


def _summary(entry: Entry) -> str:
    kind, text = entry["kind"], entry["text"]
    if kind == "briefing":
        return "reading its briefing"
    if kind == "message":
        text = f"message from {entry.get('sender', 'tower')}"
    elif kind == "plan":
        current = (step["text"] for step in entry.get("steps", []) if step["status"] == "in_progress")
        text = next(current, "planning")
    lines = without_colour(text).strip().splitlines() or [""]
    return one_line(" ".join(lines[-1 if kind in ("output", "text", "thought") else 0].split()))


def _newest_first(path: Path) -> Iterator[Entry]:
    place, more = end_of(path), True
    while more:
        place, lines, more, _ = lines_before(path, place, 8 * limits.KIB)
        yield from _entries(reversed(lines))


def _entries(lines: Iterable[bytes]) -> Iterator[Entry]:
    return filter(None, map(parsed, lines))
