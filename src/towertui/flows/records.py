"""Findings, batches, leases and imports."""

from functools import partial
from typing import get_args

from towercore.config.documents import typed_path
from towercore.model.ledger import Finding, FindingStatus, FindingType, Severity
from towercore.model.text import listing
from towercore.operations import batches as batching
from towercore.operations import findings
from towercore.operations import imports as importing
from towercore.operations import leases as leasing
from towertui.cli.show import records as show
from towertui.dialogs.confirm import Confirm
from towertui.dialogs.fields import Field
from towertui.dialogs.form import Form, Values
from towertui.dialogs.menu import Menu, Option
from towertui.flows.plan import approve_text
from towertui.flows.scope_field import ScopeField, globs_in
from towertui.flows.upkeep import show_output
from towertui.room import Room
from towertui.scene import Scene

_NEW = "new"


async def finding(room: Room, scene: Scene) -> None:
    fields = [
        Field("title", "Title", required=True),
        Field("body", "Details", hint="Where it is, and how to see it", kind="lines"),
        Field("type", "Type", choices=get_args(FindingType)),
        Field("severity", "Severity", "medium", choices=get_args(Severity)),
    ]
    if await Form(room, "New finding", "File", fields, lambda it: room.errands.ask(findings.add, **it)).ask():
        await room.deck.open("findings", focus=False)


async def settle_finding(room: Room, scene: Scene, it: Finding) -> None:
    if it.settled:
        options = [Option("open", "Mark it open")]
    else:
        options = [Option(_NEW, "Make a mission of it", "It is marked fixed when that lands.")]
        options += [Option(to, f"Mark it {to}") for to in get_args(FindingStatus) if to != it.status]
    choice = await Menu(f"{it.id} {it.title}", options).over(room)
    if choice and choice != _NEW:
        await room.errands.ask(findings.set_status, id=it.id, status=choice)
    elif choice:
        scope = await room.errands.read(ScopeField)

        async def send(values: Values) -> None:
            planned = await room.errands.ask(findings.plan_finding, id=it.id, scope=globs_in(values["scope"]))
            await room.choose_new(planned.missions[0].id)

        title = f"A mission for {it.id}"
        await Form(
            room, title, "Create", [scope.field()], send, preview=lambda it: scope.matches(it["scope"])
        ).ask()


async def batches(room: Room, scene: Scene) -> None:
    known = await room.errands.read(lambda session: session.store.batches.all())
    options = [Option(it.id, f"{it.id} {it.status}", listing(it.missions)) for it in reversed(known)]
    choice = await Menu("Batches", [Option(_NEW, "Create a batch"), *options]).over(room)
    if choice == _NEW:
        fields = [
            Field("missions", "Missions", scene.mission_id or "", "M1 M2", required=True),
            Field("require", "Requires", hint="Names of checks, with commas between"),
        ]

        async def send(values: Values) -> None:
            require = [name for name in values["require"].split(",") if name.strip()]
            missions = values["missions"].replace(",", " ").split()
            created = await room.errands.ask(batching.create, missions=missions, require=require)
            room.tell(f"{created.batch.id} is open.")

        await Form(room, "New batch", "Create", fields, send).ask()
    elif choice:
        acts = [
            Option("status", "Show it"),
            Option("close", "Close it, with a report"),
            Option("abandon", "Abandon it"),
        ]
        if act := await Menu(choice, acts).over(room):
            standing = await room.errands.ask(getattr(batching, act), id=choice)
            await show_output(room, choice, show.batch(standing))


async def leases(room: Room, scene: Scene) -> None:
    held = (await room.errands.ask(leasing.list_leases)).leases
    options = [
        Option(n, f"Release {it.name}", f"held by {it.holder}" + (", expired" if it.expired else ""))
        for n, it in enumerate(held)
    ]
    choice = await Menu("Leases", [Option(-1, "Acquire a lease"), *options]).over(room)
    if choice == -1:
        tokens = []

        async def send(values: Values) -> None:
            result = await room.errands.ask(
                leasing.acquire, name=values["name"], ttl=values["ttl"].strip() or None
            )
            tokens.append(result.lease.token)

        fields = [Field("name", "Name", required=True), Field("ttl", "Expires", hint="In seconds, if ever")]
        if await Form(room, "Acquire a lease", "Acquire", fields, send).ask():
            await show_output(room, "Its token, shown this once", tokens)
    elif choice is not None:
        lease = held[choice]
        question = Confirm(f"Release {lease.name}?", f"{lease.holder} may still be using it.", "Release")
        if await question.over(room):
            await room.errands.ask(leasing.release, name=lease.name, force=True)


async def imports(room: Room, scene: Scene) -> None:
    known = (await room.errands.ask(importing.list_snapshots)).snapshots
    options = [Option(it.id, f"{it.id} {it.format}", it.source) for it in known]
    choice = await Menu("Imports", [Option(_NEW, "Import a state file"), *options]).over(room)
    if choice == _NEW:

        async def send(values: Values) -> None:
            path = room.directory / typed_path(values["path"].strip())
            snapshot = (await room.errands.ask(importing.add, path=str(path))).snapshot
            room.tell(f"Snapshot {snapshot.id} is stored. Open Imports again to plan it.")

        await Form(room, "Import", "Import", [Field("path", "Path", required=True)], send).ask()
    elif choice:
        acts = [Option("plan", "Plan its unfinished missions"), Option("map", "Map an old id to a new one")]
        act = await Menu(choice, acts).over(room)
        if act == "plan":
            await approve_text(
                room, "The imported plan", (await room.errands.ask(importing.plan, id=choice)).plan
            )
        elif act:
            fields = [Field("old", "Old id", required=True), Field("new", "New id", required=True)]
            record = partial(room.errands.ask, importing.map_id, id=choice)
            await Form(room, "Map", "Record", fields, lambda it: record(**it)).ask()
