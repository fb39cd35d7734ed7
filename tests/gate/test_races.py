"""What happens while the checks run."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from gate_support import WAITS, ZOOM, is_queued, merging, outcomes, parts
from sandbox import alive, until, write

from towercore.gate.checks import tester
from towercore.gate.queue import Queue
from towercore.workspace.project import Project

INTERRUPTIONS = {
    "tip-moved": lambda repo, mission: mission.commit({ZOOM: "later"}),
    "review-hold": lambda repo, mission: repo.ok("review", mission, "--verdict", "hold"),
    "mission-closed": lambda repo, mission: repo.ok("mission", mission, "--abandon", "--reason", "No"),
    "out-of-scope": lambda repo, mission: repo.ok("mission", mission, "--scope", "docs"),
    "base-dirty": lambda repo, mission: write(repo.path, {ZOOM: "mine"}),
    "no-review": lambda repo, mission: repo.configure("[review]\nrequire_review = true"),
    "tests-failed": lambda repo, mission: repo.check("false", "lint"),
    "cancelled": lambda repo, mission: (
        repo.ok("cancel"),
        until(lambda: not alive(int(repo.said("waiting")))),
    ),
}


def rehearse(repo, *ids):
    Queue(tester.Tester(Project.open(repo.path), "tower", background=True), ids).rehearse()


@pytest.mark.parametrize("code", INTERRUPTIONS)
def test_nothing_lands_if_the_gate_closes_meanwhile(repo, code):
    repo.check(WAITS)
    mission = repo.ready()
    with merging(repo, mission) as answer:
        INTERRUPTIONS[code](repo, mission)

    assert (outcomes(answer), repo.landings()) == ({"M1": code}, 0)


def test_when_one_of_a_queue_is_withdrawn_the_rest_are_tested_without_it(repo):
    repo.check(WAITS)
    first, _ = parts(repo, 2)
    with merging(repo, "--all") as answer:
        repo.ok("review", first, "--verdict", "hold")

    assert (outcomes(answer), repo.runs()) == ({"M1": "review-hold", "M2": "merged"}, 2)
    assert not (repo.path / "part1").exists()


def test_a_base_that_moved_is_merged_into_and_tested_again(repo):
    repo.check(f'{WAITS} ls > "$OUT/seen"')
    with merging(repo, repo.ready()) as answer:
        mine = repo.commit({"news": ""})

    assert answer["ok"] and repo.runs() == 2 and "news" in repo.said("seen")
    assert repo.git("rev-parse", "main^") == mine


def test_a_base_that_never_rests_is_given_up_on_after_three_tries(repo):
    repo.check(f'cd "{repo.path}" && echo more >> README.md && git commit -qam More')
    repo.refused("base-moved", "merge", repo.ready())
    assert (repo.runs(), repo.landings()) == (3, 0)


def test_concurrent_merges_wait_their_turn_and_land_each_mission_once(repo):
    repo.check(WAITS)
    parts(repo, 2)
    with merging(repo, "M1") as answer:
        others = [repo.start("merge", *ids) for ids in (["M1", "M2"], ["--all"])]
        for other in others:
            is_queued(repo, other, "landing")
        assert repo.runs() == 1

    assert answer["ok"] and all(repo.finish(other)["ok"] for other in others)
    assert (repo.landings(), repo.runs(), len(repo.events("mission-merged"))) == (2, 2, 2)


def test_a_queue_that_was_tested_in_the_background_lands_with_no_run(repo):
    repo.check("true")
    rehearse(repo, *(mission.id for mission in parts(repo, 3)))
    assert (repo.runs(), repo.landings()) == (1, 0)

    repo.ok("merge", "--all")
    assert (repo.runs(), repo.landings()) == (1, 3)


def test_a_merge_goes_ahead_of_background_testing(repo):
    repo.check(f"test -e part1 || exit 0; {WAITS}")
    slow, urgent = parts(repo, 2)
    with ThreadPoolExecutor() as pool:
        try:
            background = pool.submit(rehearse, repo, slow.id)
            repo.said("waiting")
            assert repo.finish(repo.start("merge", urgent))["ok"]
        finally:
            repo.go()
        background.result()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_merge_that_is_stopped_ends_its_check_and_blames_nobody(repo, number):
    repo.check(WAITS)
    mission = repo.ready()
    merge = repo.start("merge", mission)
    check = int(repo.said("waiting"))
    # A signal that the test runner ignores, as under nohup, would be ignored by the merge too.
    merge.send_signal(signal.SIGKILL if signal.getsignal(number) is signal.SIG_IGN else number)
    merge.communicate()

    until(lambda: not alive(check))
    repo.refused("invalid-transition", "cancel")
    repo.go()
    repo.ok("merge", mission)


def test_once_the_base_is_moving_it_gets_there_whatever_becomes_of_tower(repo):
    mission = repo.ready()
    repo.hook("reference-transaction", f'test "$1" = prepared && grep -q heads/main || exit 0\n{WAITS}')
    merge = repo.start("merge", mission)
    repo.said("waiting")
    merge.kill()
    merge.communicate()
    repo.go()

    assert outcomes(repo.ok("merge", mission)) == {"M1": "merged"}
    assert (repo.landings(), repo.git("status", "--short")) == (1, "")
