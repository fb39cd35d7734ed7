"""One caller at work in one project."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from towercore.model.agent import OPERATOR, Actor
from towercore.model.errors import Code
from towercore.model.mission import Mission
from towercore.operations.identity import identify
from towercore.store.store import ONLY, Log
from towercore.workspace.project import Project


class Session:
    """Without an `actor`, the caller is identified when that matters, and is `otherwise` if no agent."""

    def __init__(
        self,
        project: Project,
        actor: Actor | None = None,
        *,
        otherwise: Actor = OPERATOR,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.project, self.store, self.progress = project, project.store, progress
        self._actor, self._otherwise = actor, otherwise

    @cached_property
    def actor(self) -> Actor:
        return self._actor or identify(self.project, self._otherwise)

    def write(self) -> AbstractContextManager[Log]:
        return self.store.write(self.actor.name)

    def is_landing(self, mission_id: str) -> bool:
        intent = self.store.intents.get(ONLY)
        return intent is not None and any(car.mission_id == mission_id for car in intent.cars)

    @contextmanager
    def changing(self, mission_id: str) -> Iterator[tuple[Mission, Log]]:
        """A write to an open mission. It comes before the gate's last look, or not at all."""
        with self.write() as log:
            mission = self.store.mission(mission_id).require_open()
            if self.is_landing(mission_id):
                raise mission.refusal(Code.WORKSPACE_BUSY, f"{mission_id} is landing at this moment.")
            yield mission, log
