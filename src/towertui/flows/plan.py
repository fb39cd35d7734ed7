"""Making missions and changing their terms: by form, from a file, or from a planner's proposal."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from textual.content import Content

from towercore.config import documents
from towercore.config.presets import PRESETS
from towercore.model.errors import Code
from towercore.model.plan import Plan, rescope
from towercore.model.record import Blocker
from towercore.model.text import counted, listing
from towercore.operations import planning, spawning
from towercore.operations.board import Board
from towercore.operations.missions import edit_mission
from towertui.dialogs.fields import Field
from towertui.dialogs.form import Form, Values
from towertui.flows.scope_field import ScopeField, globs_in
from towertui.room import Room
from towertui.scene import Scene
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import MUTED, STRONG, WARNING

_DEFAULT = "default"


def agent_names(board: Board) -> list[str]:
    return list(dict.fromkeys([*(board.settings.agents if board.settings else ()), *PRESETS]))


def _lines(text: str) -> list[str]:
    return [line for raw in text.splitlines() if (line := raw.strip().removeprefix("- "))]


def _notes(first: Content, warnings: Iterable[Blocker]) -> Content:
    return Content("\n").join([first, *(literal_line(warning.detail, WARNING) for warning in warnings)])


def _outline(values: Values) -> dict[str, Any]:
    return {
        "title": values["title"],
        "scope": globs_in(values["scope"]),
        "tasks": _lines(values["tasks"]),
        "context": values["context"],
        "deps": values["deps"].replace(",", " ").split(),
        "kind": values["kind"],
        "agent": None if values["agent"] == _DEFAULT else values["agent"],
    }


async def new(room: Room, scene: Scene) -> None:
    session, scope = room.errands.session, await room.errands.read(ScopeField)

    def preview(values: Values) -> Content:
        matches, outline = scope.matches(values["scope"]), _outline(values)
        if not outline["scope"]:
            return Content.styled("The scope is all that its worker may change.", MUTED)
        plan = Plan.parse({"missions": [outline | {"title": "Untitled"}]})
        return _notes(matches, planning.foresee_missions(session, plan)[1])

    async def send(values: Values) -> None:
        await _take(room, [_outline(values)])

    fields = [
        Field("title", "Title", hint="What it achieves", required=True),
        scope.field(),
        Field("tasks", "Tasks", hint="One a line", kind="lines"),
        Field("context", "Context", hint="Whatever its worker should know", kind="lines"),
        Field("deps", "After", hint="Missions that must land first, such as M1"),
        Field("kind", "Kind", choices=("build", "survey")),
        Field("agent", "Agent", choices=(_DEFAULT, *agent_names(scene.board))),
    ]
    await Form(room, "New mission", "Create", fields, send, preview=preview).ask()


async def _take(room: Room, plan: object, replaces_proposal: bool = False) -> None:
    planned = await room.errands.ask(planning.take_plan, plan=plan, replaces_proposal=replaces_proposal)
    await room.choose_new(planned.missions[0].id)


async def edit(room: Room, scene: Scene) -> None:
    row = scene.require_open()
    mission, strays = row.mission, (*(row.facts.strays if row.facts else ()), *row.loose_strays)
    session, scope = room.errands.session, await room.errands.read(ScopeField)

    def preview(values: Values) -> Content:
        globs = scope.normalised(values["scope"])
        _, warnings = rescope(mission, globs, session.store.missions.live(), session.project.scope)
        outside = session.project.scope(globs).strays(dict.fromkeys(strays))
        if outside:
            warnings.append(Blocker.of(Code.OUT_OF_SCOPE, f"Still outside it: {listing(outside)}"))
        return _notes(scope.matches(values["scope"]), warnings)

    async def send(values: Values) -> None:
        changed = {field.name: values[field.name] for field in fields if values[field.name] != field.value}
        readers = {"scope": globs_in, "task_add": _lines}
        if edits := {name: readers.get(name, str)(text) for name, text in changed.items()}:
            await room.errands.ask(edit_mission, mission=mission.id, **edits)

    fields = [
        Field("title", "Title", mission.title, required=True),
        scope.field(mission.scope),
        Field("task_add", "Add tasks", hint="One a line", kind="lines"),
        Field("context", "Context", mission.context, kind="lines"),
    ]
    await Form(room, f"Edit {mission.id}", "Save", fields, send, preview=preview).ask()


async def propose(room: Room, scene: Scene) -> None:
    if proposal := scene.board.proposal:
        text = await room.errands.read(lambda _: planning.plan_as_toml(proposal.plan))
        summary = "".join(f"# {line}\n" for line in proposal.summary.splitlines())
        await approve_text(room, f"The plan that {proposal.author} proposes", summary + text, replaces=True)
        return

    def read_if_a_file(typed: str) -> str | None:
        path = room.directory / documents.typed_path(typed)
        is_prose = "\n" in typed or (" " in typed and not os.path.lexists(path))
        if is_prose or path.suffix not in (".toml", ".json"):
            return None
        return documents.decode(documents.read_bytes(path, Code.PLAN_INVALID), str(path), Code.PLAN_INVALID)

    texts: list[str] = []

    async def send(values: Values) -> None:
        if (text := await room.errands.read(lambda _: read_if_a_file(values["goal"].strip()))) is not None:
            texts.append(text)
            return
        agent = None if values["agent"] == _DEFAULT else values["agent"]
        await room.errands.job(spawning.goal, goal=values["goal"], agent=agent)
        room.tell("The planner has started. Its plan will come to you for approval.")

    fields = [
        Field(
            "goal",
            "Goal",
            hint="What you want done, or the path of a plan file",
            kind="message",
            required=True,
        ),
        Field("agent", "Planner", choices=(_DEFAULT, *agent_names(scene.board))),
    ]
    if await Form(room, "Plan", "Plan", fields, send).ask() and texts:
        await approve_text(room, "The plan", texts[0])


async def approve_text(room: Room, title: str, text: str, *, replaces: bool = False) -> None:
    def described(planned: planning.Planned) -> Iterator[Content]:
        for it in planned.missions:
            files = sum(
                match.files for match in planned.matches if match.mission_id == it.id and match.glob[0] != "!"
            )
            facts = [
                "survey" if it.kind == "survey" else counted(files, "file"),
                counted(len(it.tasks), "task"),
            ]
            if it.deps:
                facts.append(f"after {' '.join(it.deps)}")
            yield literal_line(f"{it.id} {it.title}  ", STRONG) + Content.styled(" · ".join(facts), MUTED)

    def preview(values: Values) -> Content:
        rehearsal = planning.TakePlan(plan=planning.parse_plan(values["plan"], "The plan"), dry_run=True)
        planned = planning.take_plan.perform(room.errands.session, rehearsal)
        return _notes(Content("\n").join([*described(planned)]), planned.warnings)

    async def send(values: Values) -> None:
        if values.get("fate") == "discard":
            await room.errands.ask(planning.discard)
            return
        plan = planning.parse_plan(values["plan"], "The plan")
        await _take(room, plan, replaces)

    fields = [Field("plan", "", text, kind="document")]
    if replaces:
        fields.append(Field("fate", "Decision", choices=("approve", "discard")))
    await Form(room, title, "Confirm" if replaces else "Create", fields, send, preview=preview).ask()
