"""Setting Tower up, and looking after it."""

from collections.abc import Iterable

from towercore.operations import doctor as examining
from towercore.operations import restoring, setup
from towercore.operations import settings as configuring
from towertui.cli.show import records
from towertui.dialogs.confirm import Confirm
from towertui.dialogs.menu import Page
from towertui.room import Room
from towertui.scene import Scene
from towertui.widgets.literal import coloured_lines


async def show_output(room: Room, title: str, lines: Iterable[str]) -> None:
    """What the command line would have printed."""
    shown = coloured_lines("\n".join(lines))
    await Page(title, lambda _: shown).over(room)


async def first_run(room: Room, scene: None) -> None:
    base = await room.errands.read(lambda session: setup.suggested_base(session.project, room.directory))
    body = (
        f"Tower is not set up in this repository yet.\n\nMissions will land on {base}. `init` looks for "
        "your test command and your agents, and keeps all that it writes inside the Git directory."
    )
    if not await Confirm("Welcome to Tower", body, "Set up", harmless=True).over(room):
        room.app.exit()
        return
    found = await room.errands.ask(setup.init, directory=str(room.directory))
    await room.connect()
    checks = f"The checks are: {'; '.join(found.checks)}." if found.checks else "No test command was found."
    room.notify(
        f"The agent is {found.worker}. {checks} Press {room.key_of('outside.config')} to change that.",
        timeout=12,
        markup=False,
    )


async def doctor(room: Room, scene: Scene | None) -> None:
    await show_output(room, "Doctor", records.diagnosis(await room.errands.ask(examining.doctor)))


async def settings(room: Room, scene: Scene | None) -> None:
    await show_output(room, "Settings in force", records.config(await room.errands.ask(configuring.config)))


async def restore(room: Room, scene: Scene | None) -> None:
    body = "Running agents are stopped, and the backup takes the place of the damaged file, which is kept."
    if await Confirm("Restore the state?", body, "Restore").over(room):
        result = await room.errands.ask(restoring.restore)
        room.errands.start_afresh()
        await room.connect()
        room.tell(f"Restored. {len(result.to_check)} missions changed after the backup, and are paused.")


async def remember_theme(room: Room, scene: Scene | None, name: str) -> None:
    await room.errands.ask(configuring.theme, theme=name)
