"""Moving a mission along by hand."""

from functools import partial

from towercore.model.text import listing
from towercore.operations import mail, work
from towercore.operations import teardown as tearing
from towercore.operations.missions import edit_mission
from towertui.dialogs.confirm import Confirm
from towertui.dialogs.fields import Field
from towertui.dialogs.form import Form, Values
from towertui.dialogs.menu import Menu, Option
from towertui.room import Room
from towertui.scene import Inapplicable, Scene


async def _edit(room: Room, scene: Scene, **changes: object) -> None:
    await room.errands.ask(edit_mission, mission=scene.require_open().mission.id, **changes)


async def abandon(room: Room, scene: Scene) -> None:
    mission = scene.require_open().mission
    waiting = [
        row.mission.id
        for row in scene.board.rows
        if mission.id in row.mission.deps and not row.mission.finished
    ]
    body = f"{mission.title}\n\nIts agents are stopped. Its work is kept, but it cannot be reopened."
    if waiting:
        body += f"\n{listing(waiting)} will wait until you drop the dependency."
    if await Confirm(f"Abandon {mission.id}?", body, "Abandon").over(room):
        await room.errands.job(edit_mission, mission=mission.id, abandon=True, reason="by the operator")


async def complete(room: Room, scene: Scene) -> None:
    mission = scene.require_open().mission.require_started()
    if mission.phase == "completed":
        raise Inapplicable(f"{mission.id} is completed already.")
    field = Field(
        "report", "Report", hint="What was done, and what to look at", kind="message", required=True
    )
    send = partial(room.errands.ask, work.complete, mission=mission.id)
    await Form(room, f"Complete {mission.id}", "Complete", [field], lambda values: send(**values)).ask()


async def commit(room: Room, scene: Scene) -> None:
    mission = scene.require_branch().mission
    field = Field("message", "Message", kind="message", required=True)
    send = partial(room.errands.job, work.commit, mission=mission.id)
    await Form(
        room, f"Commit the changes of {mission.id}", "Commit", [field], lambda values: send(**values)
    ).ask()


async def pause(room: Room, scene: Scene) -> None:
    mission = scene.require_open().mission
    await _edit(room, scene, **{"resume" if mission.paused else "pause": True})
    room.tell(
        f"{mission.id} goes on." if mission.paused else f"{mission.id} is paused: no new turn, and no merge."
    )


async def reopen(room: Room, scene: Scene) -> None:
    await _edit(room, scene, reopen=True)


async def drop_dep(room: Room, scene: Scene, dep: str) -> None:
    mission = scene.require_open().mission
    body = f"{mission.id} may then start and land without {dep}."
    if await Confirm(f"Drop the dependency on {dep}?", body, "Drop").over(room):
        await _edit(room, scene, drop_dep=dep)


async def require_review(room: Room, scene: Scene) -> None:
    await _edit(room, scene, review_policy="required")


async def note(room: Room, scene: Scene) -> None:
    fields = [
        Field("text", "Text", kind="message", required=True),
        Field("as", "As a", choices=("note", "blocker")),
    ]
    title = f"Add to {scene.require_open().mission.id}"
    await Form(room, title, "Add", fields, lambda it: _edit(room, scene, **{it["as"]: it["text"]})).ask()


async def unblock(room: Room, scene: Scene) -> None:
    mission = scene.require_open().mission

    async def send(values: Values) -> None:
        await _edit(room, scene, clear_blockers=True)
        if scene.agents:
            text = f"Your blockers are cleared. {values['text']}".strip()
            await room.errands.ask(mail.send, to=mission.id, text=text)

    field = Field("text", "Answer", hint=f"To: {listing(mission.blockers)}", kind="message")
    await Form(room, f"Clear the blockers of {mission.id}", "Clear", [field], send).ask()


async def tasks(room: Room, scene: Scene) -> None:
    mission = scene.require_open().mission
    if not mission.open_tasks:
        raise Inapplicable(f"{mission.id} has no open task.")
    options = [Option(number, task.text) for number, task in mission.open_tasks]
    if not (number := await Menu(f"The open tasks of {mission.id}", options).over(room)):
        return

    async def send(values: Values) -> None:
        await _edit(room, scene, reason=values["reason"], **{f"task_{values['fate']}": [number]})

    fields = [
        Field("fate", "Task", choices=("done", "drop")),
        Field("reason", "Reason", hint="If it is dropped"),
    ]
    await Form(room, mission.tasks[number - 1].text, "Save", fields, send).ask()


async def teardown(room: Room, scene: Scene) -> None:
    foreseen = await room.errands.ask(tearing.teardown, dry_run=True)
    forced = await room.errands.ask(tearing.teardown, dry_run=True, force=True) if foreseen.kept else foreseen
    kept = "".join(
        f"\n{it.mission_id} is kept: {it.reason.partition('; --force')[0]}." for it in foreseen.kept
    )
    if not forced.removed:
        raise Inapplicable(f"No finished mission has a worktree to remove.{kept}")
    # Worktrees with unsaved work get a question of their own, once the others are gone.
    ids, force = foreseen.removed or forced.removed, not foreseen.removed
    body = "They hold unsaved work, which is saved under refs/tower/saved/ first." if force else kept.strip()
    body = f"This removes their worktrees, and each branch that the base holds.\n{body}".strip()
    if await Confirm(f"Tear down {listing(ids)}?", body, "Tear down").over(room):
        answer = await room.errands.job(tearing.teardown, missions=ids, force=force)
        room.tell("\n".join([f"Removed: {listing(answer['removed']) or 'none'}.", *answer["saved"].values()]))
