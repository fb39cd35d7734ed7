"""The command line. Commands import what they need when they run, so that help and completion are instant."""

import atexit
import gc
import io
import os
import sys

import click

from towertui.cli import agents, gate, missions, records, setup
from towertui.cli.door import Door, here, json_option, print_json

_SUBJECTS = {
    "Missions": missions.COMMANDS,
    "Agents": agents.COMMANDS,
    "The gate": gate.COMMANDS,
    "Records": records.COMMANDS,
    "Set-up": setup.COMMANDS,
}


class _BySubject(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for subject, commands in _SUBJECTS.items():
            with formatter.section(subject):
                formatter.write_dl([(f"{it.name:10}", it.get_short_help_str(80)) for it in commands])


@click.group(
    "tower",
    cls=_BySubject,
    commands=[command for commands in _SUBJECTS.values() for command in commands],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-C",
    "directory",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="Run as if started there.",
)
@json_option
@click.version_option(package_name="towertui", prog_name="tower", message="%(prog)s %(version)s")
@click.pass_context
def tower(context: click.Context, directory: str | None) -> None:
    """Run several coding agents on one Git repository, and land their work through a gate.

    With no command, open the control room.
    """
    if directory:
        os.chdir(directory)
    if not context.invoked_subcommand:
        Door.at(context).run(_control_room)


def _control_room(door: Door) -> None:
    door.require_terminal()
    from towertui.app import open_control_room

    open_control_room(here())


def main() -> None:
    # Nearly all that a command allocates is imports, which live to the end: searching them is time wasted.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal's encoding may lack a title's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(tower.main(prog_name="tower", standalone_mode=False))
    except click.ClickException as error:
        if "--json" in sys.argv:
            refusal = {"code": "invalid-argument", "message": error.format_message(), "hint": "See `--help`."}
            print_json({"ok": False, "error": refusal})
        else:
            error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        # Threads may be waiting for checks, which their keepers end as soon as we are gone.
        sys.stdout.flush()
        os._exit(130)
