"""Everything that the gate's rules may know about one mission, read once and frozen."""

from dataclasses import dataclass

from towercore.config.settings import Settings
from towercore.gate.checks.suite import Suite
from towercore.gate.prospect import Prospect
from towercore.model.agent import Agent
from towercore.model.mission import Mission
from towercore.model.receipt import Receipt
from towercore.model.record import Blocker
from towercore.model.review import Review
from towercore.workspace.desk import Desk


@dataclass(frozen=True)
class Facts:
    mission: Mission
    settings: Settings
    suite: Suite
    base: str
    base_tip: str
    worker: Agent | None = None
    desk: Desk | None = None
    review: Review | None = None
    """The standing one."""
    waits_for: tuple[Mission, ...] = ()

    tip: str | None = None
    expected_tip: str | None = None
    prospect: Prospect | None = None
    """None without a branch to judge."""
    already_in_base: bool = False
    stale: bool = False
    """Behind the base, where that is forbidden."""
    strays: tuple[str, ...] = ()
    past_strays: tuple[str, ...] = ()
    base_busy: str | None = None
    base_collisions: tuple[str, ...] = ()

    needed_checks: frozenset[str] = frozenset()
    receipt: Receipt | None = None
    """One that vouches for the merged tree."""
    failure: Receipt | None = None
    """The failed run that still stands against this tip."""
    stale_surveys: tuple[str, ...] = ()
    dropped: Blocker | None = None
    """Set for a merged mission whose work the base no longer holds."""

    @property
    def review_required(self) -> bool:
        policy = self.mission.review_policy
        return policy == "required" or (policy is None and self.settings.review.require_review)

    @property
    def approved(self) -> bool:
        return self.review is not None and self.review.approves(self.tip)

    @property
    def evidenced(self) -> bool:
        """Whether anything but the operator's word would stand behind its landing."""
        return bool(self.needed_checks or self.approved or self.already_in_base)

    @property
    def untested(self) -> bool:
        mergeable = self.prospect is not None and not self.prospect.merged.conflicts
        return mergeable and bool(self.needed_checks) and not self.receipt and not self.failure

    @property
    def passed_in_queue(self) -> bool:
        """It passed on this base together with others, so the queue needs no run though it alone would."""
        trial = self.mission.trial
        now = (self.tip, self.base_tip, self.suite.definition)
        return trial is not None and trial.ok and (trial.tip, trial.base, trial.definition) == now
