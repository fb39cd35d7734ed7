"""Tells a process to look at the store again. The bell carries no data, so none can be lost with it."""

import os
from contextlib import suppress
from pathlib import Path


def ring(path: Path) -> None:
    # With nobody listening, or the pipe already full of rings, there is nothing to do.
    with suppress(OSError):
        fd = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(fd, b".")
        finally:
            os.close(fd)


class Doorbell:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        os.mkfifo(path, 0o600)
        # Open for writing too, or the pipe would read as closed between rings.
        self._fd = os.open(path, os.O_RDWR | os.O_NONBLOCK)

    def fileno(self) -> int:
        return self._fd

    def clear(self) -> None:
        with suppress(BlockingIOError):
            os.read(self._fd, 65536)
