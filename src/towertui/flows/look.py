"""Flows that only change what is on screen."""

from collections.abc import Iterator

from textual.content import Content

from towertui.alerts import needs, ready_to_merge
from towertui.dialogs.menu import Page
from towertui.preferences import bindings_by_pane
from towertui.room import Room
from towertui.scene import Inapplicable, Scene
from towertui.widgets.background import in_background
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import KEY, MUTED, TITLE
from towertui.widgets.pager.fitting import spread


async def pane(room: Room, scene: Scene, name: str) -> None:
    await room.action_pane(name)


async def mission(room: Room, scene: Scene, mission_id: str) -> None:
    room.choose(mission_id)


async def log(room: Room, scene: Scene, name: str, path: str) -> None:
    (await room.deck.open("tail")).show_log(name, path)
    room.offer_keys()


async def since_review(room: Room, scene: Scene) -> None:
    (await room.deck.open("diff")).reread(since_review=True, commit=None)


async def next(room: Room, scene: Scene) -> None:
    if not (waiting := needs(scene.board) + ready_to_merge(scene.board)):
        raise Inapplicable("Nothing needs you.")
    deck = room.deck
    cursors = {"inbox": ("inbox", deck.inbox.selected_key), "gate": ("missions", scene.mission_id)}
    here = cursors.get(deck.focused_name)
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
    tables, focused = await in_background(bindings_by_pane), room.deck.focused_name.capitalize()
    rows = {
        heading: [(room.key_of(it.id or "", it.key), it.description, it.id or "") for it in tables[heading]]
        for heading in (focused, "Anywhere", "In every pane")
    }
    rows["In the palette: ctrl+p"] = [row for row in rows["Anywhere"] if not row[0]]
    rows["Anywhere"] = [row for row in rows["Anywhere"] if row[0]]

    def lines(width: int) -> Iterator[Content]:
        for heading in filter(rows.get, rows):
            yield Content.styled(heading, TITLE)
            for key, meaning, id_ in rows[heading]:
                yield spread(literal_line(f"{key:>7}  ", KEY) + meaning, Content.styled(id_, MUTED), width)
            yield Content()
        yield Content("To remap a key, set its id in `ui.keys`.")

    await Page("Keys", lines).over(room)
