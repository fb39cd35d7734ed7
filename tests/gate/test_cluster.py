import json
import os
import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest
from gate_support import WAITS, blockers, merging, outcomes, parts, refusal
from sandbox import PROGRAM, alive, until, write

from towercore.gate.checks import cluster as client

needs_dask = pytest.mark.skipif(not find_spec("distributed"), reason="the `cluster` extra is not installed")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def workers(repo):
    """A scheduler and two workers, by the name that a check finds in `WORKER`."""
    address_file, started = repo.out / "scheduler.json", {}

    def start(name, program, *flags):
        command = [sys.executable, "-m", f"distributed.cli.{program}", "--scheduler-file", address_file]
        env = os.environ | {"WORKER": name, "TMPDIR": str(repo.out)}
        started[name] = subprocess.Popen([*command, *LOOPBACK, *flags], cwd=repo.out, env=env)

    start("scheduler", "dask_scheduler", "--port", "0")
    until(lambda: address_file.exists() and address_file.read_text().rstrip().endswith("}"))
    address = json.loads(address_file.read_text())["address"]
    for name in ("first", "second"):
        start(name, "dask_worker", "--no-nanny", "--nthreads", "1")
    until(lambda: client.worker_count(address) == 2)
    repo.configure(f'[tests]\ncluster = "{address}"')
    yield started
    for process in started.values():
        process.kill()
        process.wait()


@needs_dask
def test_a_run_whose_worker_is_killed_goes_to_the_other_and_takes_no_secret_with_it(repo, workers):
    repo.commit({"history": "the secret of old"})
    repo.commit({"history": None})
    write(repo.path, {".env": "the secret of today"})
    repo.configure('[worktrees]\ncopy = [".env"]\nsetup = "mkdir build"')
    spill = '{ git cat-file --batch --batch-all-objects; grep -rI . ..; } >> "$OUT/sent"'
    repo.check(f'test -d build || exit 1; {spill}; echo "$WORKER" | tee -a "$OUT/workers"; {WAITS}')
    mission = repo.ready()

    with merging(repo, mission) as answer:
        lost, check = repo.said("workers").strip(), int(repo.said("waiting"))
        workers[lost].kill()
        until(lambda: repo.runs() == 2 and not alive(check))

    assert outcomes(answer) == {"M1": "merged"} and not repo.events("checks-failed")
    sent = (repo.out / "sent").read_bytes()
    assert b"LEVELS" in sent and b"the secret" not in sent
    (log,) = (repo.state / "logs/checks").glob("*/1.log")
    assert {lost, log.read_text().strip()} == {"first", "second"}


@needs_dask
def test_the_queue_probes_on_every_worker_at_once_and_a_run_can_be_cancelled(repo, workers):
    repo.check(f"test ! -e part3 || {{ echo three is wrong; exit 1; }}; {WAITS}")
    missions = parts(repo, 3)

    test = repo.start("test", "M1")
    check = int(repo.said("waiting"))
    repo.ok("cancel")
    assert repo.finish(test)["error"]["code"] == "cancelled"
    until(lambda: not alive(check))

    with merging(repo, "--all") as answer:
        until(lambda: repo.runs() == 4)
    assert list(outcomes(answer).values()) == ["merged", "merged", "tests-failed"]
    assert "exited with 1" in blockers(missions[2])["tests-failed"]
    assert any("three is wrong" in log.read_text() for log in (repo.state / "logs/checks").glob("*/*"))


@needs_dask
def test_an_unreachable_scheduler_is_an_error_and_no_verdict(repo, monkeypatch):
    monkeypatch.setattr(client, "_CONNECT_SECONDS", 0.2)
    repo.check("true")
    mission = repo.ready()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        repo.configure(f'[tests]\ncluster = "{address}"')
        assert address in refusal(repo, "cluster-unavailable", mission)

    assert not blockers(mission) and repo.runs() == 0


def test_without_the_setting_dask_is_not_imported(repo):
    repo.check("true")
    command = [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], "merge", repo.ready().id]
    imports = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=True).stderr

    assert "towercore.gate.queue" in imports and "dask" not in imports and "distributed" not in imports
