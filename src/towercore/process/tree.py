"""Finds and ends the processes that a command left behind, and tells whose descendant we are."""

import os
import signal
import time
from contextlib import suppress

import psutil

from towercore.process.environment import MARK

_GRACE_SECONDS = 1.0
_PATIENCE_SECONDS = 10.0


def _mark_of(process: psutil.Process) -> str:
    try:
        return process.environ().get(MARK, "")
    except (psutil.Error, OSError):
        return ""


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def end_processes(*, below: int | None = None, mark: str | None = None) -> None:
    """Ends the descendants of `below` and whatever carries `mark`, and returns once they are gone."""
    started = time.monotonic()
    warned: set[psutil.Process] = set()
    while (waited := time.monotonic() - started) < _PATIENCE_SECONDS:
        found = set(warned)
        if below:
            found.update(psutil.Process(below).children(recursive=True))
        if mark:
            found.update(process for process in psutil.process_iter() if _mark_of(process) == mark)
        if not (living := {process for process in found if process.pid != os.getpid() and _alive(process)}):
            return
        patient = waited < _GRACE_SECONDS
        for process in living - warned if patient else living:
            with suppress(psutil.Error):
                process.send_signal(signal.SIGTERM if patient else signal.SIGKILL)
        warned = living
        time.sleep(0.01)


def inherited_marks() -> list[str]:
    """The marks on this process and its ancestors, outermost first. A child cannot unset its keeper's."""
    marks = []
    with suppress(psutil.Error):
        process: psutil.Process | None = psutil.Process()
        while process:
            marks.append(_mark_of(process))
            process = process.parent()
    return [mark for mark in reversed(marks) if mark]
