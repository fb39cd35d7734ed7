"""The diff view, and what it asks of the app."""

from dataclasses import dataclass

from textual.message import Message

from towercore.git.hunks import Hunk
from towertui.widgets.diff.browser import DiffBrowser
from towertui.widgets.diff.description import Commit, Diff, Remark, viewed_blob
from towertui.widgets.diff.rows import HEADING, Row, about, lines_of
from towertui.widgets.diff.sections import Section
from towertui.widgets.pager.view import CopyRequested, key


@dataclass
class DiffRequest(Message):
    diff: Diff
    """The one that was on screen, which may be older than the last one given."""


class DiffView(DiffBrowser):
    """Draws what it is given and asks for what it wants. It changes nothing, and reads only blobs."""

    BINDINGS = [
        key("c", "comment", "Comment", "diff.comment", show=True),
        key("delete,backspace", "discard", "Discard the draft comment", "diff.discard-comment"),
        key("z", "viewed", "Viewed", "diff.viewed", show=True),
        key("S", "since_review", "Only changes since the last review", "diff.since-review"),
        key("greater_than_sign", "commit(1)", "Next commit", "diff.next-commit"),
        key("less_than_sign", "commit(-1)", "Previous commit", "diff.previous-commit"),
        key("e", "editor", "Open in the editor", "diff.editor"),
    ]

    @dataclass
    class CommentRequested(DiffRequest):
        path: str
        line: int | None
        """A line of `diff.tip`, or None for the whole file."""

    @dataclass
    class DraftEditRequested(DiffRequest):
        remark: Remark

    @dataclass
    class DraftDiscardRequested(DiffRequest):
        remark: Remark

    @dataclass
    class ViewedToggled(DiffRequest):
        path: str
        blob: str | None
        """What to keep for the path in the draft's `viewed`, or None to take its mark away."""

    @dataclass
    class SinceReviewToggled(DiffRequest):
        pass

    @dataclass
    class CommitRequested(DiffRequest):
        commit: str | None
        """None for the whole range again."""

    @dataclass
    class EditorRequested(DiffRequest):
        path: str
        line: int

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("since_review", "commit"):
            return self.document is not None
        if action in ("comment", "discard", "viewed", "editor", "copy"):
            return self.section_count() > 0
        return super().check_action(action, parameters)

    def activate(self) -> None:
        diff, _, row = self._under_cursor()
        if isinstance(subject := about(row), Commit):
            self.post_message(self.CommitRequested(diff, None if subject.sha == diff.commit else subject.sha))
        elif isinstance(subject, Remark) and subject.draft:
            self.post_message(self.DraftEditRequested(diff, subject))
        else:
            super().activate()

    def action_comment(self) -> None:
        diff, section, row = self._under_cursor()
        if draft := self._draft_here():
            self.post_message(self.DraftEditRequested(diff, draft))
        elif section.kind == "uncommitted":
            self.say("Only committed work takes comments.")
        elif not section.change:
            self.say("Move to a file or a line to comment on it.")
        else:
            line = None if row is HEADING else self._line_here()
            self.post_message(self.CommentRequested(diff, section.change.path, line))

    def action_discard(self) -> None:
        if draft := self._draft_here():
            self.post_message(self.DraftDiscardRequested(self._under_cursor()[0], draft))
        else:
            self.say("There is no draft comment here.")

    def action_viewed(self) -> None:
        diff, section, _ = self._under_cursor()
        if section.kind != "file" or not section.change:
            self.say("Only a committed file can be marked.")
            return
        assert self.document
        with self.keeping_place():
            self.document.folds.pop(section.key, None)
        blob = None if section.viewed else viewed_blob(section.change)
        self.post_message(self.ViewedToggled(diff, section.change.path, blob))
        if blob and self.viewport.cursor.section != self.document.files[-1]:
            self.action_file(1)

    def action_since_review(self) -> None:
        assert self.document
        self.post_message(self.SinceReviewToggled(self.document.diff))

    def action_commit(self, step: int) -> None:
        """Goes round: the whole range, then each commit in turn."""
        assert self.document
        diff = self.document.diff
        if not diff.commits:
            self.say("There is no commit yet.")
            return
        choices = [None, *(commit.sha for commit in diff.commits)]
        self.post_message(self.CommitRequested(diff, choices[(diff.commit_number + step) % len(choices)]))

    def action_editor(self) -> None:
        diff, section, _ = self._under_cursor()
        if not section.change:
            self.say("Move to a file to open it.")
        elif section.change.status == "deleted":
            self.say("This file was deleted.")
        else:
            self.post_message(self.EditorRequested(diff, section.change.path, self._line_here() or 1))

    def action_copy(self) -> None:
        _, section, row = self._under_cursor()
        subject = about(row)
        if lines := lines_of(row):
            self.post_message(CopyRequested(lines[0].text, "the line"))
        elif isinstance(subject, Hunk):
            text = "\n".join([subject.header, *(line.sign + line.text for line in subject.lines)])
            self.post_message(CopyRequested(text, "the hunk"))
        elif isinstance(subject, Remark):
            self.post_message(CopyRequested(subject.item.text, "the comment"))
        elif isinstance(subject, Commit):
            self.post_message(CopyRequested(subject.sha, "the commit's id"))
        elif section.change:
            self.post_message(CopyRequested(section.change.path, "the path"))
        else:
            self.say("There is nothing to copy here.")

    def _under_cursor(self) -> tuple[Diff, Section, Row]:
        assert self.document
        cursor = self.viewport.cursor
        return self.document.diff, self.document.sections[cursor.section], self.document.row(cursor)

    def _line_here(self) -> int | None:
        assert self.document
        return self.document.line_near(self.viewport.cursor)

    def _draft_here(self) -> Remark | None:
        """The draft under the cursor, or the one on the cursor's line."""
        _, section, row = self._under_cursor()
        if isinstance(subject := about(row), Remark):
            return subject if subject.draft else None
        line = self._line_here() if lines_of(row) else None
        drafts = (remark for remark in section.remarks if remark.draft and not remark.outdated)
        return next((draft for draft in drafts if line and draft.item.line == line), None)
