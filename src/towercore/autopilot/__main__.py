"""The autopilot in the background: python -m towercore.autopilot COMMON_DIR LOCK_FD"""

import sys
from pathlib import Path

from towercore.autopilot.pilot import Pilot
from towercore.model.agent import AUTOPILOT, Mode
from towercore.operations.follow_up import start_what_is_due
from towercore.operations.session import Session
from towercore.process.locks import Lock, is_held
from towercore.workspace.project import Project


def main(common_dir: str, lock_fd: str) -> None:
    project = Project(Path(common_dir))

    def mode() -> Mode:
        gives_way = is_held(project.layout.lock("autopilot-wanted"), shared=True)
        return Mode.MANUAL if gives_way else project.store.mode

    with Lock(int(lock_fd)):
        pilot = Pilot(Session(project, AUTOPILOT), mode)
        pilot.fly()
    # Whoever made a change just now found the lock held, and counted on us.
    if project.store.events.last() != pilot.seen:
        start_what_is_due(project)


if __name__ == "__main__":
    main(*sys.argv[1:])
