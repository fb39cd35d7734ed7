"""Commands that test, review and land missions."""

from typing import Any

import click

from towertui.cli.door import Door, command, given, mission_argument, pairs
from towertui.cli.show import gate as show
from towertui.cli.show.missions import mission as show_mission


@command()
@mission_argument()
def preflight(door: Door, mission: str) -> None:
    """List all that keeps a mission from landing."""
    from towercore.operations import landing

    door.report(landing.preflight(door.session, mission=mission), show.preflight)


@command()
@mission_argument()
def test(door: Door, mission: str) -> None:
    """Run the checks on a mission merged into the base."""
    from towercore.operations import landing

    door.report(landing.test(door.session, mission=mission), show.tested)


@command()
def cancel(door: Door) -> None:
    """Cancel the checks that are running."""
    from towercore.operations import landing

    door.report(landing.cancel(door.session), lambda _: ["Cancelled."])


@command()
@mission_argument()
@click.option("--verdict", required=True, type=click.Choice(["merge", "fix-then-merge", "hold"]))
@click.option(
    "--item", multiple=True, metavar="p1:PATH:LINE:TEXT", help="What must (p1) or should (p2) change."
)
@click.option("--summary", help="Anything else.")
@click.option("--commit", metavar="SHA", help="What you read. Refused if that is no longer the tip.")
def review(door: Door, item: tuple[str, ...], **options: Any) -> None:
    """Give a verdict on a mission's tip."""
    from towercore.model.review import Item
    from towercore.operations import reviews

    result = reviews.review(door.session, items=[*map(Item.from_spec, item)], **given(options))
    door.report(result, lambda it: [f"{it.review.verdict} ({it.review.status}) on {it.review.commit[:7]}."])


@command()
@mission_argument()
@click.option("--note", default="", help="Anything more to tell the worker.")
def rework(door: Door, **options: Any) -> None:
    """Send a mission back to its worker, with all that blocks it."""
    from towercore.operations import rework as reworking

    door.report(reworking.rework(door.session, **options), lambda it: [f"{it.mission.id} is sent back."])


@command()
@mission_argument("missions", nargs=-1)
@click.option("--all", is_flag=True, help="Every completed build.")
@click.option("--expect", multiple=True, metavar="M=SHA", help="Refuse unless that is its tip.")
@click.option("--timeout", type=float, metavar="S", help="The time limit for Git and its hooks.")
def merge(door: Door, expect: tuple[str, ...], **options: Any) -> None:
    """Land missions through the gate, on one run of the checks."""
    from towercore.operations import landing

    if bool(options["missions"]) == options["all"]:
        raise click.UsageError("Name the missions, or give --all.")
    door.report(landing.merge(door.session, expect=pairs(expect, "M=SHA"), **options), show.merged)


@command()
@mission_argument()
def rebase(door: Door, mission: str) -> None:
    """Move a mission's commits onto the base; an approval carries over."""
    from towercore.operations import rebasing

    door.report(rebasing.rebase(door.session, mission=mission), lambda it: [f"The tip is {it.tip[:7]}."])


@command()
@mission_argument()
def revert(door: Door, mission: str) -> None:
    """Make a mission that undoes a merged one."""
    from towercore.operations import reverting

    door.report(reverting.revert(door.session, mission=mission), show_mission)


COMMANDS = [preflight, test, cancel, review, rework, merge, rebase, revert]
