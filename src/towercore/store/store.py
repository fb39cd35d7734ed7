"""Everything that Tower remembers. Never run git inside `write`: every other writer would wait for it."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import Protocol

from towercore.model.agent import Agent, AgentState, Mode
from towercore.model.errors import Code, TowerError
from towercore.model.job import Job
from towercore.model.landing import Intent
from towercore.model.ledger import Batch, Finding, Lease, Snapshot
from towercore.model.message import TOWER, Message, MessageKind
from towercore.model.mission import Mission
from towercore.model.plan import Proposal
from towercore.model.receipt import Receipt, Run
from towercore.model.review import Draft, Review
from towercore.process.locks import Lock
from towercore.store import board_file, files
from towercore.store.database import Database
from towercore.store.events import Event, Events
from towercore.store.layout import Layout
from towercore.store.table import Table

ONLY = "only"
"""The key of a record that there is at most one of."""

_ID_FIELDS = ("mission_id", "review", "receipt", "message", "finding", "batch")
_BACKUP_SECONDS = 300
_CHEAP_BACKUP_BYTES = 1024 * 1024


class Log(Protocol):
    def __call__(self, type_: str, mission_id: str | None = None, /, **details: object) -> None: ...


class Store:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.database = db = Database(layout.database, layout.lock("migration"))
        self.events = Events(db, layout.activity)
        id_, name, mission = attrgetter("id"), attrgetter("name"), attrgetter("mission_id")
        self.missions = Table(db, "mission", Mission, id_, live=lambda it: not it.finished)
        self.agents = Table(
            db, "agent", Agent, name, topic=mission, live=lambda it: it.state != AgentState.RETIRED
        )
        self.messages = Table(db, "message", Message, id_, topic=attrgetter("to"), live=lambda it: it.pending)
        self.reviews = Table(db, "review", Review, id_, topic=mission)
        self.drafts = Table(db, "draft", Draft, mission)
        self.receipts = Table(db, "receipt", Receipt, id_, topic=attrgetter("tree"))
        self.runs = Table(db, "run", Run, id_)
        self.intents = Table(db, "intent", Intent, lambda _: ONLY)
        self.proposals = Table(db, "proposal", Proposal, lambda _: ONLY)
        self.jobs = Table(db, "job", Job, id_, live=lambda it: it.answer is None)
        self.findings = Table(db, "finding", Finding, id_, live=lambda it: not it.settled)
        self.batches = Table(db, "batch", Batch, id_, live=lambda it: it.status == "open")
        self.leases = Table(db, "lease", Lease, name)
        self.snapshots = Table(db, "snapshot", Snapshot, id_)

    def mission(self, mission_id: str) -> Mission:
        return self.missions.require(mission_id, Code.MISSION_NOT_FOUND)

    @property
    def base(self) -> str:
        return self.value("base")

    @property
    def mode(self) -> Mode:
        return Mode(self.value("mode") or Mode.MANUAL)

    def mark_read(self, wanted: Callable[[Message], object]) -> None:
        for message in self.messages.live():
            if message.state != "read" and wanted(message):
                self.messages.put(message.but(state="read"))

    def outdate(self, mission_id: str | None, *kinds: MessageKind, by: str = "", starting: str = "") -> None:
        """Takes out of the operator's inbox what events have overtaken. `by` is a role."""

        def overtaken(it: Message) -> bool:
            about = (it.to, it.mission_id) == (TOWER, mission_id) and it.kind in kinds
            return about and it.sender.startswith(by) and it.body.startswith(starting)

        self.mark_read(overtaken)

    def problems(self) -> list[str]:
        """Damage to the file. A record that cannot be read raises `state-corrupt`."""
        if not (found := self.database.problems()):
            for table in (it for it in vars(self).values() if isinstance(it, Table)):
                table.all()
        return found

    def value(self, key: str) -> str:
        rows = self.database.query("SELECT value FROM meta WHERE key = ?", (key,))
        return str(rows[0][0]) if rows else ""

    def set_value(self, key: str, value: object) -> None:
        self.database.query("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, str(value)))

    def last_number(self, prefix: str) -> int:
        return int(self.value(f"last:{prefix}") or 0)

    def use_number(self, prefix: str, number: int) -> None:
        self.set_value(f"last:{prefix}", max(number, self.last_number(prefix)))

    def new_id(self, prefix: str) -> str:
        self.use_number(prefix, number := self.last_number(prefix) + 1)
        return f"{prefix}{number}"

    def recover_events(self) -> list[Event]:
        """Takes back the events that only the activity log has, so that none of their ids is used again."""
        recovered = self.events.recover()
        for event in recovered:
            for field in _ID_FIELDS:
                if match := re.fullmatch(r"([A-Z]?)(\d+)", str(event.get(field))):
                    self.use_number(match[1], int(match[2]))
        return recovered

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside it all see one instant."""
        if self.database.in_transaction:
            yield
            return
        self.database.query("BEGIN")
        try:
            yield
        finally:
            self._roll_back()

    @contextmanager
    def write(self, actor: str) -> Iterator[Log]:
        """One transaction; a nested one joins it. Yields the function that logs an event."""

        def log(type_: str, mission_id: str | None = None, /, **details: object) -> None:
            self.events.add(type_, actor, mission_id, details)

        if self.database.in_transaction:
            yield log
            return
        # SQLite's own lock is not fair: without this one, a writer can starve for seconds.
        with Lock.take(self._layout.lock("store")):
            self.database.query("BEGIN IMMEDIATE")
            before, changes = self._weighty_writes(), self.database.changes
            try:
                yield log
                self.database.query("COMMIT")
            finally:
                self._roll_back()
            if self.database.changes == changes:  # nobody need look again
                return
            weighty = before != self._weighty_writes()
            # The change is safe now. These are copies, and the next write mends them.
            with suppress(OSError):
                self._publish(board=weighty)
        with suppress(OSError, TowerError):
            self._back_up(eagerly=weighty)

    def signal(self) -> None:
        """Tells those who watch that something has changed."""
        pulse = os.open(self._layout.pulse, os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            os.write(pulse, os.urandom(8))
        finally:
            os.close(pulse)

    def pulse(self) -> bytes:
        """Differs after each `signal`."""
        return self._layout.pulse.read_bytes() if self._layout.pulse.exists() else b""

    def _weighty_writes(self) -> int:
        """Changes to what people decided, which nothing could work out again."""
        tables = (self.missions, self.reviews, self.findings, self.batches, self.leases, self.snapshots)
        return sum(table.writes for table in tables)

    def _roll_back(self) -> None:
        if self.database.in_transaction:
            self.database.query("ROLLBACK")

    def _publish(self, *, board: bool) -> None:
        self.events.publish()
        self.signal()
        if board or not self._layout.board.exists():
            text = board_file.render(self.missions.live(), self.missions.past(board_file.RECENT))
            files.replace(self._layout.board, text)

    def _back_up(self, *, eagerly: bool) -> None:
        with suppress(FileNotFoundError):
            last = self._layout.backup.stat()
            cheap = last.st_size < _CHEAP_BACKUP_BYTES
            if not (eagerly and cheap) and time.time() - last.st_mtime < _BACKUP_SECONDS:
                return
        if lock := Lock.attempt(self._layout.lock("backup")):
            with lock:
                self.database.copy_to(self._layout.backup)
