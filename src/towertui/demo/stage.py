"""Makes the demo's repository and missions, and ends all that runs in it."""

import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from towercore.config import documents
from towercore.git.run import Git
from towercore.model.errors import Code
from towercore.operations import planning, setup, spawning
from towercore.operations.session import Session
from towercore.process.detached import python_command
from towercore.process.locks import is_held, wait_until
from towercore.workspace.project import Project

HERE = Path(__file__).parent


def build(directory: Path, pace: float) -> Session:
    directory.mkdir()
    for name, text in documents.read(HERE / "project.toml", Code.INTERNAL_ERROR).items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text)
    git = Git(directory)
    git("init", "--quiet", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--quiet", "--message", "Open the bakery")

    session = Session(Project.at(directory))
    setup.init(session, directory=str(directory))
    agent = {"protocol": "command", "command": python_command("towertui.demo.agent", pace)}
    config = {
        "spawn": {"worker": "scripted", "max_live_workers": 6},
        "scope": {"shared": ["CHANGELOG.md"]},
        "agents": {"scripted": agent},
        "checks": [{"name": "unit", "command": f"{shlex.quote(sys.executable)} -m unittest -v"}],
    }
    session.project.layout.config.write_text(documents.as_toml(config))
    return session


def begin(session: Session) -> None:
    scripts = documents.read(HERE / "missions.toml", Code.INTERNAL_ERROR)["missions"]
    outlines = [
        {key: value for key, value in script.items() if key not in ("turns", "objection")}
        for script in scripts
    ]
    missions = planning.take_plan(session, plan=outlines).missions
    first = [mission.id for mission in missions if not mission.deps]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda id_: spawning.spawn(session, mission=id_), first))


def strike(session: Session) -> None:
    """Tower's own processes all name the repository. Their keepers end what they started."""
    mark = str(session.project.common_dir)

    def none_left() -> bool:
        ours = [
            it
            for it in psutil.process_iter(["cmdline"])
            if any(mark in word for word in it.info["cmdline"] or ())
        ]
        for process in ours:
            with suppress(psutil.Error):
                process.terminate()
        return not ours and not any(map(is_held, session.project.layout.run.glob("locks/scratch-*")))

    wait_until(none_left, 10)
