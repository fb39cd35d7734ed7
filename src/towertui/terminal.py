"""Hands the terminal to the operator's editor or shell, and takes it back."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from towercore.model.errors import Code, TowerError
from towercore.process import environment

_GO_TO_FLAG = {"code", "codium", "cursor"}
_LINE_AFTER_COLON = {"subl", "zed", "hx"}


def hand_over(app: App[Any], command: Sequence[str], cwd: Path, env: dict[str, str] | None = None) -> None:
    failure: object = None
    try:
        with app.suspend():
            try:  # an exception that left `suspend` would leave the screen unrestored
                subprocess.run(command, cwd=cwd, env=env or environment.inherited())
            except OSError as error:
                failure = error.strerror
            except KeyboardInterrupt:
                pass
    except SuspendNotSupported:
        failure = "this is not a terminal"
    if failure:
        raise TowerError(
            Code.SYSTEM_ERROR, f"`{command[0]}` could not be run: {failure}.", "Check $EDITOR and $SHELL."
        )


def editor_command(path: Path, line: int | None = None) -> list[str]:
    """`path` is absolute, so it cannot be taken for an option."""
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    name = Path(editor[0]).name
    if line and name in _GO_TO_FLAG | _LINE_AFTER_COLON:
        return [*editor, *(["--goto"] if name in _GO_TO_FLAG else []), f"{path}:{line}"]
    return [*editor, *([f"+{line}"] if line else []), str(path)]


def edit_text(app: App[Any], text: str, suffix: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"tower{suffix}")
        path.write_text(text, "utf-8")
        hand_over(app, editor_command(path), Path(folder))
        return path.read_text("utf-8-sig", "replace")
