"""The agents that Tower knows, as data, and how to find their programs."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from typing import Any

from towercore.config.settings import AgentSettings, Settings
from towercore.model.errors import Code, TowerError

# Every preset names its modes, because several agents start in one where a model approves in our place.
# A `plan` mode is no use to a reviewer where it also withholds the tool that gives the verdict.
PRESETS: Mapping[str, Mapping[str, Any]] = {
    "claude": {
        "command": ["claude-agent-acp"],
        "package": "@agentclientprotocol/claude-agent-acp@0.117.1",
        "min_node": "20",
        "env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
        "worker_mode": "default",
        "read_only_mode": "default",
        "cost_restarts": True,
        "login": "claude auth login",
    },
    "codex": {
        "command": ["codex-acp"],
        "package": "@agentclientprotocol/codex-acp@2.14.1",
        "min_node": "22.15",
        # Without the grace, Codex gives Tower's tools one second to connect and then goes on without them.
        "env": {
            "CODEX_CONFIG": '{"mcp_optional_startup_grace_ms":30000,"tools":{"update_plan":{"enabled":true}}}'
        },
        "worker_mode": "workspace-write",
        "read_only_mode": "read-only",
        "login": "codex login",
    },
    "gemini": {
        "command": ["gemini", "--acp"],
        "package": "@google/gemini-cli@0.72.0",
        "min_node": "20",
        # In a folder that it does not trust, Gemini drops MCP servers in silence.
        "env": {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"},
        "worker_mode": "default",
        "read_only_mode": "default",
        "login": "gemini",
    },
    "opencode": {
        "command": ["opencode", "acp"],
        "package": "opencode-ai@1.19.5",
        # Left to itself opencode asks for nothing, and its shell writes files even in `plan` mode.
        "env": {"OPENCODE_PERMISSION": '{"bash": "ask", "edit": "ask", "webfetch": "ask"}'},
        "worker_mode": "build",
        "read_only_mode": "build",
        "tool_title": "tower_{tool}",
        "login": "opencode auth login",
    },
    "kimi": {
        "command": ["kimi", "acp"],
        "package": "@moonshot-ai/kimi-code@2.11.1",
        "min_node": "24.15",
        # Otherwise, on a busy machine, the turn starts before Tower's tools have connected.
        "env": {"KIMI_MCP_STARTUP_WAIT_MS": "30000"},
        "worker_mode": "default",
        "read_only_mode": "plan",
        "tool_title": "mcp__tower__{tool}",
        "login": "kimi login",
    },
    "qwen": {
        "command": ["qwen", "--acp"],
        "package": "@qwen-code/qwen-code@0.24.4",
        "min_node": "20",
        # Otherwise the first prompt races Tower's tools, which connect in the background.
        "env": {"QWEN_CODE_LEGACY_MCP_BLOCKING": "1", "QWEN_CODE_NO_RELAUNCH": "true"},
        "worker_mode": "default",
        "read_only_mode": "default",
        "login": "qwen",
    },
}


def agent_settings(settings: Settings, name: str) -> AgentSettings:
    """The preset of that name, if any, with the operator's own fields laid over it."""
    if name not in PRESETS and name not in settings.agents:
        known = ", ".join(sorted({*PRESETS, *settings.agents}))
        raise TowerError(Code.PRESET_MISSING, f"No agent is called `{name}`. There are: {known}.")
    preset = PRESETS.get(name, {})
    own = settings.agents[name].model_dump(exclude_unset=True) if name in settings.agents else {}
    fields = {**preset, **own}
    if not fields.get("command"):
        hint = f'Add `command = ["PROGRAM", "ARGUMENT"]` to `[agents.{name}]`.'
        raise TowerError(Code.CONFIG_INVALID, f"The agent `{name}` has no command.", hint)
    fields["env"] = {**preset.get("env", {}), **own.get("env", {})}
    if preset and fields["command"][0] != preset["command"][0]:
        fields["package"] = own.get("package")  # the preset's would not hold the operator's program
    return AgentSettings(**fields)


def installed_presets(env: Mapping[str, str]) -> list[str]:
    """The presets whose program is on PATH, then those whose vendor's own is, and so likely its login."""
    ready = [name for name, preset in PRESETS.items() if _find(preset["command"][0], env)]
    return ready + [name for name in PRESETS if name not in ready and _find(name, env)]


def is_in_worktree(program: str) -> bool:
    return "/" in program and not program.startswith(("/", "~"))


def launch_command(agent: AgentSettings, env: Mapping[str, str]) -> list[str]:
    """The agent's own program if it is installed, else the pinned version through `npx`."""
    program, *arguments = agent.command
    if found := _find(program, env):
        if agent.min_node != "0" and _is_node_script(found):
            _require_node(agent, env)
        return [found, *arguments]
    if not agent.package:
        hint = "Install it, or correct the agent's `command` in the config."
        raise TowerError(Code.SPAWN_FAILED, f"`{program}` is not on PATH, or is not a program.", hint)
    if not (npx := _find("npx", env)):
        hint = f"Install {_node_wanted(agent)}, then run `npm install -g {agent.package}`."
        raise TowerError(Code.SPAWN_FAILED, f"Neither `{program}` nor `npx` is on PATH.", hint)
    _require_node(agent, env)
    return [npx, "--yes", f"--package={agent.package}", "--", program, *arguments]


def _find(program: str, env: Mapping[str, str]) -> str | None:
    # Absolute, because the agent starts in another folder.
    found = shutil.which(os.path.expanduser(program), path=env.get("PATH", os.defpath))  # noqa: PTH111
    return found and os.path.abspath(found)  # noqa: PTH100 (a link's own name can matter)


def _is_node_script(path: str) -> bool:
    try:
        with open(path, "rb") as program:  # noqa: PTH123
            return bool(re.match(rb"#!\S*env\b.*\bnode\b", program.readline(200)))
    except OSError:
        return False


def _node_wanted(agent: AgentSettings) -> str:
    return "Node.js" if agent.min_node == "0" else f"Node.js {agent.min_node} or later"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _require_node(agent: AgentSettings, env: Mapping[str, str]) -> None:
    """On an old Node, agents crash with errors that do not name the cause."""
    try:
        version = subprocess.check_output(
            ["node", "--version"], env=env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=20
        ).decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        version = ""
    if not version or _numbers(version) < _numbers(agent.min_node):
        here = f"the one on PATH is {version.strip()}" if version else "none on PATH runs"
        message = f"`{agent.command[0]}` needs {_node_wanted(agent)}, and {here}."
        raise TowerError(Code.SPAWN_FAILED, message, f"Install {_node_wanted(agent)}, and put it on PATH.")
