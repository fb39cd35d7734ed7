"""The records kept beside missions: findings, batches, leases and imported snapshots."""

from typing import Literal, Self

from towercore.model.errors import Code, TowerError
from towercore.model.record import Record

FindingType = Literal["bug", "improve", "vuln", "idea"]
FindingStatus = Literal["open", "triaged", "fixed", "wontfix"]
Severity = Literal["low", "medium", "high", "critical"]


class Finding(Record):
    id: str
    title: str
    type: FindingType
    severity: Severity
    author: str
    body: str = ""
    status: FindingStatus = "open"
    mission_id: str | None = None
    """Where it was found."""
    planned_as: str | None = None

    @property
    def settled(self) -> bool:
        return self.status in ("fixed", "wontfix")

    def moved_to(self, status: FindingStatus) -> Self:
        if self.settled and status not in ("open", self.status):
            hint = f"Reopen it first: `tower finding set {self.id} open`."
            raise TowerError(Code.INVALID_TRANSITION, f"{self.id} is {self.status}.", hint)
        return self.but(status=status)


class Batch(Record):
    id: str
    missions: tuple[str, ...]
    required: tuple[str, ...]
    status: Literal["open", "closed", "abandoned"] = "open"
    report: str | None = None
    """The path of its evidence report."""


class Lease(Record):
    name: str
    holder: str
    acquired_at: float
    expires_at: float | None
    token_digest: str
    """The token itself is never stored."""


class Snapshot(Record):
    id: str
    format: Literal["dsh-tower", "kimi"]
    mission_count: int
    source: str
    mappings: tuple[tuple[str, str], ...] = ()
    """Old id and new id, in the order recorded."""
