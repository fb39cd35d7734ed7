"""What a cluster's worker does with a tree that it is sent."""

import socket
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from towercore.gate.checks.execute import run_suite
from towercore.gate.checks.suite import Suite
from towercore.git.run import NO_HOOKS, Git
from towercore.model.receipt import CheckResult
from towercore.process import environment
from towercore.workspace.shell import Shell


@dataclass(frozen=True)
class Task:
    bundle: bytes
    object_format: str
    suite: Suite
    names: Collection[str]


def perform(task: Task) -> tuple[list[CheckResult], dict[str, bytes]]:
    """The results, and each log by name."""
    from distributed import get_worker

    worker = get_worker()
    key = worker.get_current_task()

    def unwanted() -> bool:
        state = worker.state.tasks.get(key)
        return state is None or state.state == "cancelled"

    with tempfile.TemporaryDirectory(prefix="tower-") as folder:
        tree, logs, bundle = (Path(folder, name) for name in ("tree", "logs", "tree.bundle"))
        bundle.write_bytes(task.bundle)
        Git(folder)("init", "--quiet", f"--object-format={task.object_format}", str(tree))
        commit = Git(tree)("bundle", "unbundle", str(bundle)).text.split()[0]
        Git(tree)(*NO_HOOKS, "checkout", "--quiet", "--detach", commit)
        env = environment.isolated() | {
            environment.MARK: environment.mark("@check", Path(folder)),
            "TOWER_PORT": str(_free_port()),
        }
        results = run_suite(
            Shell(tree, env, cancelled=unwanted), task.suite, task.names, logs, None, lambda *_: None
        )
        return results, {log.name: log.read_bytes() for log in logs.glob("*")}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
