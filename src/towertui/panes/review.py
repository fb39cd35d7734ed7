"""The selected mission's verdicts, the newest first, under the operator's unsent comments."""

from textual.content import Content

from towercore.model.review import Draft, Item, Review
from towercore.model.text import counted
from towercore.operations.session import Session
from towertui.commands import Asked
from towertui.panes.pane import Hint, room_of
from towertui.panes.reading import ReadingPane
from towertui.scene import Scene
from towertui.widgets.listing import Entry, paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import BAD, GOOD, MUTED, STRONG, WARNING
from towertui.widgets.pager.fitting import spread

_VERDICTS = {"merge": ("✓", GOOD), "fix-then-merge": ("✗", BAD), "hold": ("‖", WARNING)}


def item_lines(item: Item, width: int) -> list[Content]:
    first = Content.assemble(
        "  ", (item.priority, BAD if item.priority == "p1" else WARNING), literal_line(item.place, MUTED)
    )
    return [first, *paragraph(item.text, width, indent=5)]


class ReviewPane(ReadingPane[Review | Draft]):
    def read(self, session: Session, subject: str | None) -> list[Review | Draft]:
        draft = session.store.drafts.get(subject or "")
        return [
            *([draft] if draft and draft.comments else ()),
            *reversed(session.store.reviews.about(subject or "")),
        ]

    def when_empty(self) -> str:
        if not (self.scene and self.scene.row):
            return "Select a mission to see its reviews."
        ways = {
            "pane.diff": "read the diff",
            "review.verdict": "give your verdict",
            "review.start": "start a reviewer",
        }
        lines = (f"{room_of(self).key_of(id_)}  {way:17}" for id_, way in ways.items())
        return "\n".join(["No review yet.", "", *lines])

    def hints(self, scene: Scene) -> list[Hint]:
        return [
            Hint("pager.enter", "diff", "enter"),
            *map(Hint, ("review.verdict", "review.start", "review.rework")),
        ]

    def entry(self, item: Review | Draft, width: int) -> Entry[Review | Draft]:
        if isinstance(item, Draft):
            title = Content.styled(f"✎ Your draft: {counted(len(item.comments), 'comment')}", STRONG)
            lines = [spread(title, Content.styled("sent with your verdict", MUTED), width)]
            lines += [line for comment in item.comments for line in item_lines(comment.item, width)]
            return Entry([*lines, Content()], "draft", item)
        row = self.scene and self.scene.row
        stands = bool(row and row.facts and row.facts.review and row.facts.review.id == item.id)
        current = bool(row and item.covers(row.mission.tip))
        sign, look = _VERDICTS[item.verdict]
        title = Content.styled(f"{sign} {item.verdict}", look) + literal_line(f" by {item.reviewer}")
        notes = " · ".join(
            filter(None, ("stands" if stands else "", item.commit[:7], "older commit" if not current else ""))
        )
        lines = [spread(title, Content.styled(notes, MUTED), width)]
        lines += paragraph(item.summary, width, indent=2) if item.summary else []
        return Entry(
            [*lines, *(line for it in item.items for line in item_lines(it, width)), Content()], item.id, item
        )

    def activate(self) -> None:
        self.post_message(Asked("look.pane", "diff"))
