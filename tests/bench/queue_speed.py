"""How fast eight missions land, beside mergetrain at its fastest."""

import json
import os
import statistics
import subprocess
import time
import venv
from dataclasses import dataclass
from functools import partial

from rig import CACHE, TOWER, blank_repo, show
from sandbox import write

from towercore.gate.checks.tester import Tester
from towercore.gate.queue import Queue
from towercore.workspace.project import Project

PEER = "mergetrain==3.7.1"
FILES = {f"pkg{n % 40}/module{n}.py": f"VALUE = {n}\n" * 20 for n in range(2000)}
BRANCHES, BAD = range(1, 9), 5
CHECK_SECONDS = 3
CHECK = f"sleep {CHECK_SECONDS}; test ! -e part{BAD}/broken"
ROUNDS = 5


@dataclass(frozen=True)
class Timing:
    seconds: float
    runs: int


def measure():
    """Rows of what was measured, the figure, and its target. Each time is a median."""
    peer = _installed_peer()
    # The two take turns, so that a change in the machine's load falls on both.
    cases = [
        *(_tower, partial(_tower, warm=True), partial(_tower, tested=True), partial(_mergetrain, peer)),
        *(partial(_tower, bad=True), partial(_mergetrain, peer, bad=True)),
    ]
    rounds = [[case() for case in cases] for _ in range(ROUNDS)]
    green, warm, tested, their_green, red, their_red = map(_median, zip(*rounds, strict=True))
    return [
        _row("All green: time beyond the check", _beyond(green), _beyond(their_green), "0.50, 1 run"),
        _row("The same, after any earlier run", _beyond(warm), _beyond(their_green), "0.50, 1 run"),
        _row("The fifth is bad: wall time", red, their_red, "0.65, 5 runs"),
        _row("Queue already tested: wall time", tested, their_green, "0.20, no run"),
    ]


def _median(timings):
    return Timing(statistics.median(it.seconds for it in timings), max(it.runs for it in timings))


def _beyond(timing):
    return Timing(timing.seconds - CHECK_SECONDS * timing.runs, timing.runs)


def _row(what, ours, theirs, target):
    tower, peer = (f"{it.seconds:.2f} s, {it.runs} run{'s' * (it.runs != 1)}" for it in (ours, theirs))
    return what, f"{tower}; mergetrain {peer}; ratio {ours.seconds / theirs.seconds:.2f}", target


def _installed_peer():
    folder = CACHE / PEER.replace("==", "-")
    if not (program := folder / "bin" / "mergetrain").exists():
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([folder / "bin" / "python", "-m", "pip", "install", "--quiet", PEER], check=True)
    return program


def _work(number, bad):
    return {f"part{number}/{'broken' if bad and number == BAD else 'work'}": f"{number}\n"}


def _timed(repo, *command):
    # Git reads a file again for as long as it is no older than the index, which real work outlives.
    time.sleep(1)
    for line in repo.git("worktree", "list", "--porcelain").splitlines():
        if line.startswith("worktree ") and "scratch" not in line:
            repo.git("status", cwd=line.removeprefix("worktree "))
    os.sync()
    before, started = repo.runs(), time.perf_counter()
    subprocess.run(command, cwd=repo.path, capture_output=True)
    return Timing(time.perf_counter() - started, repo.runs() - before)


def _require_landed(repo, branch, bad):
    landed = {name for name in repo.git("ls-tree", "--name-only", branch).split() if name.startswith("part")}
    assert landed == {f"part{number}" for number in BRANCHES if not (bad and number == BAD)}, landed


def _tower(*, bad=False, warm=False, tested=False):
    with blank_repo() as repo:
        repo.create(files=FILES)
        repo.init().check(CHECK)
        ids = [repo.ready(f"part{number}/**", _work(number, bad)).id for number in BRANCHES]
        if warm:  # otherwise the merge also has to make the scratch worktree
            repo.ok("test", ids[0])
        if tested:  # as `assist` does for the ready queue
            Queue(Tester(Project.open(repo.path), "tower", background=True), ids).rehearse()
        timing = _timed(repo, TOWER, "merge", "--all")
        _require_landed(repo, "main", bad)
        return timing


def _mergetrain(program, *, bad=False):
    with blank_repo() as repo:
        repo.create(files=FILES)
        gate = {"name": "unit", "run": f'echo unit >> "{repo.out}/runs"; {CHECK}'}
        config = {"version": 2, "project": {"name": "bench"}, "gates": [gate]}
        repo.commit({".mergetrain.yaml": json.dumps(config), ".gitignore": ".mergetrain/\n"})
        repo.git("init", "--quiet", "--bare", repo.out / "remote.git")
        repo.git("remote", "add", "origin", repo.out / "remote.git")
        repo.git("push", "--quiet", "origin", "main")
        for number in BRANCHES:
            name = f"part{number}"
            repo.git("worktree", "add", "--quiet", "-b", name, tree := repo.out / name)
            write(tree, _work(number, bad))
            repo.commit(cwd=tree)
            enqueue = ("enqueue", "--auto", "--task", name, "--branch", name, "--worktree", tree)
            subprocess.run([program, *enqueue], cwd=repo.path, check=True, stdout=subprocess.DEVNULL)
        timing = _timed(repo, program, "daemon", "--once")
        repo.git("fetch", "--quiet")
        _require_landed(repo, "origin/main", bad)
        return timing


if __name__ == "__main__":
    show(measure())
