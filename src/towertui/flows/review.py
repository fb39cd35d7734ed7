"""Comments, verdicts, reviewers and rework."""

from collections.abc import Mapping

from textual.content import Content

from towercore.gate.facts import Facts
from towercore.model.agent import Mode
from towercore.model.review import Comment, Item
from towercore.model.text import counted
from towercore.operations import reviews, spawning
from towercore.operations import rework as reworking
from towertui.dialogs.fields import Field
from towertui.dialogs.form import Form, Values
from towertui.room import Room
from towertui.scene import Scene
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import MUTED

_PRIORITIES = {"must be fixed": "p1", "should be": "p2"}


async def change_draft(room: Room, scene: Scene, mission_id: str, changes: Mapping[str, object]) -> None:
    await room.errands.ask(reviews.edit_draft, mission=mission_id, **changes)
    room.deck.panes["diff"].reread()


async def comment(
    room: Room,
    scene: Scene,
    mission_id: str,
    commit: str,
    path: str,
    line: int | None,
    old: Comment | None = None,
) -> None:
    scene.require_open()

    async def send(values: Values) -> None:
        item = Item.parse(
            {"priority": _PRIORITIES[values["priority"]], "text": values["text"], "path": path, "line": line}
        )
        await change_draft(room, scene, mission_id, {"add": Comment(commit=commit, item=item), "remove": old})

    priority = next((label for label, it in _PRIORITIES.items() if old and it == old.item.priority), "")
    fields = [
        Field(
            "text",
            "Comment",
            old.item.text if old else "",
            "Sent with your verdict",
            "message",
            required=True,
        ),
        Field("priority", "It", priority, choices=tuple(_PRIORITIES)),
    ]
    await Form(room, f"{path}:{line}" if line else path, "Keep", fields, send).ask()


async def edit_comment(room: Room, scene: Scene, mission_id: str, old: Comment) -> None:
    await comment(room, scene, mission_id, old.commit, old.item.path or "", old.item.line, old)


def _tip_on_screen(room: Room, scene: Scene) -> str | None:
    """The diff can be a moment behind the board, and it is the diff that was read."""
    pane = room.deck.panes.get("diff")
    diff = pane.document.diff if pane is not None and pane.display and pane.document else None
    if diff and diff.mission_id == scene.mission_id and diff.commits:
        return str(diff.commits[-1].sha)
    return scene.require_branch().mission.tip


async def verdict(room: Room, scene: Scene) -> None:
    row, tip = scene.require_branch(), _tip_on_screen(room, scene)
    mission = row.mission
    draft = await room.errands.read(lambda session: session.store.drafts.get(mission.id))
    items = [it.item for it in draft.comments] if draft else []
    # In the other modes the autopilot sends a completed mission back.
    sends_back = (
        row.facts and row.facts.worker and (scene.board.mode is Mode.MANUAL or mission.phase != "completed")
    )

    def preview(values: Values) -> Content:
        heading = f"With {counted(len(items), 'comment')}:" if items else "No comment is drafted."
        heading = (
            "Its worker is sent this. " if sends_back and values["verdict"] == "fix-then-merge" else ""
        ) + heading
        return Content("\n").join([Content.styled(heading, MUTED), *(literal_line(str(it)) for it in items)])

    async def send(values: Values) -> None:
        await room.errands.ask(reviews.review, mission=mission.id, commit=tip, with_draft=True, **values)

    fields = [
        Field(
            "verdict",
            "Verdict",
            "fix-then-merge" if items else "merge",
            choices=("merge", "fix-then-merge", "hold"),
        ),
        Field("summary", "Summary", kind="message"),
    ]
    title = f"Your verdict on {mission.id} at {(tip or '')[:7]}"
    values = await Form(room, title, "Give it", fields, send, preview=preview).ask()
    if values and values["verdict"] == "fix-then-merge" and sends_back:
        await _send_back(room, mission.id, row.facts)


async def start(room: Room, scene: Scene) -> None:
    mission = scene.require_branch().mission
    await room.deck.open("tail", focus=False)
    await room.errands.job(spawning.spawn, mission=mission.id, role="reviewer")


async def _send_back(room: Room, mission_id: str, facts: Facts | None, note: str = "") -> None:
    await room.errands.job(reworking.rework, mission=mission_id, note=note)
    worker = facts and facts.worker
    room.tell(
        f"{mission_id} is back with {worker.name}."
        if worker
        else f"{mission_id} is reopened. It has no worker."
    )


async def rework(room: Room, scene: Scene) -> None:
    row = scene.require_open()
    mission = row.mission.require_started().require_unpaused()
    if row.facts and reworking.faults(row.facts):
        await _send_back(room, mission.id, row.facts)
        return
    field = Field(
        "note", "Note", hint="Nothing blocks it. What do you want changed?", kind="message", required=True
    )
    title = f"Send {mission.id} back"
    await Form(
        room, title, "Send", [field], lambda it: _send_back(room, mission.id, row.facts, it["note"])
    ).ask()
