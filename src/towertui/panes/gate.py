"""Why the selected mission can or cannot land, with each remedy a key away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from towercore.model.errors import Code
from towertui.commands import Asked
from towertui.panes.mission_facts import heading, particulars
from towertui.panes.missions import mission_hints
from towertui.panes.pane import Hint, room_of
from towertui.panes.remedies import Remedy, remedies
from towertui.scene import Scene
from towertui.widgets.listing import Entry, Listing, paragraph
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import BAD, BUSY, GOOD, KEY, MUTED, WARNING
from towertui.widgets.pager.fitting import wrapped

if TYPE_CHECKING:
    from towercore.gate.facts import Facts
    from towercore.model.record import Blocker
    from towercore.operations.board import Row

_USUAL_WHILE_UNDER_WAY = {
    Code.TASKS_OPEN,
    Code.WORKTREE_DIRTY,
    Code.NOTHING_TO_MERGE,
    Code.NO_REVIEW,
    Code.TIP_MOVED,
}
_NO_FAULT = {Code.MISSION_NOT_COMPLETED, Code.WORKER_BUSY, Code.DEPS_UNMERGED}
_GAP: Entry[Remedy] = Entry([Content()])


class GatePane(Listing[Remedy]):
    _scene: Scene | None = None

    def follow(self, scene: Scene) -> None:
        before, self._scene = self._scene, scene
        if not before or before.mission_id != scene.mission_id:
            self.start_over()
        elif not self.has_focus:
            self.selected_key = None
        self.absence = ("empty", "Select a mission to see what it needs in order to land.")
        self.rebuild()

    def hints(self, scene: Scene) -> list[Hint]:
        return [Hint("pager.enter", "do it", "enter"), *mission_hints(scene)]

    def activate(self) -> None:
        if remedy := self.selected:
            self.post_message(Asked(remedy.flow, *remedy.arguments))

    def entries(self, width: int) -> Iterator[Entry[Remedy]]:
        if not self._scene or not (row := self._scene.row):
            return
        yield from (Entry(heading(row, width)), _GAP)
        if row.facts:
            yield from self._verdict(row, row.facts, width)
            yield from self._checks(row.facts, width)
        elif row.mission.finished:
            after = [Remedy("tear its worktree down", "mission.teardown")] if row.mission.worktree else []
            if row.mission.merged_commit:
                after.append(Remedy("revert it", "gate.revert"))
            landed = f" in {row.mission.merged_commit[:7]}" if row.mission.merged_commit else ""
            yield from self._point("✓", MUTED, row.mission.phase + landed, "", after, width)
        yield Entry(list(particulars(row, width)))

    def _verdict(self, row: Row, facts: Facts, width: int) -> Iterator[Entry[Remedy]]:
        completed, codes = row.mission.phase == "completed", row.ruling.codes
        hidden = set() if completed else set(_USUAL_WHILE_UNDER_WAY)
        hidden |= {Code.MISSION_NOT_COMPLETED} if codes & {Code.WORKER_BUSY, Code.WORKER_STALE} else set()
        hidden |= {Code.REVIEW_NOT_APPROVED} if Code.NOT_CLEAN in codes else set()
        if not codes:
            merge = [Remedy("merge it", "gate.merge"), Remedy("read the diff", "look.pane", ("diff",))]
            yield from self._point("✓", GOOD, "Nothing blocks it.", "", merge, width)
        for blocker in (it for it in row.ruling.blockers if it.code not in hidden):
            sign, look = ("○", "") if blocker.code in _NO_FAULT else ("✗", BAD)
            yield from self._blocker(sign, look, blocker, facts, width)
        if row.loose_strays and not facts.strays:
            told = [Remedy("tell its worker", "agent.message"), Remedy("widen the scope", "plan.edit")]
            detail = f"Uncommitted, and outside the scope: {', '.join(row.loose_strays[:20])}"
            yield from self._point("✗", BAD, Code.OUT_OF_SCOPE, detail, told, width)
        for warning in row.ruling.warnings if completed and row.stage.tone != "busy" else ():
            yield from self._blocker("!", WARNING, warning, facts, width)

    def _blocker(
        self, sign: str, look: str, blocker: Blocker, facts: Facts, width: int
    ) -> Iterator[Entry[Remedy]]:
        return self._point(sign, look, blocker.code, blocker.detail, remedies(blocker.code, facts), width)

    def _point(
        self, sign: str, look: str, name: str, detail: str, ways: Sequence[Remedy], width: int
    ) -> Iterator[Entry[Remedy]]:
        title = literal_line(f"{sign} {name}", look)
        inline = title + literal_line(f"  {detail}")
        yield Entry([inline] if inline.cell_length <= width else [title, *paragraph(detail, width, indent=2)])
        for remedy in ways:
            key = room_of(self).key_of(remedy.binding_id) or "⏎"
            line = Content.assemble("  ", literal_line(f"{key} ", KEY), " ", literal_line(remedy.label))
            yield Entry([line], (name.split()[0], remedy), remedy)
        yield _GAP

    def _checks(self, facts: Facts, width: int) -> Iterator[Entry[Remedy]]:
        assert self._scene
        lines: list[tuple[Content, str, str | None]] = []
        for run in (run for run in self._scene.board.runs if facts.mission.id in run.missions):
            others = " ".join(it for it in run.missions if it != facts.mission.id)
            company = others and f" with {others}"
            lines.append((literal_line(f"▸ {run.step} is running{company}", BUSY), run.step, run.log))
        for check in receipt.checks if (receipt := facts.failure or facts.receipt) else ():
            sign, look = ("·", MUTED) if check.skipped else ("✓", GOOD) if check.ok else ("✗", BAD)
            took = "" if check.skipped else f" in {check.seconds:g} s"
            words = literal_line(f" {check.summary}") + Content.styled(took, MUTED)
            lines.append((literal_line(f"{sign} {check.name}", look) + words, check.name, check.log))
        for line, name, log in lines:
            remedy = Remedy("read its log", "look.log", (name, log)) if log else None
            rows = wrapped(line + Content.styled("  ⏎ log" if log else "", MUTED), width)
            yield Entry(rows, log and ("log", log), remedy)
        if facts.approved and facts.review:
            yield Entry([literal_line(f"✓ approved by {facts.review.reviewer}", GOOD)])
        if lines or facts.approved:
            yield _GAP
