"""Prints missions, plans, diffs and events."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from towercore.model.errors import Code
from towercore.model.text import counted, visible
from towertui.cli.pieces import block, blockers, bold, cell, dim, table, toned
from towertui.phrases import event_details, progress_of, standing_of_base

if TYPE_CHECKING:
    from towercore.operations.board import Board
    from towercore.operations.diffs import Differences
    from towercore.operations.planning import Planned, Proposed
    from towercore.operations.status import MissionResult
    from towercore.operations.teardown import TornDown

_TICKS = {"open": " ", "done": "x", "dropped": "-"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def board(it: Board, *, open_only: bool) -> Iterator[str]:
    yield f"{bold(cell(it.name))} · {cell(it.base)}{cell(standing_of_base(it))} · {it.mode}"
    rows = (
        [
            row.mission.id,
            cell(row.mission.title),
            toned(row.stage.label, "none" if row.stage.tone == "waiting" else row.stage.tone),
            progress_of(row),
            " ".join(sorted(row.ruling.codes)) if row.mission.status == "completed" else "",
        ]
        for row in it.rows
        if not (open_only and row.mission.finished)
    )
    yield from table("ID TITLE STATE WORK BLOCKERS", rows, "No mission yet. Run `tower plan --help`.")
    if not open_only and it.finished_count > sum(row.mission.finished for row in it.rows):
        yield dim("Older finished missions are left out; `--json` has them all.")
    if it.inbox:
        yield f"{counted(len(it.inbox), 'message')} in `tower inbox`."
    if it.proposal:
        yield "A plan is proposed: see it with `tower plan --proposal`."
    if it.problem:
        yield from block(f"{it.problem}\n{it.problem.hint}", "")


def mission(result: MissionResult) -> Iterator[str]:
    it = result.mission
    yield f"{bold(it.id)} {bold(cell(it.title))}  {toned(it.status)}"
    facts = {
        "scope": " ".join(it.scope),
        "after": " ".join(it.deps),
        "branch": it.branch if it.fork else None,
        "tip": it.tip,
        "worktree": it.worktree,
        "landed in": it.merged_commit,
        "paused": it.paused,
        "cost": it.cost_usd and f"${it.cost_usd:.2f}",
    }
    yield from (f"  {dim(f'{name:9}')} {cell(value)}" for name, value in facts.items() if value)
    for number, task in enumerate(it.tasks, 1):
        yield f"  [{_TICKS[task.status]}] {number}. {cell(task.text)} {dim(cell(task.reason))}"
    report = it.completion.report if it.completion else ""
    claims = it.completion.claims if it.completion else {}
    texts = {
        "Context": [it.context],
        "Blockers": it.blockers,
        "Notes": it.notes,
        "Report": [report],
        "Claimed, and not checked by Tower": [f"{name} exited with {code}" for name, code in claims.items()],
    }
    for heading, paragraphs in texts.items():
        if any(paragraphs):
            yield from (bold(heading), *block("\n".join(paragraphs)))
    yield from blockers(getattr(result, "warnings", ()), warning=True)


def proposal(result: Proposed) -> Iterator[str]:
    """A plan file, with what is said about it in comments."""
    how = "Take it with `tower plan --approve`, or edit a copy and run `tower plan FILE --approve`."
    yield from block(f"Proposed by {result.author}. {result.summary}\n{how}", "# ")
    yield from ("", visible(result.plan).rstrip())


def planned(result: Planned, *, dry_run: bool = False) -> Iterator[str]:
    for it in result.missions:
        after = dim(f"  after {' '.join(it.deps)}") if it.deps else ""
        kind = dim("  survey") if it.kind == "survey" else ""
        yield f"{bold(it.id)} {cell(it.title)}{kind}{after}"
        matches = (match for match in result.matches if match.mission_id == it.id)
        for match in matches:
            files = dim(counted(match.files, "file")) if match.files else toned("! 0 files yet", "warn")
            yield f"    {cell(match.glob)}  {files}"
        yield from (f"    [ ] {cell(task.text)}" for task in it.tasks)
    yield from blockers((it for it in result.warnings if it.code != Code.SCOPE_UNMATCHED), warning=True)
    if dry_run:
        yield "This was a dry run: nothing is planned."


def differences(result: Differences) -> Iterator[str]:
    if not result.files and not result.uncommitted:
        yield "No change."
    for heading, files in (("", result.files), (bold("Uncommitted"), result.uncommitted)):
        if heading and files:
            yield heading
        for file in files:
            path = cell(f"{file.old_path} → {file.path}" if file.old_path else file.path)
            stray = "" if file.in_scope else click.style("  out of scope", fg="red")
            if file.patch is None or stray:
                counts = dim(f"+{file.added} -{file.removed}")
                yield f"{toned(f'{file.status:8}', file.status)} {path}  {counts}{stray}"
            for line in visible(file.patch).removesuffix("\n").split("\n") if file.patch else ():
                yield click.style(line, fg=_DIFF_COLOURS.get(line[:1]), bold=line.startswith("diff ") or None)


def torn_down(result: TornDown, *, dry_run: bool) -> Iterator[str]:
    yield from (f"{'Would remove' if dry_run else 'Removed'} {id_}." for id_ in result.removed)
    yield from (f"Saved what was uncommitted in {id_} as {ref}." for id_, ref in result.saved.items())
    yield from (f"Kept {kept.mission_id}: {cell(kept.reason)}." for kept in result.kept)
    if not (result.removed or result.kept):
        yield "Nothing to tear down."


def event(it: dict[str, Any]) -> str:
    when, details = event_details(it)
    return (
        f"{dim(when)} {it['mission_id'] or '':4} {bold(it['type'])} {cell(it['actor'])} {dim(cell(details))}"
    )
