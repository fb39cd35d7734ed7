"""A landing that is about to happen, and what became of each mission in it."""

from pydantic import Field

from towercore.model.record import Blocker, Record


class Car(Record):
    """One mission's merge commit in a stack."""

    mission_id: str
    tip: str
    onto: str
    commit: str
    tree: str
    paths: tuple[str, ...] = Field(default=(), exclude=True)


class Intent(Record):
    """Written before the base moves, so that a crash can be settled from what Git shows."""

    base: str
    cars: tuple[Car, ...]
    receipt_id: str | None


class Landing(Record):
    mission_id: str
    merged: bool = False
    commit: str | None = None
    reconciled: bool = False
    blockers: tuple[Blocker, ...] = ()
