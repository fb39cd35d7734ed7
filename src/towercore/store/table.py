"""All records of one kind, stored as JSON and found by key, by topic or by being live."""

from collections.abc import Callable
from typing import Generic, TypeVar

from pydantic import ValidationError

from towercore.model.errors import Code, TowerError
from towercore.model.record import Record
from towercore.store.database import Database

R = TypeVar("R", bound=Record)


class Table(Generic[R]):
    """Lists come oldest first. Reading the live records costs nothing for those that are history."""

    def __init__(
        self,
        database: Database,
        kind: str,
        model: type[R],
        key: Callable[[R], str],
        *,
        topic: Callable[[R], str | None] = lambda _: None,
        live: Callable[[R], bool] = lambda _: True,
    ) -> None:
        self._database, self._kind, self._model = database, kind, model
        self._key, self._topic, self._live = key, topic, live
        self.writes = 0

    def get(self, key: str) -> R | None:
        return next(iter(self._select("AND key = ?", key)), None)

    def require(self, key: str, code: Code = Code.INVALID_ARGUMENT, hint: str = "") -> R:
        if record := self.get(key):
            return record
        raise TowerError(code, f"There is no {self._kind} {key}.", hint)

    def all(self) -> list[R]:
        return self._select("")

    def live(self) -> list[R]:
        return self._select("AND live = 1")

    def past(self, last: int = -1) -> list[R]:
        return self._select("AND live = 0", last=last)

    def count_past(self) -> int:
        [(count,)] = self._database.query(
            "SELECT count(*) FROM records WHERE kind = ? AND live = 0", [self._kind]
        )
        return int(count)

    def about(self, topic: str, last: int = -1) -> list[R]:
        return self._select("AND topic = ?", topic, last=last)

    def put(self, record: R) -> R:
        row = (
            self._kind,
            self._key(record),
            self._topic(record),
            self._live(record),
            record.model_dump_json(),
        )
        self._change(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?) ON CONFLICT (kind, key) "
            "DO UPDATE SET topic = excluded.topic, live = excluded.live, doc = excluded.doc",
            row,
        )
        return record

    def update(self, key: str, **changes: object) -> R:
        return self.put(self.require(key).but(**changes))

    def delete(self, key: str) -> None:
        self._change("DELETE FROM records WHERE kind = ? AND key = ?", (self._kind, key))

    def _change(self, sql: str, values: tuple[object, ...]) -> None:
        assert self._database.in_transaction, "change records inside Store.write"
        self._database.query(sql, values)
        self.writes += 1

    def _select(self, condition: str, *values: str, last: int = -1) -> list[R]:
        sql = f"SELECT doc FROM records WHERE kind = ? {condition} ORDER BY rowid DESC LIMIT ?"
        rows = self._database.query(sql, (self._kind, *values, last))
        try:
            return [self._model.model_validate_json(doc) for (doc,) in reversed(rows)]
        except ValidationError as error:
            raise TowerError(Code.STATE_CORRUPT, f"A stored {self._kind} cannot be read: {error}") from None
