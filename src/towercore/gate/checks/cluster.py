"""Runs checks on a Dask cluster. Imported only when `tests.cluster` is set."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from towercore.gate.checks import remote
from towercore.gate.checks.suite import Suite
from towercore.git import refs
from towercore.git.run import Git
from towercore.model.errors import Code, TowerError
from towercore.model.receipt import CheckResult
from towercore.process.locks import wait_until

_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 30


@contextmanager
def _client(address: str) -> Iterator[Any]:
    """Whatever goes wrong with the cluster is an error here, never a verdict on a tree."""
    try:
        from distributed import Client
    except ImportError:
        hint = "Reinstall Tower with its `cluster` extra, or unset `tests.cluster`."
        raise TowerError(Code.CLUSTER_UNAVAILABLE, "Dask is not installed.", hint) from None
    try:
        with Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            yield client
    except TowerError:
        raise
    except Exception as error:
        raise TowerError(
            Code.CLUSTER_UNAVAILABLE, f"{address}: {str(error) or type(error).__name__}"
        ) from None


def worker_count(address: str) -> int:
    with _client(address) as client:
        return max(1, len(client.nthreads()))


def _bundle(git: Git, commit: str) -> bytes:
    """The tree alone: no history leaves the machine, and a shallow clone has all that it takes."""
    root = refs.scratch_commit(git, f"{commit}^{{tree}}")
    with tempfile.TemporaryDirectory() as folder:
        ref, path = f"refs/tower/bundles/{Path(folder).name}", Path(folder, "tree.bundle")
        refs.keep(git, {ref: root})
        try:
            git("bundle", "create", "--quiet", str(path), ref)
        finally:
            git("update-ref", "-d", ref)
        return path.read_bytes()


def run(
    address: str,
    git: Git,
    commit: str,
    suite: Suite,
    names: Collection[str],
    logs: Path,
    cancelled: Callable[[], bool],
) -> list[CheckResult]:
    with _client(address) as client:
        task = remote.Task(_bundle(git, commit), git("rev-parse", "--show-object-format").text, suite, names)
        # The scheduler gives the task to another worker if its own is lost.
        future = client.submit(remote.perform, task, pure=False, retries=2)
        while not wait_until(lambda: future.done() or cancelled(), 2):
            if not wait_until(lambda: future.done() or cancelled() or client.nthreads(), _WORKERLESS_SECONDS):
                raise TowerError(
                    Code.CLUSTER_UNAVAILABLE, f"{address} has had no worker for {_WORKERLESS_SECONDS} s."
                )
        if not future.done():
            future.cancel()
            raise TowerError(Code.CANCELLED, "The run was cancelled.")
        if (trouble := future.exception()) is not None:
            raise TowerError(Code.CLUSTER_UNAVAILABLE, f"No worker of {address} could run it: {trouble}")
        results: list[CheckResult]
        results, outputs = future.result()
    logs.mkdir(parents=True, exist_ok=True)
    for name, content in outputs.items():
        (logs / Path(name).name).write_bytes(content)
    return [result.but(log=result.log and str(logs / Path(result.log).name)) for result in results]
