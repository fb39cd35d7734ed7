"""A list pane that reads for itself, whenever the state has changed."""

from collections.abc import Iterable
from typing import TypeVar

from towercore.model.errors import TowerError
from towercore.operations.session import Session
from towertui.errands import Errands
from towertui.panes.pane import Loader
from towertui.scene import Scene
from towertui.widgets.listing import Entry, Listing

T = TypeVar("T")


class ReadingPane(Listing[T]):
    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self._loader: Loader[list[T]] = Loader(self, errands, self._loaded)
        self._items: list[T] = []
        self._read_for: tuple[object, object] | None = None
        self.scene: Scene | None = None

    def subject(self, scene: Scene) -> str | None:
        """The mission that it is about, if it is about one."""
        return scene.mission_id

    def read(self, session: Session, subject: str | None) -> list[T]:
        """Runs in a thread."""
        raise NotImplementedError

    def entry(self, item: T, width: int) -> Entry[T]:
        raise NotImplementedError

    def when_empty(self) -> str:
        raise NotImplementedError

    def entries(self, width: int) -> Iterable[Entry[T]]:
        return [self.entry(item, width) for item in self._items]

    def follow(self, scene: Scene) -> None:
        self.scene, subject = scene, self.subject(scene)
        if not self._read_for or self._read_for[0] != subject:
            self._items, self.absence = [], ("loading", "Reading")
            self.start_over()
            self.rebuild()
        if self._read_for != (subject, scene.board.pulse):
            self._read_for = (subject, scene.board.pulse)
            self._loader.want(subject, lambda session: self.read(session, subject))

    def _loaded(self, result: list[T] | TowerError) -> None:
        if isinstance(result, TowerError):
            self._items, self.absence = [], ("failed", result.message)
        else:
            self._items, self.absence = result, ("empty", self.when_empty())
        self.rebuild()
