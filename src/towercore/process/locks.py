"""Liveness and exclusion by `flock`: the kernel frees a dead holder's lock, so none goes stale."""

import fcntl
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from towercore.model.errors import Code, TowerError


def wait_until(condition: Callable[[], object], seconds: float | None = None) -> bool:
    """Polls quickly at first, then twenty times a second. False if time ran out."""
    started, pause = time.monotonic(), 0.002
    while not condition():
        if seconds is not None and time.monotonic() - started >= seconds:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return True


class Lock:
    """A held lock. It lasts until every process that was handed `fd` has closed it."""

    def __init__(self, fd: int) -> None:
        os.set_inheritable(fd, False)
        self.fd = fd

    @classmethod
    def take(cls, path: Path, *, shared: bool = False) -> Self:
        return cls._open(path, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)

    @classmethod
    def attempt(cls, path: Path) -> Self | None:
        # A probe holds the lock, shared, for an instant. Only a real holder is a reason to give up.
        while True:
            try:
                return cls._open(path, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if is_held(path):
                    return None
                time.sleep(0.001)

    @classmethod
    def within(cls, path: Path, seconds: float | None, busy: str) -> Self:
        taken: list[Self | None] = [None]

        def got_it() -> bool:
            taken[0] = cls.attempt(path)
            return taken[0] is not None

        wait_until(got_it, seconds)
        if taken[0] is None:
            raise TowerError(Code.WORKSPACE_BUSY, busy)
        return taken[0]

    @classmethod
    def _open(cls, path: Path, how: int) -> Self:
        path.parent.mkdir(parents=True, exist_ok=True)
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(fd, how)
        except BaseException:
            os.close(fd)
            raise
        return cls(fd)

    def release(self) -> None:
        if self.fd >= 0:
            os.close(self.fd)
            self.fd = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def is_held(path: Path, *, shared: bool = False) -> bool:
    """Whether anyone holds the lock; say `shared` for a lock that is taken that way. Creates nothing."""
    try:
        fd = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        fcntl.flock(fd, (fcntl.LOCK_EX if shared else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(fd)
    return False
