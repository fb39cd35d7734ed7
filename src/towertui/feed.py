"""Watches the repository and reads the board, in threads of its own. The screen only gets the results."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from watchfiles import watch

from towercore.model.agent import AgentState
from towercore.model.errors import TowerError
from towercore.operations import roster
from towercore.operations.board import Board, BoardReader
from towercore.operations.follow_up import start_what_is_due
from towercore.process.locks import is_held
from towercore.workspace.project import Project

_PROBE_SECONDS = 1.0
_ACTIVITY_SECONDS = 0.5
_LOOK_SECONDS = 2.0
"""While agents write, one of their worktrees is looked into this often."""


class Feed:
    """Whatever happens during a reading is served by one more, so no backlog can build up."""

    def __init__(
        self,
        project: Project,
        publish: Callable[[Board | TowerError], object],
        grown: Callable[[set[Path]], object],
    ) -> None:
        self._project, self._publish, self._grown = project, publish, grown
        self._reader, self._reading = BoardReader(project), threading.Lock()
        self._board: Board | None = None
        self._wake, self._stop, self._watching = threading.Event(), threading.Event(), threading.Event()
        self._notes = threading.Lock()
        self._stale, self._moved = True, False
        self._look_into: set[str] = set()
        self._spoke: set[str] = set()
        self._unlooked: dict[str, None] = {}
        self._activity_at = self._looked_at = 0.0
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self._watcher.start()
        threading.Thread(target=self._serve, daemon=True).start()

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()
        self._watcher.join(1)

    def look(self, *mission_ids: str) -> None:
        """Asks for a new reading, with a look into these missions' worktrees."""
        with self._notes:
            self._stale = True
            self._look_into.update(mission_ids)
        self._wake.set()

    def read_now(self, mission_ids: Collection[str] = (), *, worktrees: bool = True) -> Board:
        with self._reading:
            self._board = self._reader.read(mission_ids, worktrees=worktrees)
            self._publish(self._board)
            return self._board

    def _watch(self) -> None:
        layout, common = self._project.layout, self._project.common_dir
        places = [
            it
            for it in (layout.root, common / "refs", common / "reftable", layout.user_config.parent)
            if it.is_dir()
        ]
        options = {"watch_filter": None, "step": 10, "debounce": 50, "stop_event": self._stop}
        try:
            for changes in watch(*places, **options, rust_timeout=500, yield_on_timeout=True):  # type: ignore[arg-type]
                if not self._watching.is_set():
                    self._watching.set()
                    self.look()  # for whatever happened before the watch began
                if changes:
                    self._take({Path(path) for _, path in changes})
        except OSError:  # out of watches, or a folder went: the probe notices changes instead
            self._watching.clear()

    def _take(self, paths: set[Path]) -> None:
        layout = self._project.layout
        grown = {
            path for path in paths if path.parent == layout.transcripts or path.is_relative_to(layout.logs)
        }
        moved = any(path.suffix != ".lock" and not path.is_relative_to(layout.root) for path in paths)
        stale = moved or not paths.isdisjoint((layout.pulse, *layout.configs))
        with self._notes:
            self._stale |= stale
            self._moved |= moved or layout.config in paths
            quiet_before = not self._spoke
            self._spoke.update(path.stem for path in grown if path.parent == layout.transcripts)
        if grown:
            self._grown(grown)
        if stale or (quiet_before and self._spoke):
            self._wake.set()

    def _serve(self) -> None:
        while not self._stop.is_set():
            started = time.monotonic()
            try:
                self._serve_once()
            except Exception as error:
                self._board = None
                self._publish(TowerError.wrapping(error))
            # Reading takes the interpreter from the screen, so it gets no more than a fifth of the time.
            self._stop.wait(min(4 * (time.monotonic() - started), 1) if self._spoke else 0)
            self._wake.wait(_ACTIVITY_SECONDS if self._spoke else _PROBE_SECONDS)
            self._wake.clear()

    def _serve_once(self) -> None:
        now, spoke = time.monotonic(), set[str]()
        with self._notes:
            if now - self._activity_at >= _ACTIVITY_SECONDS:
                spoke, self._spoke = self._spoke, set()
            stale, moved, look_into = self._stale, self._moved, self._look_into
            self._stale, self._moved, self._look_into = False, False, set()
        board = self._board
        for agent in board.agents if board else ():
            if agent.name in spoke and agent.mission_id and agent.role == "worker":
                self._unlooked[agent.mission_id] = None
        if self._unlooked and now - self._looked_at >= _LOOK_SECONDS:
            look_into.add(longest_unseen := next(iter(self._unlooked)))
            del self._unlooked[longest_unseen]
            self._looked_at = now

        if not board or stale or look_into or not self._watching.is_set() or self._has_gone_stale(board):
            if not board or (moved and not self._unlooked):
                self.read_now(worktrees=False)  # commits show before the slower look at the files
            self.read_now(look_into)
            if moved:  # the operator's own commit or edit can give the autopilot work
                start_what_is_due(self._project)
        elif spoke:
            self._show_activity(spoke)
        self._activity_at = now if spoke else self._activity_at

    def _has_gone_stale(self, board: Board) -> bool:
        """What changes with no file written: a holder that dies, and an agent that falls silent."""
        layout = self._project.layout
        held = [
            *(layout.agent_lock(agent.name) for agent in board.agents if agent.running),
            *(layout.lock(f"run-{run.id}") for run in board.runs),
            *(layout.lock(f"job-{job.id}") for job in board.jobs),
        ]
        with suppress(TowerError):  # the user's config may be in a folder that was not there to watch
            if self._project.settings() is not board.settings and not board.problem:
                return True
        quiet_since = time.time() - board.settings.spawn.stale_after if board.settings else 0
        talking = (it for it in board.agents if it.state is AgentState.WORKING and not it.silent)
        return not all(map(is_held, held)) or any(
            it.active_at and it.active_at < quiet_since for it in talking
        )

    def _show_activity(self, names: set[str]) -> None:
        with self._reading:
            if not (board := self._board):
                return
            speakers = [agent for agent in board.agents if agent.name in names]
            if any(agent.silent for agent in speakers):
                self.look()
            fresh = {it.name: it for it in roster.seen(self._project, speakers)}
            self._board = replace(board, agents=tuple(fresh.get(it.name, it) for it in board.agents))
            self._publish(self._board)
