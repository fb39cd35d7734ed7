"""Prepares a turn: the program, its environment, and Tower's tools."""

import os
import shlex
from pathlib import Path

from towercore.agents.turn import Turn
from towercore.config import presets
from towercore.config.settings import AgentSettings
from towercore.model.agent import Agent
from towercore.model.errors import Code, TowerError
from towercore.operations import roles
from towercore.process import environment
from towercore.process.detached import python_command
from towercore.store import files
from towercore.workspace import ports
from towercore.workspace.project import Project

# Some agents start their MCP servers with an empty environment, and a commit's hooks and signing need these.
_FOR_TOOLS = ("TOWER_", "PATH", "HOME", "USER", "LANG", "LC_", "TMPDIR", "XDG_", "GIT_", "SSH_", "GNUPG")


def shim_folder(project: Project) -> Path:
    """Holds `tower` alone: the folder that it is installed in may be the operator's virtual environment."""
    shim = project.layout.run / "bin" / "tower"
    script = f'#!/bin/sh\nexec {shlex.join(python_command("towertui"))} "$@"\n'
    if not shim.exists() or shim.read_text() != script:
        files.replace(shim, script, mode=0o700)
    return shim.parent


def _environment(project: Project, agent: Agent, settings: AgentSettings) -> dict[str, str]:
    port = project.store.mission(agent.mission_id).port if agent.mission_id else None
    env = environment.isolated() | settings.env | project.mark(agent.name)
    return env | {
        "PATH": f"{shim_folder(project)}{os.pathsep}{env['PATH']}",
        "PWD": agent.cwd,
        "TOWER_AGENT": agent.name,
        "TOWER_MISSION": agent.mission_id or "",
        "TOWER_ROLE": agent.role.value,
        "TOWER_PORT": str(port or ports.for_planner(project)),
    }


def prepare(project: Project, agent: Agent, settings: AgentSettings, prompt: str) -> Turn:
    if not Path(agent.cwd).is_dir():
        hint = "Run `tower spawn {id} --manual` to restore it, then send the agent a message."
        raise TowerError(Code.WORKTREE_INVALID, f"{agent.cwd} is gone.", hint.format(id=agent.mission_id))
    env = _environment(project, agent, settings)
    program, *arguments = settings.command
    if presets.is_in_worktree(program):
        settings = settings.but(command=(str(Path(agent.cwd, program)), *arguments))
    return Turn(
        role=agent.role,
        agent=settings,
        command=presets.launch_command(settings, env),
        cwd=Path(agent.cwd),
        env=env,
        prompt=prompt,
        session_id=agent.session_id,
        tools_command=python_command("towercore.agents.mcp_server", project.common_dir),
        tools_env={name: value for name, value in env.items() if name.startswith(_FOR_TOOLS)},
        tool_names=frozenset(map(roles.tool_name, (*roles.operations_of(agent.role), "wait"))),
        attachments_dir=project.layout.attachments,
        session_cost_usd=agent.session_cost_usd,
    )
