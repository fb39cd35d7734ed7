"""Verdicts, and the operator's draft of one."""

import time
from collections.abc import Sequence

from pydantic import Field

from towercore.git import refs
from towercore.model.errors import Code
from towercore.model.record import Text, Words
from towercore.model.review import Comment, Draft, Item, Review, Verdict
from towercore.operations.operation import AboutMission, Result, operation
from towercore.operations.session import Session
from towercore.operations.status import current
from towercore.workspace.project import Project


class GiveVerdict(AboutMission):
    verdict: Verdict = Field(description="`merge` takes no items. `hold` waits for the operator.")
    items: tuple[Item, ...] = Field(default=(), description="Each thing that must change.")
    summary: Text = ""
    commit: Words | None = None
    with_draft: bool = False

    @classmethod
    def guarded(cls) -> list[str]:
        return ["with_draft"]


class Reviewed(Result):
    review: Review


class EditDraft(AboutMission):
    add: Comment | None = None
    remove: Comment | None = None
    viewed: dict[str, str | None] = {}


def at_tip(project: Project, item: Item, commit: str, tip: str) -> Item | None:
    """The item on the line that it has moved to, or None if that line has changed."""
    from towercore.git.diffs import follow_line

    if not item.path or not item.line:
        return item
    place = follow_line(project.git, item.path, item.line, commit, tip)
    return item.but(path=place[0], line=place[1]) if place else None


def _drafted(project: Project, comments: Sequence[Comment], tip: str) -> list[Item]:
    return [
        at_tip(project, it.item, it.commit, tip)
        or it.item.but(
            line=None, text=f"{it.item.text} (on line {it.item.line} of {it.commit[:7]}, since changed)"
        )
        for it in comments
    ]


@operation("review")
def review(session: Session, request: GiveVerdict) -> Reviewed:
    """Give your verdict on the commit that you were shown."""
    project, store, actor = session.project, session.store, session.actor
    mission = current(session, request.mission).require_open().require_build().require_started()
    if not (tip := mission.tip):
        raise mission.refusal(Code.BRANCH_MISSING, f"{mission.branch} no longer exists.")
    if request.verdict == "merge" and tip == mission.fork:
        raise mission.refusal(Code.NOTHING_TO_MERGE, f"{mission.id} has no commit to approve.")
    shown = [request.commit, store.agents.require(actor.name).commit if actor.spawned else None]
    for commit in filter(None, shown):
        if refs.commit_of(project.git, commit) != tip:
            hint = "Stop here: the new tip gets its own review." if actor.spawned else ""
            raise mission.refusal(
                Code.TIP_MOVED, f"{mission.id} is at {tip[:7]} now, not {commit[:7]}.", hint
            )
    draft = store.drafts.get(mission.id) if request.with_draft else None
    items = (*_drafted(project, draft.comments if draft else (), tip), *request.items)
    if request.verdict == "merge" and items:
        hint = "Say `fix-then-merge`, or move what need not be fixed to the summary."
        raise mission.refusal(Code.INVALID_ARGUMENT, "A `merge` verdict takes no items.", hint)
    refs.keep(project.git, {f"refs/tower/reviewed/{mission.id}": tip})
    with session.changing(mission.id) as (_, log):
        given = Review(
            id=store.new_id("R"),
            mission_id=mission.id,
            commit=tip,
            verdict=request.verdict,
            items=items,
            summary=request.summary,
            reviewer=actor.name,
            at=time.time(),
        )
        store.reviews.put(given)
        if draft:
            store.drafts.put(draft.but(comments=()))
        log("reviewed", mission.id, review=given.id, commit=tip, verdict=given.verdict, status=given.status)
    return Reviewed(review=given)


@operation("draft", changes=False)
def edit_draft(session: Session, request: EditDraft) -> Result:
    """Add, replace or remove a drafted comment, or mark files as viewed."""
    store = session.store
    with session.write():
        draft = store.drafts.get(store.mission(request.mission).id) or Draft(mission_id=request.mission)
        comments = [*(it for it in draft.comments if it != request.remove), *filter(None, [request.add])]
        viewed = {path: blob for path, blob in (draft.viewed | request.viewed).items() if blob is not None}
        store.drafts.put(draft.but(comments=tuple(comments), viewed=viewed))
    return Result()
