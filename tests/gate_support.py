"""What the gate's tests share."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from sandbox import HOLD, until, write

from towertui.cli import tower

TILES = "src/maps/tiles.py"
ZOOM = "src/maps/zoom.py"
REQUIRE_REVIEW = "[review]\nrequire_review = true"
WAITS = f'echo $$ > "$OUT/waiting"; {HOLD}'
"""A check or a hook that says that it has started, and waits for `Repo.go`."""


def blockers(mission):
    """Their details by code, in the order of the preflight. Each must name a next step."""
    found = mission.repo.tower("preflight", mission)["blockers"]
    assert all(it["detail"] and it["hint"] and "{id}" not in it["hint"] for it in found), found
    return {it["code"]: it["detail"] for it in found}


def warnings(mission):
    return {it["code"]: it["detail"] for it in mission.repo.tower("preflight", mission)["warnings"]}


def outcomes(answer):
    """For each mission of a merge, `merged`, `reconciled` or the first code that blocks it."""
    return {
        it["mission_id"]: ("reconciled" if it["reconciled"] else "merged")
        if it["merged"]
        else it["blockers"][0]["code"]
        for it in answer["results"]
    }


def refusal(repo, code, *missions):
    """The detail and the hint with which a merge is refused. The base must stay where it is."""
    base = repo.base()
    results = repo.refused(code, "merge", *missions)["results"]
    assert repo.base() == base
    return next(f"{it['detail']} {it['hint']}" for r in results for it in r["blockers"] if it["code"] == code)


def parts(repo, count, bad=()):
    """Completed missions M1, M2, …, each with a folder of its own. Those in `bad` hold a file `bad`."""
    return [
        repo.ready(f"part{n}/**", {f"part{n}/{'bad' if n in bad else 'work'}": f"{n}\n"})
        for n in range(1, count + 1)
    ]


def landed_order(repo):
    subjects = repo.git("log", "--reverse", "--merges", "--first-parent", "--format=%s", "refs/heads/main")
    return [subject.split()[1] for subject in subjects.splitlines()]


def files_in(folder):
    """The bytes of every file outside Git's own directory."""
    paths = (path for path in Path(folder).rglob("*") if ".git" not in path.relative_to(folder).parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def git_fails(folder, *args):
    assert subprocess.run(["git", *map(str, args)], cwd=folder, capture_output=True).returncode


def program(repo, name, script):
    write(repo.out, {name: f"#!/bin/sh\n{script}\n"})
    (repo.out / name).chmod(0o755)
    return repo.out / name


def saved(repo):
    return repo.git("for-each-ref", "--format=%(objectname)", "refs/tower/saved").split()


def require_git(repo, *oldest, feature):
    version = repo.git("version", cwd=repo.out).split()[2]
    if tuple(map(int, version.split(".")[:2])) < oldest:
        pytest.skip(f"{feature} needs Git {'.'.join(map(str, oldest))}, and this is {version}")


@contextmanager
def merging(repo, *args):
    """A merge in a process of its own, held where something `WAITS`. Its answer is there after the block."""
    process, answer = repo.start("merge", *args), {}
    repo.said("waiting")
    yield answer
    repo.go()
    answer.update(repo.finish(process))


def is_queued(repo, process, lock):
    """Waits until a process has one of Tower's locks open."""
    path = os.path.realpath(repo.state / "run" / "locks" / lock)
    until(lambda: any(file.path == path for file in psutil.Process(process.pid).open_files()))


def run_as_victim(folder, env, command):
    """For a process of its own: runs a command, with `VICTIM` naming this process to all that it starts."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env, VICTIM=str(os.getpid()))
    tower.main([*command, "--json"])
