"""Prints agents, their mail and their transcripts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from towertui.cli.pieces import block, bold, cell, dim, table, toned
from towertui.phrases import usage_of

if TYPE_CHECKING:
    from towercore.model.transcript import Entry
    from towercore.operations.mail import Messages
    from towercore.operations.roster import Agents, Seen
    from towercore.operations.spawning import Spawned


def spawned(result: Spawned) -> Iterator[str]:
    mission, agent = result.mission, result.agent
    if not agent:
        yield f"{mission.id} is ready to work on, in:\n{cell(mission.worktree)}"
    elif agent.running:
        yield f"{agent.name} ({cell(agent.preset)}) has started. Watch it with `tower tail {agent.name} -f`."
    else:
        yield f"{agent.name} is {toned(agent.state)}, and {mission.id} is {toned(mission.status)}."
        yield from block(agent.reason) if agent.reason else ()


def roster(result: Agents, empty: str = "No agent.") -> Iterator[str]:
    def state(agent: Seen) -> str:
        return f"{toned(agent.state)} (silent)" if agent.silent else toned(agent.state)

    rows = ([it.name, cell(it.preset), state(it), usage_of(it), cell(it.activity)] for it in result.agents)
    yield from table("NAME AGENT STATE USE LAST", rows, empty)
    for agent in (agent for agent in result.agents if agent.reason):
        yield from (f"\n{bold(agent.name)}", *block(agent.reason))


def messages(result: Messages) -> Iterator[str]:
    for it in result.messages:
        yield f"{dim(f'#{it.id}')} {bold(cell(it.sender))} {dim(it.kind)} {it.mission_id or ''}"
        yield from block("\n".join([it.body, *it.attachments]))
        if it.awaits_answer:
            choices = f"allow|always|deny  (always adds `{cell(it.prefix)}`)" if it.prefix else "allow|deny"
            yield dim(f"  tower answer {it.id} {choices}")
    if not result.messages:
        yield "No new message."


def entry(it: Entry) -> Iterator[str]:
    from towercore.model.text import without_colour

    kind, text = it["kind"], without_colour(it["text"]).replace("\r\n", "\n")
    if kind in ("output", "text"):
        yield from block(text, "")
    elif kind == "tool":
        yield f"{toned('●', it.get('status'))} {bold(cell(text))} {dim(cell(it.get('status')))}"
        yield from map(dim, block(without_colour(it["output"]))) if it.get("output") else ()
    elif kind == "plan":
        yield from (
            f"[{'x' if step['status'] == 'completed' else ' '}] {cell(step['text'])}" for step in it["steps"]
        )
    elif kind == "message":
        yield from (bold(f"{cell(it.get('sender'))}:"), *block(text, "> "))
    else:
        yield from map(dim, block(text, "— " if kind == "state" else "  "))
