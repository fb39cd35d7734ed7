"""The selected mission's diff, with the comments on it."""

from dataclasses import dataclass, replace
from functools import partial

from towercore.git import changes, refs
from towercore.model.errors import TowerError
from towercore.model.mission import Mission
from towercore.model.review import Comment, Draft, Item, standing
from towercore.operations.diffs import span_of, uncommitted_span
from towercore.operations.reviews import at_tip
from towercore.operations.session import Session
from towertui.commands import Asked
from towertui.errands import Errands
from towertui.panes.pane import Hint, Loader
from towertui.scene import Scene
from towertui.widgets.diff import Commit, Diff, DiffView, Remark

_WORTH_COUNTING = range(20, 500)
"""Fewer files are all read at once anyway, and counting more would keep the first of them waiting."""


@dataclass(frozen=True)
class Choice:
    mission_id: str | None = None
    since_review: bool = False
    commit: str | None = None


def remarks_on(session: Session, mission_id: str, tip: str) -> list[Remark]:
    """The standing review's items and the operator's drafts, each on the line that it has moved to."""

    def remark(item: Item, commit: str, author: str, draft: Comment | None = None) -> Remark:
        moved = at_tip(session.project, item, commit, tip)
        return Remark(moved or item, author, moved is None, draft)

    review, draft = standing(session.store.reviews.about(mission_id)), session.store.drafts.get(mission_id)
    return [
        *([remark(item, review.commit, review.reviewer) for item in review.items] if review else ()),
        *(remark(it.item, it.commit, "operator", it) for it in (draft.comments if draft else ())),
    ]


def read_diff(mission: Mission, choice: Choice, dirty: bool, session: Session) -> Diff | str:
    project, git = session.project, session.project.git
    own = span_of(session, mission)
    if not own:
        return f"{mission.id} has not started."
    commits = [Commit(it.id, it.subject) for it in refs.commits(git, own.tip, own.since)]
    commit = next((it.sha for it in commits if it.sha == choice.commit), None)  # a rebase may replace it
    span = own
    if commit or choice.since_review:
        span = span_of(session, mission, choice.since_review, commit) or own
    loose = uncommitted_span(session, mission) if dirty and not commit else None
    committed = changes.changes(git, span.old, span.new)
    uncommitted = changes.changes(git, *loose) if loose else []
    paths = (path for change in (*committed, *uncommitted) for path in (change.path, change.old_path) if path)
    since_review = choice.since_review and bool(session.store.reviews.about(mission.id))
    return Diff(
        git=git,
        mission_id=mission.id,
        tip=span.new,
        label=f"{mission.id} {'since the last review' if since_review else f'at {span.new[:7]}'}",
        changes=committed,
        uncommitted=uncommitted,
        counts=changes.line_counts(git, span.old, span.new) if len(committed) in _WORTH_COUNTING else {},
        out_of_scope=frozenset(project.scope(mission.scope).strays(paths)),
        viewed=(session.store.drafts.get(mission.id) or Draft(mission_id=mission.id)).viewed,
        remarks=remarks_on(session, mission.id, span.new),
        commits=commits,
        commit=commit,
        when_empty="Nothing has changed since the last review." if since_review else "No change yet.",
    )


class DiffPane(DiffView):
    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self._loader: Loader[Diff | str] = Loader(self, errands, self._loaded)
        self._choice = Choice()
        self._scene: Scene | None = None
        self._read_for: object = None

    def follow(self, scene: Scene) -> None:
        self._scene = scene
        if scene.mission_id != self._choice.mission_id or not self._read_for:
            self._choice = Choice(scene.mission_id)
            self.show_loading()
        if not (row := scene.row):
            self.show_empty("Select a mission to see what it changes.")
            self._read_for = None
            self._loader.forget()
            return
        facts, mission = row.facts, row.mission
        # Each look into a dirty worktree gives a new desk, and its files may differ under the same names.
        desk = facts.desk if facts and facts.desk and facts.desk.dirt else None
        state = (
            self._choice,
            mission.tip,
            mission.scope,
            scene.board.base_tip,
            facts and facts.review,
            id(desk),
            desk,
        )
        if state != self._read_for:
            self._read_for = state
            self._loader.want(self._choice, partial(read_diff, mission, self._choice, desk is not None))

    def reread(self, **changes: object) -> None:
        self._choice, self._read_for = replace(self._choice, **changes), True  # type: ignore[arg-type]
        if self._scene:
            self.follow(self._scene)

    def _loaded(self, result: Diff | str | TowerError) -> None:
        if isinstance(result, Diff):
            self.show(result)
        elif isinstance(result, str):
            self.show_empty(result)
        else:
            self.show_failure(result.message)

    def hints(self, scene: Scene) -> list[Hint]:
        return [
            Hint("diff.comment", "comment", "c"),
            Hint("review.verdict"),
            Hint("diff.next-file", "next file", "right_square_bracket"),
            Hint("diff.viewed", "viewed", "z"),
            Hint("diff.file-list", "files", "f"),
            Hint("diff.side-by-side", "side by side", "vertical_line"),
            Hint("diff.since-review", "since review", "S"),
            Hint("pager.search", "search", "slash"),
            Hint("room.zoom", "zoom"),
            Hint("gate.merge"),
        ]

    def on_diff_view_since_review_toggled(self) -> None:
        row = self._scene and self._scene.row
        if row and row.facts and row.facts.review:
            self.reread(since_review=not self._choice.since_review, commit=None)
        else:
            self.say("Nobody has reviewed it yet.")

    def on_diff_view_commit_requested(self, message: DiffView.CommitRequested) -> None:
        self.reread(commit=message.commit, since_review=False)

    def on_diff_view_comment_requested(self, it: DiffView.CommentRequested) -> None:
        self.post_message(Asked("review.comment", it.diff.mission_id, it.diff.tip, it.path, it.line))

    def on_diff_view_draft_edit_requested(self, it: DiffView.DraftEditRequested) -> None:
        self.post_message(Asked("review.edit_comment", it.diff.mission_id, it.remark.draft))

    def on_diff_view_draft_discard_requested(self, it: DiffView.DraftDiscardRequested) -> None:
        self.post_message(Asked("review.change_draft", it.diff.mission_id, {"remove": it.remark.draft}))

    def on_diff_view_viewed_toggled(self, it: DiffView.ViewedToggled) -> None:
        self.post_message(Asked("review.change_draft", it.diff.mission_id, {"viewed": {it.path: it.blob}}))

    def on_diff_view_editor_requested(self, it: DiffView.EditorRequested) -> None:
        self.post_message(Asked("outside.editor", it.path, it.line))
