"""Flows that only change what is on screen."""

from textual.content import Content

from towertui.alerts import needs, ready_to_merge
from towertui.dialogs.menu import Page
from towertui.preferences import bindings_by_pane
from towertui.room import Room
from towertui.scene import Inapplicable, Scene
from towertui.widgets.background import in_background
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import KEY, MUTED, TITLE


async def pane(room: Room, scene: Scene, name: str) -> None:
    await room.action_pane(name)


async def mission(room: Room, scene: Scene, mission_id: str) -> None:
    room.choose(mission_id)


async def log(room: Room, scene: Scene, name: str, path: str) -> None:
    (await room.deck.open("tail")).show_log(name, path)


async def since_review(room: Room, scene: Scene) -> None:
    (await room.deck.open("diff")).reread(since_review=True, commit=None)


async def next(room: Room, scene: Scene) -> None:
    if not (waiting := needs(scene.board) + ready_to_merge(scene.board)):
        raise Inapplicable("Nothing needs you.")
    deck = room.deck
    here = {"inbox": ("inbox", deck.inbox.selected_key), "gate": ("missions", scene.mission_id)}.get(
        deck.focused_name
    )
    places = [(need.pane, need.key) for need in waiting]
    need = waiting[(places.index(here) + 1) % len(waiting) if here in places else 0]
    if need.pane == "proposal":
        room.perform("plan.propose")
    elif need.pane == "inbox":
        deck.inbox.select(need.key)
        await deck.open("tail", focus=False)
        await deck.open("inbox")
        deck.inbox.selection_moved()
    else:
        room.choose(need.key)
        await room.action_pane("gate")


async def help(room: Room, scene: Scene | None) -> None:
    tables, lines = await in_background(bindings_by_pane), []
    for heading in (room.deck.focused_name.capitalize(), "Anywhere", "In every pane"):
        rows = [
            literal_line(f"{room.key_of(it.id or '', it.key):>8}  ", KEY)
            + Content.assemble(it.description, (f"  {it.id}", MUTED))
            for it in tables[heading]
        ]
        lines += [Content.styled(heading, TITLE), *rows, Content()] if rows else []
    lines.append(Content("The palette, ctrl+p, has every command. Remap a key by its id, in `ui.keys`."))
    await Page("Keys", lines).over(room)
