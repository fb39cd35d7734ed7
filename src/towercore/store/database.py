"""The SQLite file: its format, its connections and its backup."""

import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from towercore.model.errors import Code, TowerError
from towercore.process.locks import Lock
from towercore.store.files import draft_of

MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL);
    CREATE TABLE records (
        kind TEXT NOT NULL, key TEXT NOT NULL, topic TEXT, live INTEGER NOT NULL, doc TEXT NOT NULL,
        UNIQUE (kind, key)
    );
    CREATE INDEX records_by_topic ON records (kind, topic);
    CREATE INDEX records_by_life ON records (kind, live);
    CREATE TABLE events (seq INTEGER PRIMARY KEY, actor TEXT NOT NULL, mission_id TEXT, line TEXT NOT NULL);
    CREATE INDEX events_by_mission ON events (mission_id);
    """,
)
"""Script N takes format N to N + 1. A released script is never edited."""

_SIDECARS = ("-wal", "-shm")


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for reached, script in enumerate(MIGRATIONS[version:], version + 1):
        connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {reached}; COMMIT;")


def create(path: Path, meta: dict[str, str]) -> None:
    """The file appears whole, so one that exists and has no format is damaged."""
    draft = draft_of(path)
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        _migrate(connection, 0)
        connection.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
        connection.execute("PRAGMA journal_mode = WAL")
    for suffix in _SIDECARS:  # left by a database that was moved away, they would be replayed into this one
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    draft.replace(path)


def restore(backup: Path, path: Path, set_aside: Path) -> None:
    draft = draft_of(path)
    try:
        with closing(sqlite3.connect(backup)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
            target.execute("PRAGMA journal_mode = WAL")
    except sqlite3.DatabaseError as error:
        draft.unlink(missing_ok=True)
        hint = f"Move {path} and the backup away, and run `tower init`. Branches and worktrees are kept."
        raise TowerError(Code.STATE_CORRUPT, f"The backup is damaged too: {error}.", hint) from None
    for suffix in (*_SIDECARS, ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{set_aside}{suffix}")
    draft.replace(path)


class Database:
    """Each thread gets a connection of its own."""

    def __init__(self, path: Path, migration_lock: Path) -> None:
        self.path = path
        self._migration_lock = migration_lock
        self._local = threading.local()

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            return self._connection().execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            outside = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_PERM")
            environmental = getattr(error, "sqlite_errorname", "").startswith(outside)
            code = Code.SYSTEM_ERROR if environmental else Code.STATE_CORRUPT
            raise TowerError(code, f"{self.path}: {error}.") from None

    @property
    def in_transaction(self) -> bool:
        return hasattr(self._local, "connection") and bool(self._local.connection.in_transaction)

    @property
    def changes(self) -> int:
        """Counts the rows that this thread has written."""
        return self._connection().total_changes

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(
                f"{self.path.as_uri()}?mode=rw", uri=True, isolation_level=None, timeout=30
            )
            try:
                self._bring_up_to_date(connection)
            except BaseException:
                connection.close()
                raise
            self._local.connection = connection
        return self._local.connection  # type: ignore[no-any-return]

    def _bring_up_to_date(self, connection: sqlite3.Connection) -> None:
        def version() -> int:
            return int(connection.execute("PRAGMA user_version").fetchone()[0])

        if (found := version()) == 0:
            raise TowerError(Code.STATE_CORRUPT, f"{self.path} is empty, or not Tower's.")
        if found > len(MIGRATIONS):
            message = f"{self.path} has format {found}, and this Tower reads up to {len(MIGRATIONS)}."
            raise TowerError(Code.STATE_VERSION_UNSUPPORTED, message)
        connection.execute("PRAGMA synchronous = FULL")
        if found < len(MIGRATIONS):
            with Lock.take(self._migration_lock):
                _migrate(connection, version())

    def problems(self) -> list[str]:
        return [row[0] for row in self.query("PRAGMA quick_check") if row[0] != "ok"]

    def copy_to(self, path: Path) -> None:
        """Reads every row, so a damaged database fails here and never replaces a good copy."""
        draft = draft_of(path)
        try:
            self.query("VACUUM INTO ?", [str(draft)])
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def close(self) -> None:
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()
