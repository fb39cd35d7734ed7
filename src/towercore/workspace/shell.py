"""Runs a configured shell command, for set-up and checks alike: stdin closed, time and output limited."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from towercore.model import limits
from towercore.model.errors import Code, TowerError
from towercore.process.kept import Kept
from towercore.process.locks import Lock

_NOT_FOUND = 127


@dataclass(frozen=True)
class Exit:
    code: int
    problem: str
    """Empty for success."""


@dataclass(frozen=True)
class Shell:
    directory: Path
    env: Mapping[str, str]
    holding: Sequence[Lock] = ()
    cancelled: Callable[[], bool] = lambda: False

    def run(self, command: str, seconds: float, log: Path, errors: Path | None = None) -> Exit:
        """Standard error goes to `log` too, unless `errors` is given."""
        log.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            outputs = [stack.enter_context(path.open("wb")) for path in (log, errors) if path]

            def flooded() -> bool:
                return any(os.fstat(file.fileno()).st_size > limits.CHECK_OUTPUT_BYTES for file in outputs)

            ending = Kept(
                ["/bin/sh", "-c", command],
                cwd=self.directory,
                env=self.env,
                stdout=outputs[0],
                stderr=outputs[-1],
                seconds=seconds,
                holding=self.holding,
            ).wait(lambda: flooded() or self.cancelled())
            if flooded():
                for file in outputs:
                    file.truncate(min(os.fstat(file.fileno()).st_size, limits.CHECK_OUTPUT_BYTES))
                return Exit(
                    ending.exit_code,
                    f"printed more than the limit of {limits.CHECK_OUTPUT_BYTES // limits.MIB} MiB",
                )
        if ending.stopped:
            raise TowerError(Code.CANCELLED, "The run was cancelled.")
        if ending.timed_out:
            return Exit(ending.exit_code, f"timed out after {seconds:g} s")
        if ending.exit_code == _NOT_FOUND:
            return Exit(
                _NOT_FOUND, "exited with 127, for a missing program (no virtual environment is on its PATH)"
            )
        return Exit(ending.exit_code, f"exited with {ending.exit_code}" if ending.exit_code else "")
