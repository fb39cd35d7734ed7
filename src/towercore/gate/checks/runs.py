"""Checks in progress, as every control room sees them and may cancel them."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from towercore.model.receipt import Run
from towercore.process.locks import Lock, is_held
from towercore.workspace.project import Project

_LOGS_KEPT = 500


def _lock(project: Project, run_id: str) -> Path:
    return project.layout.lock(f"run-{run_id}")


def _cancellation(project: Project, run_id: str) -> Path:
    return project.layout.lock(f"run-{run_id}.cancel")


def running(project: Project) -> list[Run]:
    return [run for run in project.store.runs.live() if is_held(_lock(project, run.id))]


def cancel(project: Project, run: Run) -> None:
    _cancellation(project, run.id).touch()


@dataclass(frozen=True)
class Running:
    project: Project
    actor: str
    id: str

    @property
    def logs(self) -> Path:
        return self.project.layout.logs / "checks" / self.id

    def announce(self, step: str, log: Path | None) -> None:
        with self.project.store.write(self.actor):
            self.project.store.runs.update(self.id, step=step, log=log and str(log))

    def cancelled(self) -> bool:
        return _cancellation(self.project, self.id).exists()


@contextmanager
def start(project: Project, actor: str, missions: Sequence[str]) -> Iterator[Running]:
    store = project.store
    current = Running(
        project, actor, f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"
    )
    for old in sorted(current.logs.parent.glob("*"))[:-_LOGS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    with Lock.take(_lock(project, current.id)):
        with store.write(actor):
            for run in store.runs.live():
                if not is_held(_lock(project, run.id)):
                    _forget(project, run.id)
            store.runs.put(
                Run(id=current.id, missions=tuple(missions), step="preparing", started_at=time.time())
            )
        try:
            yield current
        finally:
            with store.write(actor):
                _forget(project, current.id)


def _forget(project: Project, run_id: str) -> None:
    project.store.runs.delete(run_id)
    _lock(project, run_id).unlink(missing_ok=True)
    _cancellation(project, run_id).unlink(missing_ok=True)
