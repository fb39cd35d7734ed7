import os
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from gate_support import TILES, ZOOM, refusal
from sandbox import HOLD, alive, until, write

from towercore.model import limits


def test_a_file_that_is_in_no_commit_cannot_make_a_check_pass(repo):
    repo.check("test -e build/table")
    mission = repo.ready()
    for checkout in (repo.path, mission.tree):
        write(checkout, {"build/table": ""})
    refusal(repo, "tests-failed", mission)


@pytest.mark.parametrize(
    "mess",
    [
        "mkdir build; touch left build/left; echo x > README.md; rm docs/guide.md",
        "git init -q left; touch left/file",
        "touch left; git add left; git commit -qm Left",
        "git update-index --skip-worktree README.md; echo x > README.md",
        "git update-index --assume-unchanged README.md; echo x > README.md",
        "mkdir -p left/deep; touch left/deep/file; chmod -R a-w left",
        'touch left "$(git rev-parse --git-dir)/index.lock"',
        "touch left; rm .git",
    ],
)
def test_a_run_sees_nothing_of_the_one_before(repo, mess):
    pristine = "test ! -e left && test ! -e build && grep -q atlas README.md && test -e docs/guide.md"
    repo.check(f"{pristine} && {{ {mess}; }}")
    mission = repo.ready()
    repo.ok("test", mission)
    repo.ok("test", mission)


def test_files_are_written_under_the_attributes_of_the_tree_under_test(repo):
    repo.check('test "$(wc -c < README.md)" -eq 10')
    plain = repo.ready()
    converting = repo.ready(".gitattributes", {".gitattributes": "*.md text eol=crlf\n"})

    repo.ok("test", plain)
    repo.refused("tests-failed", "test", converting)
    repo.ok("test", plain)


def test_kept_folders_stay_while_copy_and_set_up_happen_before_every_run(repo):
    repo.check('cat .env deps/installs > "$OUT/seen"; echo spoilt > .env')
    mission = repo.ready()
    repo.configure(
        '[worktrees]\nkeep = ["deps"]\ncopy = [".env"]\nsetup = "mkdir -p deps; echo i >> deps/installs"'
    )
    for secret in ("old\n", "new\n"):
        write(repo.path, {".env": secret})
        repo.ok("test", mission)

    assert repo.said("seen") == "new\ni\ni\n"


def test_a_link_on_the_branch_cannot_lead_a_copied_file_out_of_the_tree(repo):
    repo.check("true")
    mission = repo.opened(".")
    (repo.out / "elsewhere").mkdir()
    (mission.tree / "build").symlink_to(repo.out / "elsewhere")
    mission.commit().complete()
    write(repo.path, {"build/key": "secret"})
    repo.configure('[worktrees]\ncopy = ["build/key"]')

    repo.ok("test", mission)
    assert not any((repo.out / "elsewhere").iterdir())


def test_a_set_up_that_the_mission_breaks_fails_the_mission_and_runs_no_check(repo):
    mission = repo.ready()
    repo.configure(f'[worktrees]\nsetup = "test ! -e {ZOOM}"')
    repo.check(f"! test -e {ZOOM}")
    detail = refusal(repo, "tests-failed", mission)
    assert "set-up" in detail and "base itself" not in detail and "unit" not in detail


def test_a_check_reads_nothing_and_leaves_no_process(repo):
    daemon = (
        "import os, signal; os.setsid(); signal.signal(15, signal.SIG_IGN); print(os.getpid(), flush=True)"
    )
    start = shlex.join([sys.executable, "-c", f"{daemon}; signal.pause()"])
    repo.check(f'cat; {start} > "$OUT/daemon" & until [ -s "$OUT/daemon" ]; do sleep 0.02; done')

    repo.ok("test", repo.ready())
    assert not alive(int(repo.said("daemon")))


def test_the_time_limit_ends_the_whole_tree(repo):
    repo.check(f'test ! -e {ZOOM} || {{ sleep 600 & echo $! > "$OUT/child"; wait; }}', more="timeout = 1")
    assert "timed out" in refusal(repo, "tests-failed", repo.ready())
    assert not any(alive(int(pid)) for path in repo.out.glob("child") for pid in path.read_text().split())


def test_a_check_that_prints_without_end_is_stopped_and_says_so(repo, monkeypatch):
    monkeypatch.setattr(limits, "CHECK_OUTPUT_BYTES", limits.MIB)
    repo.check("while echo more and more; do :; done")

    (result,) = repo.tower("test", repo.ready())["receipt"]["checks"]
    assert "limit" in result["problem"] and Path(result["log"]).stat().st_size == limits.MIB


def test_a_check_does_not_import_from_the_operators_environment(repo):
    venv = repo.out / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    write(next(venv.glob("lib/*/site-packages")), {"atlas.pth": str(repo.path / "src")})
    mission = repo.ready(files={TILES: "SIZE = 0\n"})
    os.environ.update(dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"), str(venv)))
    os.environ.update(PATH=f"{venv}/bin:{os.environ['PATH']}", PYTHONPATH=str(repo.path / "src"))
    repo.check('env > "$OUT/env"; python3 -c "from maps.tiles import SIZE; assert SIZE"')

    refusal(repo, "tests-failed", mission)
    assert str(venv) not in repo.said("env")


def test_init_gives_a_python_project_an_environment_inside_the_tree_under_test(blank):
    repo = blank.create(files={"pyproject.toml": '[project]\nname = "atlas"\n', "tests/test_a.py": ""})
    found = repo.ok("init")
    assert "venv .venv" in found["setup"] and found["checks"] == [".venv/bin/python -m pytest"]


def test_parallel_runs_have_their_own_worktrees_and_ports(repo):
    repo.configure("[tests]\nparallel = 2")
    repo.check(f'echo "$TOWER_PORT $PWD" >> "$OUT/places"; {HOLD}')
    missions = [repo.ready(), repo.ready("docs/**", {"docs/new.md": ""})]

    tests = [repo.start("test", mission) for mission in missions]
    until(lambda: repo.said("places").count("\n") == 2)
    repo.go()

    assert all(repo.finish(test)["ok"] for test in tests)
    (port, place), (other_port, other_place) = (it.split(" ", 1) for it in repo.said("places").splitlines())
    ports = sorted([int(port), int(other_port), *(mission["port"] for mission in missions)])
    assert place != other_place and all(b - a >= 10 for a, b in pairwise(ports))
