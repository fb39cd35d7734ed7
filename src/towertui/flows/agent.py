"""Starting agents, talking to them and stopping them."""

import shlex

from towercore.model.agent import Mode
from towercore.model.text import listing
from towercore.operations import landing, mail, settings, spawning, stopping
from towertui.dialogs.confirm import Confirm
from towertui.dialogs.fields import Field
from towertui.dialogs.form import Form, Values
from towertui.dialogs.menu import Menu, Option
from towertui.flows.plan import agent_names
from towertui.room import Room
from towertui.scene import Inapplicable, Scene

_BY_HAND = "by hand"
_MODES = {
    Mode.MANUAL: "Tower starts nothing unasked.",
    Mode.ASSIST: "It starts missions and reviewers, sends faults back, and keeps the queue tested.",
    Mode.AUTO: "All that, and it merges what has passed its checks or been approved.",
}


async def spawn(room: Room, scene: Scene, **options: object) -> None:
    row = scene.require_open()
    mission, worker = row.mission, row.facts and row.facts.worker
    if worker and not options.get("manual"):
        if worker.running:
            raise Inapplicable(f"{worker.name} is at work on {mission.id}.")
        body = f"{worker.name} is {worker.state}. A new worker gets its files, but not its conversation."
        body += f"\nTo let it go on instead, cancel and press {room.key_of('agent.message')}."
        if not await Confirm(f"Replace {worker.name}?", body, "Replace").over(room):
            return
        options["takeover"] = True
    if mission.phase == "planned" and row.facts and (waits := [dep.id for dep in row.facts.waits_for]):
        body = f"It waits for {listing(waits)}, and would start without that work."
        if not await Confirm(f"Start {mission.id} early?", body, "Start").over(room):
            return
        options["early"] = True
    if not options.get("manual"):
        await room.deck.open("tail", focus=False)
    await room.errands.job(spawning.spawn, mission=mission.id, **options)
    if options.get("manual"):
        room.tell(
            f"The worktree of {mission.id} is ready. {room.key_of('outside.shell')} opens a shell there."
        )


async def by_hand(room: Room, scene: Scene) -> None:
    await spawn(room, scene, manual=True)


async def choose(room: Room, scene: Scene) -> None:
    mission = scene.require_open().mission
    usual = mission.agent or (scene.board.settings.spawn.worker if scene.board.settings else "")
    fields = [Field("agent", "Agent", usual, choices=(*agent_names(scene.board), _BY_HAND))]
    if mission.phase == "planned":
        fields.append(Field("from", "From", hint="A ref whose work it starts with"))
    if values := await Form(room, f"Start {mission.id}", "Start", fields).ask():
        who = {"manual": True} if values["agent"] == _BY_HAND else {"agent": values["agent"]}
        await spawn(room, scene, start_from=values.get("from", "").strip() or None, **who)


async def write_to(room: Room, to: str, *, running: bool) -> None:
    async def send(values: Values) -> None:
        try:
            attach = [
                str(room.directory / path) if path[:1] != "~" else path
                for path in shlex.split(values["attach"])
            ]
        except ValueError:
            attach = [values["attach"]]
        interrupt = values.get("when") == "interrupt it first"
        await room.errands.ask(mail.send, to=to, text=values["text"], attach=attach, interrupt=interrupt)

    fields = [
        Field("text", "Message", kind="message", required=True),
        Field("attach", "Attach", hint="Paths of files"),
    ]
    if running:
        fields.append(Field("when", "Deliver", choices=("as soon as it can", "interrupt it first")))
    await Form(room, f"Message to {to}", "Send", fields, send).ask()


async def message(room: Room, scene: Scene) -> None:
    if agents := scene.agents:
        await write_to(room, agents[0].name, running=agents[0].running)
    else:
        await write_to(room, scene.require_open().mission.id, running=False)


async def broadcast(room: Room, scene: Scene) -> None:
    await write_to(room, "all", running=True)


async def interrupt(room: Room, scene: Scene) -> None:
    deck, agent = room.deck, next((agent for agent in scene.agents if agent.running), None)
    on_a_log = deck.focused_name == "tail" and deck.panes["tail"].check_log
    run = next((it for it in scene.board.runs if scene.mission_id in it.missions or not it.missions), None)
    if run and (on_a_log or not agent):
        title = f"Cancel the checks of {listing(run.missions) or 'the base'}?"
        if await Confirm(title, "A merge that waits for them lands nothing.", "Stop them").over(room):
            await room.errands.ask(landing.cancel, run=run.id)
    elif not agent or on_a_log:
        raise Inapplicable("Nothing is running here.")
    elif await Confirm(
        f"Interrupt {agent.name}?",
        "Its turn ends, with every process that it started. Its files are kept, and a message wakes it.",
        "Interrupt",
    ).over(room):
        await room.errands.job(stopping.interrupt, target=agent.name)


async def adopt(room: Room, scene: Scene) -> None:
    if not (adopted := (await room.errands.ask(stopping.adopt)).agents):
        raise Inapplicable("No agent is lost.")
    room.tell(
        f"Adopted {listing(it.name for it in adopted)}. A message ({room.key_of('agent.message')}) wakes it."
    )


async def mode(room: Room, scene: Scene) -> None:
    options = [
        Option(it, f"{it} (now)" if it is scene.board.mode else it, detail) for it, detail in _MODES.items()
    ]
    if chosen := await Menu("Mode", options, list(_MODES).index(scene.board.mode)).over(room):
        await room.errands.ask(settings.mode, set=chosen)
