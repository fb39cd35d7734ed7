"""Text that uses the shared looks."""

from textual.content import Content, Span
from textual.widget import Widget

from towertui.widgets.looks import TEXT_LOOKS


def _appearance(content: Content) -> tuple[str, list[Span]]:
    """For telling whether to redraw: contents are equal when only their text is."""
    return content.plain, list(content.spans)


class Prose(Widget):
    COMPONENT_CLASSES = TEXT_LOOKS
    FIXED_SIZE = False

    def __init__(
        self, content: Content | None = None, *, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._content = content or Content()

    def show(self, content: Content) -> None:
        if _appearance(content) != _appearance(self._content):
            self._content = content
            self.refresh(layout=not self.FIXED_SIZE)

    def render(self) -> Content:
        spans = [Span(a, b, f".{it}" if it in TEXT_LOOKS else it) for a, b, it in self._content.spans if it]
        return Content(self._content.plain, spans)
