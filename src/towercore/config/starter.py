"""The commented config that `init` writes."""

import json
from collections.abc import Sequence

from towercore.config.toolchain import Toolchain

_HEADER = """\
# Tower's settings for this repository. They reload live.
# `tower config` lists every setting, the value in force and where it comes from.
"""


def _line(key: str, value: str | Sequence[str], example: str | Sequence[str], why: str) -> str:
    """What was not found stays a comment, so that the user's own config still shows through."""
    text = json.dumps(value or example, ensure_ascii=False)
    return f"# {why}\n{'' if value else '# '}{key} = {text}\n"


def starter_config(
    toolchains: Sequence[Toolchain], lockfiles: Sequence[str], worker: str, ignored: Sequence[str]
) -> str:
    checks = [
        f"[[checks]]\nname = {json.dumps(tool.name)}\ncommand = {json.dumps(tool.test)}\n"
        for tool in toolchains
        if tool.test
    ]
    setup = " && ".join(tool.setup for tool in toolchains if tool.setup)
    keep = [name for tool in toolchains for name in tool.keep]
    allow = [prefix for tool in toolchains for prefix in tool.allow]
    sections = [
        _HEADER,
        "[spawn]\n"
        + _line("worker", worker, "claude", "claude, codex, gemini, opencode, kimi, qwen, or your own."),
        "# Checks run on each mission merged into the base. Nothing lands unless they pass.\n"
        + ("\n".join(checks) or '# [[checks]]\n# name = "unit"\n# command = "make test"\n'),
        "[worktrees]\n"
        + _line("setup", setup, "npm ci", "Run in every new worktree, and before each run of the checks.")
        + _line("keep", keep, ["node_modules"], "Kept between runs of the checks.")
        + _line(
            "copy", (), ignored or [".env"], "Ignored files to copy into each worktree. Agents can read them."
        ),
        "[scope]\n"
        + _line("shared", lockfiles, ["package-lock.json"], "Files that every mission may change."),
        "[permissions]\n" + _line("allow", allow, ["make test"], "Commands that a worker may run unasked."),
        "[review]\n# Every mission then needs an approval of its tip.\n# require_review = true\n",
    ]
    return "\n".join(sections)
