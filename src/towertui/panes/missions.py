"""Every mission, with what it is waiting for. One that waits for another is drawn beneath it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from towercore.model.errors import Code, TowerError
from towercore.model.text import counted, listing
from towertui.commands import Asked
from towertui.panes.pane import Chosen, Hint, room_of
from towertui.phrases import progress_of
from towertui.scene import Scene
from towertui.widgets.listing import Entry, Listing
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import BAD, MUTED, STRONG, TONES, WARNING
from towertui.widgets.pager.fitting import spread
from towertui.widgets.pager.view import CopyRequested

if TYPE_CHECKING:
    from towercore.operations.board import Board, Row

_FINISHED, _PROPOSAL = "finished", "proposal"
_DEEPEST = 3
_LEAST_TITLE_COLUMNS = 16


def in_dependency_order(rows: Sequence[Row]) -> Iterator[tuple[Row, int]]:
    """Each with its depth, beneath the last of the open missions that it waits for."""
    ids = {row.mission.id for row in rows}
    beneath: dict[str | None, list[Row]] = {}
    for row in rows:
        parent = next((dep for dep in reversed(row.mission.deps) if dep in ids), None)
        beneath.setdefault(parent, []).append(row)
    pending = [(row, 0) for row in reversed(beneath.get(None, []))]
    while pending:
        row, depth = pending.pop()
        yield row, depth
        pending += [(child, depth + 1) for child in reversed(beneath.get(row.mission.id, []))]


def flags(row: Row) -> Iterator[str]:
    if not (facts := row.facts):
        return
    if strays := dict.fromkeys((*facts.strays, *row.loose_strays)):
        yield f"out of scope: {listing(strays, 3)}"
    if facts.prospect and (conflicts := facts.prospect.merged.conflicts):
        yield f"conflict: {listing(conflicts, 3)}"
    if (review := facts.review) and review.verdict != "merge" and review.covers(facts.tip):
        yield f"{review.reviewer} says {review.verdict}"
    if facts.failure:
        yield f"failed: {listing(check.name for check in facts.failure.failures)}"


def mission_hints(scene: Scene) -> list[Hint]:
    """The keys that make sense for the selected mission, the likeliest first."""
    row, ids = scene.row, []
    running = any(agent.running for agent in scene.agents)
    if row and row.mission.finished:
        ids = ["mission.teardown"] if row.mission.worktree else []
    elif row and running:
        ids = ["agent.message", "agent.interrupt"]
    elif row and row.mission.paused:
        return [Hint("mission.pause", "resume"), Hint("plan.edit"), Hint("mission.abandon"), Hint("plan.new")]
    elif row and row.mission.phase == "planned":
        ids = ["agent.spawn", "plan.edit", "mission.abandon"]
    elif row and row.mission.phase == "active":
        ids = ["agent.message" if scene.agents else "agent.spawn", "mission.complete", "outside.shell"]
    elif row and row.stage.label == "to review":
        ids = ["review.verdict", "review.start", "gate.test"]
    elif row and row.ruling.codes & {Code.BASE_REWRITTEN, Code.STALE_BASE}:
        ids = ["gate.rebase", "review.verdict"]
    elif row:
        ids = ["review.rework" if row.ruling.blockers else "gate.merge", "review.verdict", "gate.test"]
    if sum(it.stage.tone in ("ready", "untested") for it in scene.board.rows) > 1:
        ids.append("gate.land")
    return [*map(Hint, [*ids, "look.next", "plan.new", "plan.propose", "agent.mode"])]


class MissionsPane(Listing["Row"]):
    def __init__(self, glimpse: Sequence[tuple[str, str]]) -> None:
        """`glimpse` is ids and titles to show until the board has been read."""
        super().__init__()
        self._glimpse = glimpse
        self._board: Board | None = None
        self._unfolded = False
        self._left_the_missions = False
        """Whether the operator has moved the cursor from a mission to one of the other lines."""

    @property
    def chosen(self) -> Chosen:
        return Chosen(self.selected.mission.id if self.selected else None)

    def show(self, board: Board) -> None:
        if self.selected_key in (_FINISHED, _PROPOSAL) and not self._left_the_missions:
            self.selected_key = None  # nobody chose it, so a new mission is the better thing to show
        self._board, room = board, room_of(self)
        new, plan = room.key_of("plan.new"), room.key_of("plan.propose")
        self.absence = (
            "empty",
            f"No mission yet.\n\n{new}  describe one yourself\n{plan}  have a goal planned  ",
        )
        self.rebuild()
        doing = [f"testing {' '.join(run.missions) or board.base}: {run.step}" for run in board.runs]
        doing += [job.progress for job in board.jobs if job.progress]
        if not self.pattern and (self.border_subtitle or doing):
            self.border_subtitle = literal_line(doing[0]) if doing else None

    def follow(self, scene: Scene) -> None:
        if scene.mission_id and scene.mission_id != self.selected_key:
            self.selected_key = scene.mission_id
            self.rebuild()
            self.select(scene.mission_id)

    def fail(self, error: TowerError) -> None:
        self._board, self._glimpse = None, ()
        self.absence = (
            "failed",
            "The state cannot be read.\nThe palette (ctrl+p) has the doctor, and restore.",
        )
        self.rebuild()

    def hints(self, scene: Scene) -> list[Hint]:
        return mission_hints(scene)

    def entries(self, width: int) -> Iterator[Entry[Row]]:
        if not (board := self._board):
            yield from (Entry([literal_line(f"  {id_} {title}")], id_) for id_, title in self._glimpse)
            return
        if board.proposal:
            text = f"● A plan of {counted(len(board.proposal.plan.missions), 'mission')} is proposed"
            yield Entry(
                [spread(Content.styled(text, WARNING), Content.styled("⏎ opens", MUTED), width)], _PROPOSAL
            )
        finished = [row for row in board.rows if row.mission.finished]
        shown = finished if self._unfolded or self.pattern else []
        # One that finishes under the cursor keeps its place until the cursor leaves it.
        lingering = None if shown else self.selected_key
        unfinished = [row for row in board.rows if not row.mission.finished or row.mission.id == lingering]
        unfinished.sort(key=lambda row: row.mission.number)
        columns = self._columns([*unfinished, *shown], width)
        yield from (self._entry(row, depth, width, columns) for row, depth in in_dependency_order(unfinished))
        if finished:
            heading = "▾ finished" if self._unfolded else f"▸ {board.finished_count} finished"
            yield Entry([Content.styled(heading, MUTED)], _FINISHED)
        yield from (self._entry(row, 0, width, columns) for row in shown)

    def _columns(self, rows: Sequence[Row], width: int) -> tuple[int, int]:
        """The widths of the stage and of the progress. The progress gives way to the title."""
        stage = min(12, max((len(row.stage.label) for row in rows), default=0))
        progress = max((len(progress_of(row)) for row in rows), default=0)
        return stage, max(0, min(progress, width - stage - _LEAST_TITLE_COLUMNS - 7))

    def _entry(self, row: Row, depth: int, width: int, columns: tuple[int, int]) -> Entry[Row]:
        mission, (sign, look) = row.mission, TONES[row.stage.tone]
        branch = f"{'  ' * (min(depth, _DEEPEST) - 1)}└ " if depth else ""
        left = Content.assemble(
            (f"{sign} ", look),
            (branch, MUTED),
            (f"{mission.id} ", MUTED if mission.finished else STRONG),
            literal_line(mission.title, MUTED if mission.finished else ""),
        )
        parts = progress_of(row).split()
        while len(" ".join(parts)) > columns[1]:
            parts.pop()
        right = Content.styled(row.stage.label, look).truncate(columns[0], ellipsis=True, pad=True)
        right += Content.styled(f" {' '.join(parts):{columns[1]}}", MUTED) if columns[1] else ""
        notes = [literal_line(f"  {' ' * len(branch)}✗ {flag}", BAD) for flag in flags(row)]
        return Entry([spread(left, right, width), *notes], mission.id, row)

    def selection_moved(self) -> None:
        if self._board and len(self._board.rows) > 1 and not self.selected:
            self._left_the_missions = True
        if any(entry.value and entry.value.mission.finished for entry in self._choices):
            self.rebuild()  # which folds away one that finished under the cursor
        self.post_message(self.chosen)

    def activate(self) -> None:
        if self.selected_key == _FINISHED:
            self._unfolded = not self._unfolded
            self.rebuild()
        else:
            self.post_message(
                Asked("plan.propose") if self.selected_key == _PROPOSAL else Asked("look.pane", "gate")
            )

    def action_copy(self) -> None:
        if row := self.selected:
            what = "the worktree's path" if row.mission.worktree else "the id"
            self.post_message(CopyRequested(row.mission.worktree or row.mission.id, what))
