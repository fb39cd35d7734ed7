"""What speaks for a mission in a batch, and the report that sets it out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from towercore.gate.landed import landed_since
from towercore.gate.situation import Situation
from towercore.git import refs
from towercore.model.ledger import Batch
from towercore.model.mission import Mission, Status
from towercore.model.receipt import Receipt
from towercore.model.review import Review
from towercore.model.text import markdown
from towercore.workspace.project import Project


@dataclass(frozen=True)
class Evidence:
    mission: Mission
    receipt: Receipt | None
    reviews: Sequence[Review]

    def lacks(self, required: Sequence[str]) -> list[str]:
        if self.mission.kind == "survey" or self.mission.phase is Status.ABANDONED:
            return []
        return [name for name in required if not (self.receipt and self.receipt.vouches_for([name]))]


def gather(project: Project, batch: Batch) -> list[Evidence]:
    store = project.store
    missions = [*map(store.mission, batch.missions)]
    situation = Situation(project, [mission for mission in missions if not mission.finished])

    def of(mission: Mission) -> Evidence:
        receipt = None
        if mission.landed_receipt:
            receipt = store.receipts.get(mission.landed_receipt)
        elif mission.merged_commit:  # it came in outside the gate, and that tree may have been tested
            receipt = next(
                iter(store.receipts.about(refs.tree_of(project.git, mission.merged_commit), 1)), None
            )
        elif not mission.finished:
            facts = situation.facts(mission, None)
            mission, receipt = facts.mission, None if facts.failure else facts.receipt
        return Evidence(mission, receipt, store.reviews.about(mission.id))

    return [*map(of, missions)]


def _when(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%d %H:%M UTC")


def _section(project: Project, evidence: Evidence) -> Iterator[str]:
    mission, receipt = evidence.mission, evidence.receipt
    yield f"\n## {mission.id}: {markdown(mission.title)}\n"
    yield f"- Status: {mission.phase}{', outside the gate' if mission.reconciled else ''}"
    if mission.merged_commit:
        yield f"- Landed in: `{mission.merged_commit}`"
    git, tip = project.git, mission.branch and mission.tip
    if tip and mission.fork and refs.commit_of(git, tip):
        yield f"- Tip: `{tip}`"
        since = landed_since(git, mission) if mission.merged_commit else project.base_tip()
        for commit in refs.commits(git, tip, since, mission.fork):
            yield f"  - `{commit.id[:12]}` {markdown(commit.subject)}"
    for review in evidence.reviews:
        yield (
            f"- Review {review.id} of `{review.commit[:12]}` by {markdown(review.reviewer)}, "
            f"{_when(review.at)}: {review.verdict} ({review.status})"
        )
    if receipt:
        yield f"- Receipt {receipt.id} for tree `{receipt.tree}`, {_when(receipt.at)}"
        yield from (
            f"  - {markdown(it.name)}: {markdown(it.summary)}, {it.seconds:g} s" for it in receipt.checks
        )


def report(project: Project, batch: Batch, found: Sequence[Evidence], at: float) -> str:
    """Holds no path of this machine and no log, so that it can be published."""
    opening = [
        f"# Batch {batch.id} of {markdown(project.name)}\n",
        f"- Closed: {_when(at)}",
        f"- Base: {markdown(project.store.base)} at `{project.base_tip()}`",
        f"- Required checks: {', '.join(map(markdown, batch.required)) or 'none'}",
    ]
    return "\n".join([*opening, *(line for evidence in found for line in _section(project, evidence)), ""])
