"""Starts one of Tower's own programs so that it outlives its starter and the terminal."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from towercore.process import environment


def python_command(module: str, *arguments: object) -> list[str]:
    # -P keeps the working directory, which may be an agent's worktree, off the import path.
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def start_detached(module: str, *arguments: object, log: Path, fds: Sequence[int] = ()) -> int:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as errors:
        process = subprocess.Popen(
            python_command(module, *arguments),
            cwd="/",
            env=environment.inherited(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            pass_fds=fds,
            start_new_session=True,
        )
    # A starter that lives long would otherwise collect zombies.
    threading.Thread(target=process.wait, daemon=True).start()
    return process.pid
