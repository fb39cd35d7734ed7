"""What agents and the operator have noticed outside their missions. The open ones come first."""

from textual.content import Content

from towercore.model.ledger import Finding
from towercore.operations.session import Session
from towertui.commands import Asked
from towertui.panes.pane import Hint, room_of
from towertui.panes.reading import ReadingPane
from towertui.scene import Scene
from towertui.widgets.listing import Entry, paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import BAD, MUTED, STRONG, WARNING
from towertui.widgets.pager.fitting import spread

_SETTLED_SHOWN = 100
_SEVERITIES = {"critical": BAD, "high": BAD, "medium": WARNING, "low": MUTED}


class FindingsPane(ReadingPane[Finding]):
    def subject(self, scene: Scene) -> None:
        return None

    def read(self, session: Session, subject: str | None) -> list[Finding]:
        unsettled = sorted(session.store.findings.live(), key=lambda it: list(_SEVERITIES).index(it.severity))
        return [*unsettled, *reversed(session.store.findings.past(_SETTLED_SHOWN))]

    def when_empty(self) -> str:
        key = room_of(self).key_of("records.finding")
        return f"No finding yet. Agents file what they notice outside their missions.\n\n{key}  file one"

    def hints(self, scene: Scene) -> list[Hint]:
        enter = Hint("pager.enter", "plan or settle", "enter")
        return [enter, Hint("records.finding", "file one"), Hint("pager.search", "filter", "slash")]

    def entry(self, item: Finding, width: int) -> Entry[Finding]:
        left = Content.styled(f"{item.id} ", MUTED if item.settled else STRONG)
        left += literal_line(item.title, MUTED if item.settled else "")
        right = Content.styled(
            f"{item.severity} {item.type}", MUTED if item.settled else _SEVERITIES[item.severity]
        )
        line = spread(left, right + Content.styled(f" {item.status:>7}", MUTED), width)
        origin = f"By {item.author}, in {item.mission_id}." if item.mission_id else f"By {item.author}."
        if item.planned_as:
            origin += f" Planned as {item.planned_as}."
        more = f"{item.body}\n{origin}".strip()
        return Entry([line], item.id, item, lambda: [line, *paragraph(more, width, MUTED, 3)])

    def activate(self) -> None:
        if self.selected:
            self.post_message(Asked("records.settle_finding", self.selected))
