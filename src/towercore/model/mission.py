"""A mission, and the changes that it may go through."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import computed_field

from towercore.model.errors import Code, TowerError
from towercore.model.record import Record

Kind = Literal["build", "survey"]
ReviewPolicy = Literal["required", "none"]


class Status(StrEnum):
    PLANNED = "planned"
    ACTIVE = "active"
    COMPLETED = "completed"
    MERGED = "merged"
    ABANDONED = "abandoned"
    BLOCKED = "blocked"
    PAUSED = "paused"


class Task(Record):
    text: str
    status: Literal["open", "done", "dropped"] = "open"
    reason: str = ""


class Completion(Record):
    report: str
    tip: str
    at: float
    claims: dict[str, int] = {}
    """Exit codes that the worker says it saw. They are never receipts."""


class Trial(Record):
    """The latest run of the checks that spoke for or against one tip."""

    tip: str
    base: str
    definition: str
    receipt_id: str
    ok: bool
    combined_with: tuple[str, ...] = ()
    base_failed: bool = False
    """Whether the base failed the same checks without this mission."""

    def condemns(self, tip: str | None, base: str, definition: str) -> bool:
        """A failure outlasts a move of the base, unless the base was to blame."""
        current = (self.tip, self.definition) == (tip, definition)
        return current and not self.ok and (self.base == base or not self.base_failed)


class Mission(Record):
    id: str
    title: str
    kind: Kind = "build"
    scope: tuple[str, ...] = ()
    deps: tuple[str, ...] = ()
    tasks: tuple[Task, ...] = ()
    context: str = ""
    agent: str | None = None
    review_policy: ReviewPolicy | None = None
    review_exemption_reason: str = ""
    reverts: str | None = None

    phase: Status = Status.PLANNED
    """How far it has come. Blockers and a pause lie over this, so lifting them restores it."""
    blockers: tuple[str, ...] = ()
    paused: str | None = None
    """Why it is paused."""
    notes: tuple[str, ...] = ()

    branch: str | None = None
    start_from: str | None = None
    fork: str | None = None
    """The base commit that the work stands on; unset until the branch is claimed."""
    worktree: str | None = None
    by_hand: bool = False
    port: int | None = None
    tip: str | None = None
    """The last tip that Tower recorded. Readers lay Git's answer over it."""

    completion: Completion | None = None
    trial: Trial | None = None
    rounds: int = 0
    sent_back_for: str | None = None
    """The tip that was last sent back, then its review and its faults."""
    rework_message: str | None = None
    """The id of the message that sent it back, until it is completed again."""
    reminded: bool = False
    resolving: bool = False
    """Set while conflict markers from a rework may be in its files."""
    cost_usd: float = 0

    merged_commit: str | None = None
    landed_receipt: str | None = None
    reconciled: bool = False
    torn_down: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        if self.closed:
            return self.phase
        if self.blockers:
            return Status.BLOCKED
        return Status.PAUSED if self.paused else self.phase

    @property
    def number(self) -> int:
        return int(self.id[1:])

    @property
    def closed(self) -> bool:
        return self.phase in (Status.MERGED, Status.ABANDONED)

    @property
    def delivered(self) -> bool:
        """Whether its dependents may go ahead."""
        return self.phase is (Status.COMPLETED if self.kind == "survey" else Status.MERGED)

    @property
    def finished(self) -> bool:
        return self.closed or self.delivered

    @property
    def unmoved_by_rework(self) -> bool:
        """Whether it was completed again at the very tip that was sent back."""
        completed = self.completion if self.phase is Status.COMPLETED else None
        return completed is not None and (self.sent_back_for or "").startswith(completed.tip)

    @property
    def open_tasks(self) -> list[tuple[int, Task]]:
        return [(number, task) for number, task in enumerate(self.tasks, 1) if task.status == "open"]

    def refusal(self, code: Code, message: str, hint: str = "") -> TowerError:
        return TowerError(code, message, hint, self.id)

    def require_open(self) -> Self:
        if self.closed:
            raise self.refusal(Code.MISSION_CLOSED, f"{self.id} is {self.phase}.")
        return self

    def require_build(self) -> Self:
        if self.kind == "survey":
            hint = f"A survey ends at `completed`; `tower status {self.id}` shows its report."
            raise self.refusal(Code.READ_ONLY_SURVEY, f"{self.id} is a survey, so it has no branch.", hint)
        return self

    def require_started(self) -> Self:
        if self.phase is Status.PLANNED:
            hint = f"Start it with `tower spawn {self.id}`."
            raise self.refusal(Code.INVALID_TRANSITION, f"{self.id} has not been started.", hint)
        return self

    def require_unpaused(self) -> Self:
        if self.paused:
            hint = f"Run `tower mission {self.id} --resume`."
            raise self.refusal(Code.INVALID_TRANSITION, f"{self.id} is paused: {self.paused}", hint)
        return self

    def with_task(self, number: int, status: Literal["done", "dropped"], reason: str = "") -> Self:
        if not 1 <= number <= len(self.tasks):
            hint = f"Tasks count from 1; `tower status {self.id}` lists them."
            raise self.refusal(Code.INVALID_ARGUMENT, f"{self.id} has no task {number}.", hint)
        tasks = list(self.tasks)
        tasks[number - 1] = tasks[number - 1].but(status=status, reason=reason)
        return self.but(tasks=tuple(tasks))

    def reopened(self) -> Self:
        return self.require_open().require_started().but(phase=Status.ACTIVE, reminded=False)

    def resumed(self) -> Self:
        if not self.paused:
            raise self.refusal(Code.INVALID_TRANSITION, f"{self.id} is not paused.")
        return self.but(paused=None, rounds=0, sent_back_for=None, reminded=False)
