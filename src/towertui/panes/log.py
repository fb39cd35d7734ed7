"""What has happened, the newest first."""

from textual.content import Content

from towercore.operations.session import Session
from towercore.store.events import Event
from towertui.panes.pane import Hint, room_of
from towertui.panes.reading import ReadingPane
from towertui.phrases import event_details
from towertui.scene import Scene
from towertui.widgets.listing import Entry, paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import BAD, GOOD, MUTED, STRONG
from towertui.widgets.pager.view import key

_SHOWN = 200
_LOOKS = {"passed": GOOD, "merged": GOOD, "completed": GOOD, "failed": BAD, "refused": BAD}


class LogPane(ReadingPane[Event]):
    BINDINGS = [key("a", "everything", "Every mission, or the selected one", "log.all")]
    _everything = True

    def subject(self, scene: Scene) -> str | None:
        return None if self._everything else scene.mission_id

    def read(self, session: Session, subject: str | None) -> list[Event]:
        return session.store.events.read(subject, last=_SHOWN)[::-1]

    def when_empty(self) -> str:
        return "Nothing has happened yet."

    def hints(self, scene: Scene) -> list[Hint]:
        scope = Hint("log.all", "this mission" if self._everything else "every mission", "a")
        return [scope, Hint("pager.search", "filter", "slash"), Hint("pager.copy", "copy", "y")]

    def entry(self, item: Event, width: int) -> Entry[Event]:
        when, details = event_details(item)
        head = Content.assemble(
            (f"{when[-8:]} ", MUTED),
            (f"{item['mission_id'] or '':3} ", STRONG),
            (item["type"], _LOOKS.get(item["type"].rpartition("-")[2], "")),
            literal_line(f" {item['actor']}", MUTED),
        )
        line = head + literal_line(f" · {details[:300]}" if details else "", MUTED)
        if line.cell_length <= width:
            return Entry([line], item["seq"], item)
        return Entry([line], item["seq"], item, lambda: [head, *paragraph(details, width, MUTED, 13)])

    def action_everything(self) -> None:
        self._everything = not self._everything
        if self.scene:
            self.follow(self.scene)
            room_of(self).offer_keys()
