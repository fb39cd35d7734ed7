"""Tower is killed at each of its calls to Git, by a wrapper on the PATH. The next command must work."""

import gc
import multiprocessing.forkserver
import os
import shutil
import signal
import subprocess
from itertools import count

import pytest
from gate_support import REQUIRE_REVIEW, ZOOM, blockers, outcomes, parts, program, run_as_victim, saved
from sandbox import processes_under, until, write

from towercore.gate.prospect import foresee

# It counts the calls of the victim and of its keepers, which give Git a file as input, but not an agent's.
# A call that only reads leaves the same state before it as after, so one kill covers both.
WRAPPER = """
test "$PPID" = "$VICTIM" || test -f /dev/stdin || exec "$REAL_GIT" "$@"
case " $* " in
  *" merge "*|*" rebase "*|*" checkout"*|*" clean "*|*" read-tree "*|*" worktree add "*|*" update-"*) ;;
  *" symbolic-ref HEAD "*) ;;
  *) test "$MOMENT" = before || exec "$REAL_GIT" "$@" ;;
esac
number=1
set -C
until true 2> /dev/null > "$OUT/calls/$number"; do number=$((number + 1)); done
test "$number" = "$CALL" || exec "$REAL_GIT" "$@"
case "$MOMENT" in
  before) kill -9 "$VICTIM" "$PPID" ;;
  during) kill -9 "$VICTIM"; exec "$REAL_GIT" "$@" ;;
  after) "$REAL_GIT" "$@"; kill -9 "$VICTIM" "$PPID" ;;
esac
"""


@pytest.fixture(scope="module")
def forking():
    """Victims are forked from a process that has imported Tower, or starting would be most of their life."""
    operations = [f"towercore.operations.{name}" for name in ("landing", "rebasing", "spawning", "teardown")]
    multiprocessing.set_forkserver_preload(["pytest", "psutil", "click.testing", "towertui.cli", *operations])
    multiprocessing.forkserver.ensure_running()
    gc.freeze()  # or each `copy` would search all that the test runner holds
    yield multiprocessing.get_context("forkserver")
    gc.unfreeze()


def copy(source, target):
    gc.collect()  # closes this process's connections to the state
    foresee.cache_clear()
    shutil.rmtree(target)
    subprocess.run(["cp", "-Rp", source, target], check=True)


@pytest.fixture(params=["before", "during", "after"])
def crashes(forking, repo, request, tmp_path_factory):
    def each_crash_of(*command):
        """Yields after each kill of the command, which starts every time from the state that there is now."""
        program(repo, "bin/git", WRAPPER)
        (repo.out / "calls").mkdir()
        copy(repo.out, pristine := tmp_path_factory.mktemp("pristine"))
        env = {"PATH": f"{repo.out}/bin:{os.environ['PATH']}", "REAL_GIT": shutil.which("git")}
        for call in count(1):
            terms = {**os.environ, **env, "MOMENT": request.param, "CALL": str(call)}
            victim = forking.Process(target=run_as_victim, args=(repo.path, terms, command))
            victim.start()
            victim.join()
            if victim.exitcode != -signal.SIGKILL:
                assert victim.exitcode == 0 and call > 1
                return
            yield
            until(lambda: not processes_under(repo.out))
            copy(pristine, repo.out)

    return each_crash_of


def test_a_killed_merge_lands_each_mission_exactly_once(repo, crashes):
    repo.check("test -e part1/work")
    parts(repo, 2)
    write(repo.path, {"README.md": "Mine."})

    for _ in crashes("merge", "--all"):
        answer = repo.ok("merge", "M1", "M2")
        assert outcomes(answer) == {"M1": "merged", "M2": "merged"}
        commits = repo.git("rev-list", "--merges", "--reverse", "main").split()
        assert commits == [result["commit"] for result in answer["results"]]
        assert commits == repo.git("rev-parse", "refs/tower/landed/M1", "refs/tower/landed/M2").split()
        assert len(repo.events("mission-merged")) == 2
        assert repo.git("status", "--short") == "M README.md"


def test_a_killed_rebase_loses_neither_the_work_nor_its_approval(repo, crashes):
    repo.configure(REQUIRE_REVIEW)
    mission = repo.ready().approve()
    old, tree, base = mission["tip"], mission.tree, repo.commit({"news": ""})

    for _ in crashes("rebase", "M1"):
        tip = repo.ok("rebase", mission)["tip"]
        assert repo.git("rev-parse", "HEAD", "HEAD^", cwd=tree).split() == [tip, base]
        assert (tree / ZOOM).exists() and old in saved(repo) and not blockers(mission)


def test_a_killed_spawn_leaves_one_branch_and_one_whole_worktree(repo, crashes):
    repo.configure('[worktrees]\nsetup = "touch installed"')
    mission = repo.plan("src/**")

    for _ in crashes("spawn", "M1", "--manual"):
        tree = repo.ok("spawn", mission, "--manual")["mission"]["worktree"]
        assert repo.git("status", "--short", cwd=tree) == "?? installed"
        assert len(repo.git("branch").splitlines()) == len(repo.git("worktree", "list").splitlines()) == 2
        assert list(blockers(mission)) == ["nothing-to-merge", "mission-not-completed"]


@pytest.mark.parametrize("crashes", ["after"], indirect=True)
def test_a_killed_spawn_of_an_agent_does_not_keep_the_next_one_from_working(repo, crashes):
    repo.agent("bot", 'echo turn >> "$OUT/runs"')
    repo.plan("src/**")

    for _ in crashes("spawn", "M1", "--agent", "bot"):
        repo.ok("spawn", "M1", "--agent", "bot", "--wait")
        assert ([agent["state"] for agent in repo.ok("roster")["agents"]], repo.runs()) == (["idle"], 1)


def test_a_killed_teardown_loses_nothing(repo, crashes):
    repo.ok("merge", mission := repo.ready())
    write(tree := mission.tree, {"notes": "precious"})

    for _ in crashes("teardown", "--force"):
        repo.ok("teardown", "--force")
        assert {repo.git("show", f"{commit}:notes") for commit in saved(repo)} == {"precious"}
        assert not any(tree.parent.iterdir()) and repo.git("branch") == "* main"
        assert len(repo.git("worktree", "list").splitlines()) == 1
