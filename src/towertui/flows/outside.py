"""Flows that leave the screen for a while."""

import os
from pathlib import Path

from towercore.agents.launch import shim_folder
from towercore.process import environment
from towertui import terminal
from towertui.room import Room
from towertui.scene import Inapplicable, Scene


def _worktree(scene: Scene) -> Path:
    mission = scene.require_row().mission
    if not mission.worktree or not Path(mission.worktree).is_dir():
        raise Inapplicable(f"{mission.id} has no worktree.")
    return Path(mission.worktree)


def _shell() -> list[str]:
    return [os.environ.get("SHELL") or "/bin/sh"]


async def shell(room: Room, scene: Scene) -> None:
    env = environment.isolated() | {"TOWER_PORT": str(scene.require_row().mission.port)}
    env["PATH"] += f"{os.pathsep}{await room.errands.read(lambda session: shim_folder(session.project))}"
    terminal.hand_over(room.app, _shell(), _worktree(scene), env)
    room.look_again()


async def base_shell(room: Room, scene: Scene) -> None:
    checkouts = await room.errands.read(lambda session: session.project.checkouts_of(scene.board.base))
    terminal.hand_over(room.app, _shell(), checkouts[0].path if checkouts else room.directory)
    room.look_again()


async def editor(room: Room, scene: Scene, path: str = "", line: int | None = None) -> None:
    worktree = _worktree(scene)
    terminal.hand_over(room.app, terminal.editor_command(worktree / path, line), worktree)
    room.look_again()


async def config(room: Room, scene: Scene | None) -> None:
    terminal.hand_over(room.app, terminal.editor_command(room.paths.config), room.directory)
