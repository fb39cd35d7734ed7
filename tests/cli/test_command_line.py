import json
import os
import subprocess
import sys
from importlib.metadata import version

import click
import pytest
from sandbox import PROGRAM, codes

from towercore.model import limits
from towertui.cli import tower


def run(repo, *args, env=None, program=PROGRAM):
    env = os.environ | (env or {})
    return subprocess.run([*program, *args], cwd=repo.path, env=env, capture_output=True, text=True)


def commands(command):
    yield command
    for inner in getattr(command, "commands", {}).values():
        yield from commands(inner)


def test_every_command_takes_json_and_says_what_it_does():
    for command in commands(tower):
        assert command.help and any("--json" in it.opts for it in command.params), command.name


def test_no_summary_in_the_help_is_cut_short():
    assert "...\n" not in tower.get_help(click.Context(tower)).partition("\n\n")[2]


def test_a_refusal_exits_with_1_and_wrong_usage_with_2(repo):
    refused = run(repo, "status", "M9")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("[tower:mission-not-found] ") and "tower status" in refused.stderr

    assert run(repo, "merge").returncode == 2
    misused = run(repo, "status", "--bogus", "--json")
    assert (misused.returncode, codes(json.loads(misused.stdout))) == (2, {"invalid-argument"})


def test_it_works_from_any_folder_of_any_worktree(repo):
    mission = repo.opened()

    assert repo.ok("status", cwd=mission.tree / "src") == repo.ok("-C", repo.path / "docs", "status", cwd="/")
    repo.refused("repo-invalid", "status", cwd=repo.out)


def test_a_folder_that_was_torn_down_is_named_as_the_cause(repo):
    (repo.path / "gone").mkdir()

    done = run(repo, "status", program=["sh", "-c", 'cd gone; rmdir ../gone; "$@"', "sh", *PROGRAM])

    assert "[tower:repo-invalid] This folder no longer exists" in done.stderr


def test_what_is_past_a_limit_is_refused(repo):
    mission = repo.plan("docs")

    too_long = repo.refused("invalid-argument", "send", mission, "x" * (limits.TEXT_CHARACTERS + 1))
    assert "limit" in too_long["error"]["message"]
    repo.refused("invalid-argument", "log", "-n", 10**30)


def test_a_terminal_that_lacks_a_letter_still_gets_the_rest(repo):
    repo.plan("docs", title="地图 atlas")

    assert "atlas" in run(repo, "status", env={"PYTHONIOENCODING": "ascii:strict"}).stdout


def test_the_log_is_json_lines_and_can_be_followed(repo):
    follower = repo.start("log", "--follow")
    assert json.loads(follower.stdout.readline())["type"] == "initialised"

    repo.plan("docs")

    assert json.loads(follower.stdout.readline()) == repo.events()[1]


def test_the_version_is_the_packages(repo):
    assert repo.run("--version").stdout == f"tower {version('towertui')}\n"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_has_a_completion_script(repo, shell):
    assert "_TOWER_COMPLETE" in repo.ok("completion", shell)["script"]


def test_help_and_the_completion_of_ids_import_no_pydantic(repo):
    repo.ok("mission", repo.plan("src"), "--abandon", "--reason", "No need")
    repo.plan("docs")
    traced = [sys.executable, "-X", "importtime", *PROGRAM[1:]]
    typing = {"_TOWER_COMPLETE": "bash_complete", "COMP_WORDS": "tower merge m", "COMP_CWORD": "2"}

    helped, completed = run(repo, "--help", program=traced), run(repo, env=typing, program=traced)

    assert "preflight" in helped.stdout and completed.stdout == "plain,M2\n"
    assert "click" in helped.stderr and "pydantic" not in helped.stderr + completed.stderr


def test_the_status_of_a_completed_mission_says_what_blocks_it(repo):
    mission = repo.ready(files={"src/maps/zoom.py": "", "stray": ""})
    assert "[tower:out-of-scope]" in repo.run("status", mission).stdout


@pytest.mark.parametrize("command, offered", [("merge", ["M2"]), ("revert", ["M2", "M1"])])
def test_finished_missions_complete_where_they_apply(repo, command, offered):
    repo.ok("merge", repo.ready())
    repo.plan("docs")
    typing = {"_TOWER_COMPLETE": "bash_complete", "COMP_WORDS": f"tower {command} M", "COMP_CWORD": "2"}
    assert run(repo, env=typing).stdout.split() == [f"plain,{id_}" for id_ in offered]
