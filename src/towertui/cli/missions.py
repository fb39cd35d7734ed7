"""Commands that plan missions, change them and show them."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from towercore.model.errors import Code
from towertui.cli.door import Door, command, given, mission_argument, mission_ids, pairs
from towertui.cli.pieces import blockers
from towertui.cli.show import gate as show_gate
from towertui.cli.show import missions as show


def _plan_file(name: str) -> Any:
    from towercore.config import documents
    from towercore.model import limits
    from towercore.operations.planning import parse_plan

    if name != "-":
        return documents.read(Path(name), Code.PLAN_INVALID)
    content = sys.stdin.buffer.read(limits.DOCUMENT_BYTES + 1)
    limits.refuse_past(limits.DOCUMENT_BYTES, len(content), "The plan", Code.PLAN_INVALID)
    return parse_plan(documents.decode(content, "The plan", Code.PLAN_INVALID), "The plan")


@command()
@click.argument("file", required=False, type=click.Path(allow_dash=True, readable=False))
@click.option("--title", help="Plan one mission.")
@click.option("--scope", multiple=True, metavar="GLOB", help="What it may change, from the root.")
@click.option("--task", "tasks", multiple=True, help="Something that it must do.")
@click.option(
    "--dep",
    "deps",
    multiple=True,
    metavar="M",
    shell_complete=mission_ids,
    help="A mission that must land first.",
)
@click.option("--context", help="Whatever its worker should know.")
@click.option("--survey", "kind", flag_value="survey", default=None, help="It only reads, and reports.")
@click.option("--agent", metavar="NAME", help="Its worker; with --goal, the planner.")
@click.option("--goal", help="Start a planner, which proposes missions.")
@click.option("--proposal", is_flag=True, help="Print the proposed plan as TOML, to read or edit.")
@click.option("--approve", is_flag=True, help="Take the proposed plan, or FILE in its place.")
@click.option("--discard", is_flag=True, help="Drop the proposed plan.")
@click.option("--dry-run", is_flag=True, help="Show the missions, and plan nothing.")
def plan(
    door: Door,
    file: str | None,
    goal: str | None,
    proposal: bool,
    approve: bool,
    discard: bool,
    dry_run: bool,
    **outline: Any,
) -> None:
    """Plan missions from a file, from flags or from a goal.

    FILE is TOML or JSON; - is standard input.
    """
    from towercore.operations import planning

    outline = given(outline)
    agent = outline.pop("agent", None) if goal is not None else None
    if sum(map(bool, (file or approve, outline, goal is not None, proposal, discard))) != 1:
        raise click.UsageError("Give one of FILE, --title, --goal, --proposal, --approve and --discard.")
    if dry_run and not (file or approve or outline):
        raise click.UsageError("--dry-run goes with FILE, --title or --approve.")
    session = door.session
    if goal is not None:
        from towercore.operations import spawning

        started = spawning.goal(session, goal=goal, agent=agent)
        return door.report(
            started, lambda it: [f"{it.agent.name} has started. Its plan will come to your inbox."]
        )
    if discard:
        return door.report(planning.discard(session), lambda _: ["The proposal is dropped."])
    if proposal:
        return door.report(planning.read_proposal(session), show.proposal)
    planned = partial(show.planned, dry_run=dry_run)
    if approve and not file:
        return door.report(planning.approve(session, dry_run=dry_run), planned)
    content = _plan_file(file) if file else [outline]
    if session.actor.spawned:  # an agent can only propose
        missions = content.get("missions", []) if isinstance(content, dict) else content
        return door.report(planning.propose(session, missions=missions, dry_run=dry_run), planned)
    return door.report(
        planning.take_plan(session, plan=content, dry_run=dry_run, replaces_proposal=approve), planned
    )


@command()
@mission_argument(required=False)
@click.option("--open", "open_only", is_flag=True, help="Leave out the finished missions.")
def status(door: Door, mission: str | None, open_only: bool) -> None:
    """Show every mission, or one in full."""
    from towercore.operations import status as reading

    def with_the_gate(it: reading.MissionResult) -> Iterator[str]:
        from towercore.operations.landing import preflight

        yield from show.mission(it)
        if it.mission.completion and not it.mission.finished:
            yield from show_gate.preflight(preflight(door.session, mission=mission))

    result = reading.status(door.session, mission=mission, open=open_only or not door.as_json)
    if isinstance(result, reading.MissionResult):
        return door.report(result, with_the_gate)

    def as_board(_: object) -> Any:
        from towercore.operations.board import BoardReader

        return show.board(BoardReader(door.session.project).read(), open_only=open_only)

    return door.report(result, as_board)


@command("mission")
@mission_argument()
@click.option("--task-done", type=int, multiple=True, metavar="N", help="Tick a task, counting from 1.")
@click.option("--task-drop", type=int, multiple=True, metavar="N", help="Drop a task; needs --reason.")
@click.option("--task-add", multiple=True, help="Add a task.")
@click.option("--note", multiple=True, help="Add a note.")
@click.option("--blocker", multiple=True, help="Say what stops it.")
@click.option("--clear-blockers", is_flag=True, help="Remove every blocker.")
@click.option("--title", help="Replace the title.")
@click.option("--context", help="Replace what its worker is told.")
@click.option("--scope", multiple=True, metavar="GLOB", help="Replace the scope.")
@click.option("--drop-dep", multiple=True, metavar="M", shell_complete=mission_ids, help="Drop a dependency.")
@click.option("--review-policy", type=click.Choice(["required", "none"]), help="`none` needs --reason.")
@click.option("--pause", is_flag=True, help="Start no more turns, and hold its merge.")
@click.option("--resume", is_flag=True, help="Lift a pause.")
@click.option("--reopen", is_flag=True, help="Make a completed mission active again.")
@click.option("--abandon", is_flag=True, help="Give it up; needs --reason. Its branch is kept.")
@click.option("--reason", help="Why.")
def edit(door: Door, **options: Any) -> None:
    """Change a mission's tasks, notes, blockers, scope or state."""
    from towercore.operations.missions import edit_mission

    door.report(edit_mission(door.session, **given(options)), show.mission)


@command()
@mission_argument()
@click.option("-m", "--message", required=True, help="The commit message.")
def commit(door: Door, **options: Any) -> None:
    """Commit the changes in a mission's worktree."""
    from towercore.operations import work

    door.report(work.commit(door.session, **options), lambda it: [f"The tip is {it.tip[:7]}."])


@command()
@mission_argument()
@click.option("--report", required=True, help="What was done, and what to look at.")
@click.option(
    "--check", multiple=True, metavar="NAME=EXIT_CODE", help="A check that you ran; shown as a claim."
)
def complete(door: Door, check: tuple[str, ...], **options: Any) -> None:
    """Declare a mission done."""
    from towercore.operations import work

    result = work.complete(door.session, checks=pairs(check, "NAME=EXIT_CODE"), **options)
    door.report(result, show.mission if result.ok else lambda it: blockers(it.blockers))


@command()
@mission_argument()
@click.argument("paths", nargs=-1)
@click.option("--stat", is_flag=True, help="List the files only.")
@click.option("--since-review", is_flag=True, help="Only what changed since the last review.")
@click.option("--commit", metavar="SHA", help="Only that commit.")
def diff(door: Door, **options: Any) -> None:
    """Show what a mission changes."""
    from towercore.operations import diffs

    door.report(diffs.diff(door.session, **options), show.differences)


@command()
@mission_argument("missions", nargs=-1)
@click.option(
    "--exclude", multiple=True, metavar="M", shell_complete=mission_ids, help="Leave that mission alone."
)
@click.option(
    "--force", is_flag=True, help="Remove dirty worktrees too, after saving their changes in a ref."
)
@click.option("--dry-run", is_flag=True, help="Say what would be removed.")
def teardown(door: Door, **options: Any) -> None:
    """Remove the worktrees of finished missions."""
    from towercore.operations import teardown as tearing

    door.report(
        tearing.teardown(door.session, **options), partial(show.torn_down, dry_run=options["dry_run"])
    )


@command()
@mission_argument(required=False)
@click.option("-f", "--follow", is_flag=True, help="Go on as things happen.")
@click.option("-n", "--last", type=int, default=0, metavar="N", help="Only the latest N.")
def log(door: Door, mission: str | None, follow: bool, last: int) -> None:
    """List what has happened; with --json, as JSON Lines."""
    from towercore.operations import status as reading
    from towercore.process.locks import wait_until

    session, seen = door.session, 0
    while True:
        pulse = session.store.pulse()
        events = reading.log(session, mission=mission, after=seen, last=0 if seen else last).events
        seen = events[-1]["seq"] if events else seen
        door.stream(events, lambda event: [show.event(event)])
        if not follow:
            return
        wait_until(lambda: session.store.pulse() != pulse)  # noqa: B023 (it is called at once)


COMMANDS = [plan, status, edit, commit, complete, diff, teardown, log]
