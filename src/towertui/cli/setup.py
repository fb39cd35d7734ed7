"""Commands that set Tower up, and that look after it."""

import click

from towercore.model.errors import TowerError
from towertui.cli.door import Door, command, here, print_json
from towertui.cli.pieces import cell
from towertui.cli.show import records as show


@command()
def demo(door: Door) -> None:
    """Open the control room on a sample project with scripted agents."""
    door.require_terminal()
    from towertui.demo import run_demo

    run_demo()


@command()
@click.option("--base", metavar="BRANCH", help="Where missions land; default: the current branch.")
@click.option("--create", is_flag=True, help="First make a repository and an empty commit.")
def init(door: Door, base: str | None, create: bool) -> None:
    """Set Tower up in this repository."""
    from towercore.operations import setup
    from towercore.operations.session import Session
    from towercore.workspace.project import Project

    folder = here()
    if create:
        setup.create_repository(folder, base)
    door.report(setup.init(Session(Project.at(folder)), directory=str(folder), base=base), show.set_up)


@command()
@click.argument("branch")
def base(door: Door, branch: str) -> None:
    """Change the branch that missions land on."""
    from towercore.operations import setup

    door.report(
        setup.base(door.session, branch=branch), lambda it: [f"Missions will land on {cell(it.base)}."]
    )


@command()
def config(door: Door) -> None:
    """Show the settings in force, and where each comes from."""
    from towercore.operations import settings

    door.report(settings.config(door.session), show.config)


@command()
def doctor(door: Door) -> None:
    """Examine everything, and say how to fix what is wrong."""
    from towercore.operations import doctor as examining
    from towercore.operations.session import Session
    from towercore.workspace.project import Project

    try:
        project = Project.at(here())
    except TowerError as error:
        diagnosis = examining.Diagnosis(ok=False, checks=[examining.failed("repository", error)])
    else:
        diagnosis = examining.doctor(Session(project))
    door.report(diagnosis, show.diagnosis)


@command()
def restore(door: Door) -> None:
    """Replace damaged state with its backup, settled against Git."""
    from towercore.operations import restoring

    door.report(
        restoring.restore(door.session),
        lambda it: [
            f"Restored, in manual mode. The damaged file is {cell(it.set_aside)}",
            *(
                f"{id_} changed after the backup, and is paused: see `tower log {id_}`."
                for id_ in it.to_check
            ),
        ],
    )


@command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(door: Door, shell: str) -> None:
    """Print the script that completes commands and mission ids."""
    from click.shell_completion import get_completion_class

    kind = get_completion_class(shell)
    assert kind
    script = kind(click.get_current_context().find_root().command, {}, "tower", "_TOWER_COMPLETE").source()
    if door.as_json:
        print_json({"ok": True, "script": script})
    else:
        door.say([script])


COMMANDS = [demo, init, base, config, doctor, restore, completion]
