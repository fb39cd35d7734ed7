"""An operation that runs in a process of its own, so that whoever asked need not stay."""

from typing import Any

from towercore.model.record import Record


class Job(Record):
    id: str
    operation: str
    request: dict[str, Any]
    actor: str
    missions: tuple[str, ...] = ()
    progress: str = ""
    answer: dict[str, Any] | None = None
    """What `--json` would have printed."""
