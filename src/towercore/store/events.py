"""The log of changes: rows in the database, and the same lines in `activity.jsonl`."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from towercore.store.database import Database

Event = dict[str, Any]


class Events:
    def __init__(self, database: Database, file: Path) -> None:
        self._database, self._file = database, file

    def add(self, type_: str, actor: str, mission_id: str | None, details: dict[str, object]) -> None:
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._insert(
            {"seq": self.last() + 1, "at": at, "type": type_, "actor": actor, "mission_id": mission_id}
            | details
        )

    def _insert(self, event: Event) -> None:
        row = (event["seq"], event["actor"], event["mission_id"], json.dumps(event))
        self._database.query("INSERT INTO events VALUES (?, ?, ?, ?)", row)

    def last(self) -> int:
        return int(self._database.query("SELECT coalesce(max(seq), 0) FROM events")[0][0])

    def read(
        self, mission_id: str | None = None, after: int = 0, last: int = -1, until: int = 2**62
    ) -> list[Event]:
        about = "AND mission_id = ?" if mission_id else "AND ? IS NULL"
        sql = f"SELECT line FROM events WHERE seq > ? AND seq <= ? {about} ORDER BY seq DESC LIMIT ?"
        return [
            json.loads(line)
            for (line,) in reversed(self._database.query(sql, (after, until, mission_id, last)))
        ]

    def publish(self) -> None:
        """Appends what the file lacks, which also mends it after a crash."""
        with self._file.open("a+b") as file:
            end, written = _last_whole_line(file.fileno())
            file.truncate(end)
            rows = self._database.query("SELECT line FROM events WHERE seq > ? ORDER BY seq", (written,))
            file.write("".join(f"{line}\n" for (line,) in rows).encode())

    def recover(self) -> list[Event]:
        """Takes back from the file the events that a restored database is too old to hold."""
        recovered = []
        newest = self.last()
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            if (event := _event(line)) and event["seq"] > newest:
                self._insert(event)
                newest = event["seq"]
                recovered.append(event)
        return recovered


def _event(line: bytes) -> Event | None:
    try:
        event = json.loads(line)
    except ValueError:
        return None
    return (
        event if isinstance(event, dict) and {"seq", "type", "actor", "mission_id"} <= event.keys() else None
    )


def _last_whole_line(fd: int) -> tuple[int, int]:
    """Where the last whole line ends, and the last event's number."""
    size, span = os.fstat(fd).st_size, 4096
    while True:
        start = max(0, size - span)
        *lines, torn = os.pread(fd, span, start).split(b"\n")
        for line in reversed(lines[1:] if start else lines):
            if event := _event(line):
                return size - len(torn), event["seq"]
        if not start:
            return size - len(torn), 0
        span *= 8
