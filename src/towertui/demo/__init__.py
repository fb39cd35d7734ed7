"""`tower demo`: a small real project, and scripted agents that go through the real supervisor and gate."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

WELCOME = (
    "A demo with scripted agents. Space goes to what needs you; M merges; w sends back; ? shows every key."
)


@contextmanager
def _sealed(home: Path) -> Iterator[None]:
    """Nothing of the operator's is read or written: not their Git identity, hooks or Tower config."""
    before = dict(os.environ)
    for name in [name for name in before if name.startswith(("GIT_", "TOWER_"))]:
        del os.environ[name]
    (home / "gitconfig").write_text("[user]\nname = Demo\nemail = demo@example.invalid\n")
    os.environ.update(GIT_CONFIG_GLOBAL=str(home / "gitconfig"), GIT_CONFIG_NOSYSTEM="1")
    os.environ.update(XDG_CONFIG_HOME=str(home / "config"), XDG_DATA_HOME=str(home / "data"))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def demo_project(pace: float = 1) -> Iterator[Path]:
    """The repository, with its agents at work. `pace` scales their pauses."""
    from towertui.demo import stage

    with tempfile.TemporaryDirectory(prefix="tower-demo-") as folder, _sealed(home := Path(folder).resolve()):
        session = stage.build(home / "bakery", pace)
        try:
            with chdir(home / "bakery"):
                stage.begin(session)
                yield home / "bakery"
        finally:
            stage.strike(session)


def run_demo() -> None:
    from towertui.app import open_control_room

    for closed in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(closed, lambda *_: sys.exit(1))  # so that it still cleans up
    with demo_project() as directory:
        open_control_room(directory, WELCOME)
