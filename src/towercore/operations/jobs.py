"""Runs a slow operation in a process of its own, so that closing the control room does not cut it short."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from towercore.model.job import Job
from towercore.operations import catalog
from towercore.operations.operation import Operation, answer_of
from towercore.operations.session import Session
from towercore.process.detached import start_detached
from towercore.process.locks import Lock, is_held
from towercore.workspace.project import Project

_FINISHED_KEPT = 20
_DIED = {"ok": False, "error": {"code": "system-error", "message": "Its process died.", "hint": "Try again."}}


def _lock(project: Project, job_id: str) -> Path:
    return project.layout.lock(f"job-{job_id}")


def _watchers_lock(project: Project, job_id: str) -> Path:
    return _lock(project, f"{job_id}-watched")


def _launch(session: Session, operation: Operation[Any, Any], fields: Mapping[str, object]) -> Job:
    project, store = session.project, session.store
    request = operation.admit(session, fields)
    with session.write():
        for old in store.jobs.past()[:-_FINISHED_KEPT]:
            store.jobs.delete(old.id)
            for path in (_lock(project, old.id), _watchers_lock(project, old.id)):
                path.unlink(missing_ok=True)
        for other in store.jobs.live():
            store.jobs.put(as_it_is(project, other))
        job = Job(
            id=store.new_id("J"),
            operation=operation.name,
            request=request.model_dump(mode="json", exclude_unset=True),
            actor=session.actor.name,
            missions=request.subjects(),
        )
        lock = Lock.take(_lock(project, job.id))
        store.jobs.put(job)
    with lock:
        arguments = (project.common_dir, job.id, lock.fd)
        start_detached(__name__, *arguments, log=project.layout.errors, fds=[lock.fd])
    return job


def as_it_is(project: Project, job: Job) -> Job:
    if job.answer is not None or is_held(_lock(project, job.id)):
        return job
    latest = project.store.jobs.get(job.id) or job
    return latest.but(answer=latest.answer or _DIED)


def start(
    session: Session, operation: Operation[Any, Any], fields: Mapping[str, object]
) -> Callable[[], dict[str, Any]]:
    """Gives a function that waits for the answer. A failure that nobody waits for goes to the inbox."""
    project, job = session.project, _launch(session, operation, fields)

    def answer() -> dict[str, Any]:
        with (
            Lock.take(_watchers_lock(project, job.id), shared=True),
            Lock.take(_lock(project, job.id), shared=True),
        ):
            return as_it_is(project, job).answer or _DIED

    return answer


def complaints(answer: Mapping[str, Any]) -> list[str]:
    """Why an answer is not ok: a paragraph for its error, and for each blocker."""
    error = answer.get("error")
    found = [f"{error['code']}: {error['message']}\n{error['hint']}"] if error else []
    for part in (answer, *answer.get("results", ())):
        about = f"{part['mission_id']} " if "mission_id" in part else ""
        found += [f"{about}{it['code']}: {it['detail']}\n{it['hint']}" for it in part.get("blockers", ())]
    return found


def _main(common_dir: str, job_id: str, lock_fd: str) -> None:
    project = Project(Path(common_dir))
    job = project.store.jobs.require(job_id)

    def note(**changes: object) -> None:
        with project.store.write(job.actor):
            project.store.jobs.update(job_id, **changes)

    with Lock(int(lock_fd)):
        session = Session(project, progress=lambda text: note(progress=text))
        answer = answer_of(lambda: catalog.find(job.operation)(session, **job.request))
        if not answer["ok"] and not is_held(_watchers_lock(project, job.id), shared=True):
            from towercore.operations.mail import notify

            notify(session, "\n".join([f"`{job.operation}` failed.", *complaints(answer)]))
        note(answer=answer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
