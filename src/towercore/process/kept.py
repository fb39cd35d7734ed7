"""Runs a command under a keeper, so that no part of it outlives its time, its turn or Tower."""

import math
import os
import select
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from towercore.process.locks import Lock

Stream = int | IO[bytes]

_KEEPER = Path(__file__).with_name("keeper.py")


@dataclass(frozen=True)
class Ending:
    exit_code: int
    timed_out: bool = False
    stopped: bool = False


class Kept:
    """A started command. Raises `OSError` if the program cannot be run.

    With `finish`, the command completes even if Tower is killed, and what it starts is left alone.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: Path | str,
        env: Mapping[str, str],
        stdin: Stream = subprocess.DEVNULL,
        stdout: Stream = subprocess.PIPE,
        stderr: Stream = subprocess.STDOUT,
        seconds: float = math.inf,
        holding: Sequence[Lock] = (),
        finish: bool = False,
    ) -> None:
        self._channel, theirs = socket.socketpair()
        terms = [str(theirs.fileno()), str(seconds), "finish" if finish else "contain"]
        with theirs:
            self.keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", _KEEPER, *terms, *command],
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[theirs.fileno(), *(lock.fd for lock in holding)],
                start_new_session=True,
            )
        self._reports = self._channel.makefile("rb", buffering=0)
        self._ending: Ending | None = None
        first = os.fsdecode(self._reports.readline()).strip()
        if not first.isdigit():
            self.wait()
            raise OSError(first or f"{command[0]}: could not be started")
        self.pid = int(first)
        """The command's own process."""

    def stop(self) -> None:
        """Asks for the whole tree to be ended. `wait` returns once it has been."""
        if self.keeper.poll() is None:
            self.keeper.terminate()

    def wait(self, should_stop: Callable[[], bool] | None = None) -> Ending:
        if self._ending:
            return self._ending
        stopped = False
        with self._channel, self._reports:
            while should_stop and not stopped and not select.select([self._channel], [], [], 0.1)[0]:
                if stopped := should_stop():
                    self.stop()
            timed_out = b"timeout" in self._reports.readall()
        self._ending = Ending(self.keeper.wait(), timed_out, stopped)
        return self._ending
