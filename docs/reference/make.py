"""Writes the reference pages from the code: python docs/reference/make.py"""

import json
import typing
from pathlib import Path

import click

from towercore.config.settings import Settings
from towercore.model import limits
from towercore.model.agent import Role
from towercore.model.errors import Code
from towercore.model.record import Input
from towercore.operations import roles
from towertui.cli import tower
from towertui.preferences import bindings_by_pane, key_names

HERE = Path(__file__).parent
ABOUT_COMMANDS = """\
Every command takes `--json`, and works from any folder of any worktree, or with `tower -C DIR`. It exits with
0 when done, 1 when refused or failed, and 2 for wrong usage.

With `--json`, stdout is one object with `ok`. A refusal has `error: {code, message, hint}`, or
`blockers: [{code, detail, hint}]`, which `merge` gives for each of its `results`. `log` and `tail` print JSON
Lines.
"""
ABOUT_CONFIG = """\
The repository's `.git/tower/config.toml` lies over your `~/.config/tower/config.toml`, which lies over the
defaults. Tables merge, and lists replace. An unknown key is `config-invalid`. Times are seconds. Changes take
effect at once, and `tower config` shows what is in force.
"""
ABOUT_SHORTENING = """\
A tool call of over 128 KiB is shortened in the transcript, and a line of over 4,000 characters in the diff
pane. Each says how much was left out.
"""
LIMITS = {
    "TITLE_CHARACTERS": "A title",
    "TEXT_CHARACTERS": "A message, report, note or context",
    "DOCUMENT_BYTES": "A plan, config or briefing file",
    "PLAN_MISSIONS": "Missions in one plan",
    "SCOPE_PATTERNS": "Patterns that one glob expands to",
    "ATTACHMENT_BYTES": "An attachment",
    "IMPORT_BYTES": "An imported state file",
    "TOOL_ANSWER_CHARACTERS": "The answer of an MCP tool that reads",
    "CHECK_OUTPUT_BYTES": "A check's output or report. Past it, the check fails",
    "TRANSCRIPT_BYTES": "A transcript. Past it, it is rotated, and one older file is kept",
}


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in line)} |\n" for line in lines)


def commands():
    yield ABOUT_COMMANDS

    def describe(command, parent):
        context = click.Context(command, parent, command.name)
        if isinstance(command, click.Group):
            for member in command.commands.values():
                yield from describe(member, context)
            return
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
        yield f"## `{usage}`\n\n{' '.join(command.help.split())}\n"
        records = (it.get_help_record(context) for it in command.params if isinstance(it, click.Option))
        if options := [(f"`{flags}`", meaning) for flags, meaning in records if flags != "--json"]:
            yield table(["Option", ""], options)

    yield from describe(tower, None)


def config():
    yield ABOUT_CONFIG
    for name, section in Settings.model_fields.items():
        kinds = (section.annotation, *typing.get_args(section.annotation))
        model = next(it for it in kinds if isinstance(it, type) and issubclass(it, Input))
        heading = {dict: f"[{name}.NAME]", tuple: f"[[{name}]]"}.get(typing.get_origin(kinds[0]), f"[{name}]")
        rows = []
        for key, field in model.model_fields.items():
            default = "required" if field.is_required() else f"`{json.dumps(field.default)}`"
            is_choice = typing.get_origin(field.annotation) is typing.Literal
            choices = (
                f" One of {', '.join(f'`{it}`' for it in typing.get_args(field.annotation))}." * is_choice
            )
            rows.append(
                (f"`{field.alias or key}`", default.replace("`null`", "unset"), field.description + choices)
            )
        yield f"## `{heading}`\n\n{table(['Key', 'Default', ''], rows)}"


def codes():
    every = list(Code)
    warnings, errors = every.index(Code.TESTS_PENDING), every.index(Code.MERGE_HOOK_FAILED)
    groups = {
        "Blockers, in the order in which to fix them": every[:warnings],
        "Warnings": every[warnings:errors],
        "Errors": every[errors:],
    }
    for heading, group in groups.items():
        rows = [(f"`{it}`", it.meaning, it.hint_for("M1")) for it in group]
        yield f"## {heading}\n\n{table(['Code', 'Meaning', 'Next step'], rows)}"


def keys():
    yield "Remap a key by its id, in `ui.keys`. A command with no key is in the palette, ctrl+p.\n"
    for heading, bindings in bindings_by_pane().items():
        rows = [
            (" ".join(f"`{key}`" for key in key_names(it.key)), it.description, f"`{it.id}`")
            for it in bindings
        ]
        yield from [f"## {heading}\n\n{table(['Keys', '', 'Id'], rows)}"] * bool(rows)


def roles_():
    yield "What is not listed is the operator's alone. The lead's is the first mode that allows it.\n"
    yield "Only a lead gets the config, the doctor, the mode, batches and imports as tools.\n"
    yield "Every role also has the tool `tower_wait`. On the command line, an agent's `plan` is `propose`.\n"
    agents = (Role.WORKER, Role.REVIEWER, Role.PLANNER)
    rows = [
        (
            f"`{act}`",
            "" if " " in act else f"`{roles.tool_name(act)}`",
            *(("own mission" if grant.own_mission else "yes") * (role in grant.agents) for role in agents),
            grant.lead_from or "",
        )
        for act, grant in roles.GRANTS.items()
    ]
    yield table(["Operation", "MCP tool", "Worker", "Reviewer", "Planner", "Lead"], rows)


def limits_():
    def size(name):
        value = getattr(limits, name)
        return (
            f"{value // limits.MIB} MiB"
            if name.endswith("BYTES")
            else f"{value:,}{' characters' * ('CHAR' in name)}"
        )

    yield "Past a limit Tower refuses, and says so, unless the table says otherwise.\n"
    yield table(["", "Limit"], [(meaning, size(name)) for name, meaning in LIMITS.items()])
    yield ABOUT_SHORTENING


def pages():
    def page(name, parts):
        body = "\n".join(parts)
        return f"# {name.capitalize()}\n\n<!-- Generated by make.py. -->\n\n{body}"

    makers = {it.__name__.rstrip("_"): it for it in (commands, config, codes, keys, roles_, limits_)}
    return {HERE / f"{name}.md": page(name, make()) for name, make in makers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
