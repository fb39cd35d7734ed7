"""The selected agent's transcript, all agents' at once, or a check's log."""

from pathlib import Path

from towercore.model.errors import TowerError
from towertui.errands import Errands
from towertui.panes.pane import Hint, Loader, room_of
from towertui.scene import Scene
from towertui.widgets.pager.view import key
from towertui.widgets.tail import TailView

_FRAME_SECONDS = 0.1
"""Each frame repaints the whole pane, and a key that comes meanwhile must wait."""


class TailPane(TailView):
    BINDINGS = [key("a", "everyone", "Every agent, or the selected one", "tail.all")]

    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self._loader: Loader[list[str]] = Loader(self, errands, self._show_agents)
        self._scene: Scene | None = None
        self._everyone = self._unread = self._resting = False
        self.check_log: str | None = None
        """Set while a check's log is shown in place of a transcript."""

    def follow(self, scene: Scene) -> None:
        before, self._scene = self._scene, scene
        moved = not before or (before.mission_id, before.agent_name) != (scene.mission_id, scene.agent_name)
        if self.check_log and not moved:
            return
        self.check_log = None
        if agents := scene.board.agents if self._everyone else scene.latest_to_speak:
            self._loader.forget()
            self._show_agents([agent.name for agent in agents])
        elif (row := scene.row) and row.mission.finished:  # its agents have left the roster
            about = row.mission.id
            self._loader.want(
                about, lambda session: [agent.name for agent in session.store.agents.about(about)]
            )
        else:
            self._loader.forget()
            self._show_agents([])

    def _show_agents(self, names: list[str] | TowerError) -> None:
        room = room_of(self)
        if isinstance(names, TowerError):
            self.follow_transcripts([], names.message)
        else:
            nobody = f"No agent has worked on this.\n\n{room.key_of('agent.spawn')}  start one"
            paths = [(name, room.paths.transcript(name)) for name in names]
            self.follow_transcripts(paths, "It has said nothing yet." if names else nobody)

    def show_log(self, name: str, log: str) -> None:
        self.check_log = log
        self._loader.forget()
        self.follow_log(name, Path(log))

    def grown(self, paths: set[Path]) -> None:
        self._unread |= any(source.path in paths for source in self.window.sources)
        if self._unread and not self._resting:
            self._unread, self._resting = False, True
            self.grew()
            self.set_timer(_FRAME_SECONDS * (1 if self.has_focus else 3), self._rested)

    def _rested(self) -> None:
        self._resting = False
        self.grown(set())

    def on_hide(self) -> None:
        self.check_log = None

    def hints(self, scene: Scene) -> list[Hint]:
        if self.check_log:
            return [Hint("agent.interrupt", "cancel the check"), Hint("tail.all", "agents", "a")]
        return [
            *map(Hint, ("agent.message", "agent.interrupt")),
            Hint("pager.enter", "unfold", "enter"),
            Hint("tail.all", "one agent" if self._everyone else "all agents", "a"),
            Hint("pager.search", "search", "slash"),
            Hint("pager.copy", "copy", "y"),
            Hint("room.zoom", "zoom"),
        ]

    def action_everyone(self) -> None:
        self._everyone, self.check_log = not (self._everyone or self.check_log), None
        if self._scene:
            self.follow(self._scene)
            room_of(self).offer_keys()
