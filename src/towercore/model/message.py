"""Mail between the operator, Tower and agents."""

from typing import Literal

from pydantic import Field

from towercore.model.record import Record

TOWER = "tower"
"""The operator's address."""

Answer = Literal["allow", "always", "deny"]
MessageKind = Literal["message", "question", "permission", "notice"]


class Message(Record):
    id: str
    kind: MessageKind = "message"
    sender: str = Field(alias="from")
    to: str
    body: str
    at: float
    mission_id: str | None = None
    attachments: tuple[str, ...] = ()
    state: Literal["queued", "delivered", "read"] = "queued"
    wakes: bool = True
    """Whether it starts a turn for a resting agent."""
    prefix: str | None = None
    """What answering a permission request with `always` would add to `permissions.allow`."""
    answer: Answer | Literal["withdrawn"] | None = None

    @property
    def awaits_answer(self) -> bool:
        return self.kind == "permission" and self.answer is None

    @property
    def pending(self) -> bool:
        return self.awaits_answer if self.kind == "permission" else self.state != "read"
