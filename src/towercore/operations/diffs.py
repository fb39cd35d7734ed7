"""What a mission has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from towercore.gate.landed import landed_since
from towercore.gate.situation import Situation
from towercore.git import changes, refs
from towercore.git.changes import Change
from towercore.git.diffs import patch_text
from towercore.git.merging import merge_trees
from towercore.model.errors import Code
from towercore.model.mission import Mission
from towercore.model.record import Many, Record, Words
from towercore.model.scope import Glob, Scope
from towercore.model.text import encodable
from towercore.operations.operation import AboutMission, Result, operation
from towercore.operations.session import Session
from towercore.workspace import desk


class Diff(AboutMission):
    stat: bool = Field(default=False, description="List the files only.")
    since_review: bool = Field(default=False, description="Only what changed since the last review.")
    commit: Words | None = Field(default=None, description="Only this commit of the mission's.")
    paths: Many[Glob] = Field(default=(), description="Only files that match these globs.")


class ChangedFile(Record):
    path: str
    old_path: str | None
    status: str
    in_scope: bool
    added: int
    removed: int
    patch: str | None = None


class Differences(Result):
    tip: str | None
    files: Sequence[ChangedFile]
    uncommitted: Sequence[ChangedFile]


@dataclass(frozen=True)
class Span:
    """Two trees to compare."""

    old: str
    new: str
    tip: str
    since: str


def span_of(
    session: Session, mission: Mission, since_review: bool = False, commit: str | None = None
) -> Span | None:
    """None before there is a branch."""
    project = session.project
    situation = Situation(project, [mission])
    tip = mission.tip if mission.merged_commit else situation.tips.get(mission.id) or mission.tip
    if not tip or not mission.fork:
        return None
    if mission.merged_commit:
        since = landed_since(project.git, mission)
    else:
        prospect = situation.prospect(mission)
        since = prospect.since if prospect and prospect.since and prospect.ahead else mission.fork
    if commit:
        own = [it.id for it in refs.commits(project.git, tip, since) if it.id.startswith(commit)]
        if len(own) != 1:
            raise mission.refusal(Code.INVALID_ARGUMENT, f"`{commit}` is not a commit of {mission.id}.")
        return Span(f"{own[0]}^", own[0], tip, since)
    if since_review and (reviews := session.store.reviews.about(mission.id)):
        reviewed = reviews[-1].carried_to[-1] if reviews[-1].carried_to else reviews[-1].commit
        # The reviewed work is put on today's base first, so that the base's own changes do not show.
        old = (
            reviewed
            if refs.contains(project.git, reviewed, since)
            else merge_trees(project.git, since, reviewed).tree
        )
        return Span(tip if reviews[-1].covers(tip) else old, tip, tip, since)
    return Span(since, tip, tip, since)


def uncommitted_span(session: Session, mission: Mission) -> tuple[str, str] | None:
    place = desk.inspect(session.project, mission)
    if not place or place.problem or not place.dirt or not place.head:
        return None
    # A nested repository with no commit cannot be put in a tree.
    return place.head, place.checkout.tree_with([item for item in place.dirt if not item.path.endswith("/")])


def _files(session: Session, mission: Mission, request: Diff, old: str, new: str) -> list[ChangedFile]:
    git, scope = session.project.git, session.project.scope(mission.scope)
    wanted = Scope(request.paths)
    found = [
        change for change in changes.changes(git, old, new) if not request.paths or change.path in wanted
    ]
    counts = changes.line_counts(git, old, new)
    patches = [None] * len(found) if request.stat else patch_text(git, found)

    def described(change: Change, patch: str | None) -> ChangedFile:
        added, removed = counts.get(change.path, (0, 0))
        return ChangedFile(
            path=encodable(change.path),
            old_path=change.old_path and encodable(change.old_path),
            status=change.status,
            in_scope=change.path in scope and (change.old_path or change.path) in scope,
            added=added,
            removed=removed,
            patch=patch and encodable(patch),
        )

    return [described(change, patch) for change, patch in zip(found, patches, strict=True)]


@operation("diff", changes=False)
def diff(session: Session, request: Diff) -> Differences:
    """Show what a mission has committed, and apart from it what is uncommitted."""
    mission = session.store.mission(request.mission)
    span = span_of(session, mission, request.since_review, request.commit)
    loose = None if request.commit else uncommitted_span(session, mission)
    return Differences(
        tip=span and span.tip,
        files=_files(session, mission, request, span.old, span.new) if span else (),
        uncommitted=_files(session, mission, request, *loose) if loose else (),
    )
