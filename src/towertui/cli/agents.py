"""Commands that start agents, watch them and talk to them."""

import time
from functools import partial
from typing import Any

import click

from towertui.cli.door import Door, command, mission_argument
from towertui.cli.pieces import block
from towertui.cli.show import agents as show

_FOLLOW_SECONDS = 0.05


@command()
@mission_argument()
@click.option("--agent", metavar="NAME", help="A preset, or an agent from the config.")
@click.option("--role", type=click.Choice(["worker", "reviewer"]), default="worker", help="Default: worker.")
@click.option("--manual", is_flag=True, help="Make or restore the worktree, and start nobody.")
@click.option("--from", "start_from", metavar="REF", help="Start the branch with that work.")
@click.option("--takeover", is_flag=True, help="Replace the mission's resting worker.")
@click.option("--early", is_flag=True, help="Start before its dependencies have landed.")
@click.option("--wait", is_flag=True, help="Return when the turn and its checks are over.")
def spawn(door: Door, **options: Any) -> None:
    """Start a worker on a mission, or a reviewer on its tip."""
    from towercore.operations import spawning

    door.report(spawning.spawn(door.session, **options), show.spawned)


@command()
@click.option("--all", is_flag=True, help="Retired agents too.")
def roster(door: Door, **options: Any) -> None:
    """List the agents, and what each is doing."""
    from towercore.operations import roster as agents

    door.report(agents.roster(door.session, **options), show.roster)


@command()
@mission_argument("target", metavar="AGENT|MISSION")
@click.option("-f", "--follow", is_flag=True, help="Go on as it writes.")
@click.option("-n", "--last", type=int, default=1000, metavar="N", help="The latest N entries; default 1000.")
def tail(door: Door, follow: bool, **options: Any) -> None:
    """Show an agent's transcript; with --json, as JSON Lines."""
    from towercore.operations import roster as agents
    from towercore.store.transcripts import Follower

    result = agents.tail(door.session, **options)
    if not follow:
        return door.stream(result.entries, show.entry)
    follower = Follower(door.session.project.layout.transcript(result.agent), last=options["last"])
    while True:
        if entries := follower.read():
            door.stream(entries, show.entry)
        else:
            time.sleep(_FOLLOW_SECONDS)


@command()
@mission_argument("target", metavar="AGENT|MISSION")
def interrupt(door: Door, target: str) -> None:
    """End an agent's turn and all that it started; keep its files."""
    from towercore.operations import stopping

    door.report(stopping.interrupt(door.session, target=target), show.roster)


@command()
def adopt(door: Door) -> None:
    """Take back the agents whose supervisor died."""
    from towercore.operations import stopping

    door.report(stopping.adopt(door.session), partial(show.roster, empty="No agent is lost."))


@command()
@mission_argument("to")
@click.argument("text")
@click.option("--attach", multiple=True, type=click.Path(), metavar="FILE", help="Send a copy of the file.")
@click.option("--interrupt", is_flag=True, help="End its turn first.")
def send(door: Door, **options: Any) -> None:
    """Message an agent, a mission's worker, `all` or `tower`."""
    from towercore.operations import mail

    door.report(
        mail.send(door.session, **options), lambda it: [f"Queued for {one.to}." for one in it.messages]
    )


@command()
@click.option("--all", is_flag=True, help="Also the latest 200 that were read.")
def inbox(door: Door, **options: Any) -> None:
    """Read your messages, and mark them as read."""
    from towercore.operations import mail

    door.report(mail.inbox(door.session, **options), show.messages)


@command()
@click.argument("id")
@click.argument("answer", type=click.Choice(["allow", "always", "deny"]))
@click.option("--prefix", help="With `always`: the prefix to add to `permissions.allow`.")
def answer(door: Door, **options: Any) -> None:
    """Answer an agent's permission request."""
    from towercore.operations import mail

    door.report(mail.answer(door.session, **options), lambda it: [f"{it.message.sender} has your answer."])


@command()
@click.argument("set", required=False, type=click.Choice(["manual", "assist", "auto"]))
def mode(door: Door, **options: Any) -> None:
    """Show or set how much Tower does unasked."""
    from towercore.operations import settings

    door.report(settings.mode(door.session, **options), lambda it: [it.mode])


@command()
@click.option("--merge", is_flag=True, help="Also merge what is green, as `auto` does.")
def run(door: Door, merge: bool) -> None:
    """Work as `assist` does, here, until nothing more can happen."""
    from towercore.autopilot import foreground
    from towercore.operations.board import BoardReader
    from towertui.cli.show.missions import board

    if not door.as_json:
        door.session.progress = lambda text: door.say(block(text, ""))
    result = foreground.run(door.session, merge=merge)
    verdict = [f"You are needed for {', '.join(result.stuck)}."] if result.stuck else []
    door.report(
        result, lambda _: [*board(BoardReader(door.session.project).read(), open_only=False), *verdict]
    )


@command()
def mcp(door: Door) -> None:
    """Serve Tower's tools over MCP, to your own lead agent."""
    from towercore.agents.mcp_server import serve

    serve(door.session.project)


COMMANDS = [spawn, roster, tail, interrupt, adopt, send, inbox, answer, mode, run, mcp]
