import pytest
from gate_support import ZOOM, blockers, landed_order, outcomes, parts
from sandbox import HOLD, until

NOTHING_BAD = "! ls part*/bad"


def test_missions_land_on_one_run_in_dependency_order_and_then_first_in_first_out(repo):
    repo.check("true")
    first = repo.opened("a").commit({"a": ""})
    repo.ready("b", {"b": ""}, flags=["--dep", first])
    repo.ready("c", {"c": ""})
    first.complete()
    repo.opened("d").commit({"d": ""})

    results = repo.ok("merge", "--all")["results"]
    assert (landed_order(repo), repo.runs()) == (["M3", "M1", "M2"], 1)
    assert [repo.git("rev-parse", f"refs/tower/landed/{it['mission_id']}") for it in results] == [
        it["commit"] for it in results
    ]
    assert outcomes(repo.ok("merge", "M1", "m1")) == {"M1": "merged"} and repo.landings() == 3


def test_the_fifth_of_eight_is_found_in_five_runs_and_the_rest_land(repo):
    repo.check(NOTHING_BAD)
    missions = parts(repo, 8, bad=[5])

    repo.refused("tests-failed", "merge", "--all")
    assert (landed_order(repo), repo.runs()) == (["M1", "M2", "M3", "M4", "M6", "M7", "M8"], 5)
    assert "combined with M1, M2, M3, M4" in blockers(missions[4])["tests-failed"]


@pytest.mark.parametrize("parallel", [1, 3])
def test_every_culprit_is_blocked_and_its_dependents_are_held(repo, parallel):
    repo.configure(f"[tests]\nparallel = {parallel}")
    repo.check(NOTHING_BAD)
    parts(repo, 4, bad=[1, 3])
    repo.ready(flags=["--dep", "M3"])

    found = outcomes(repo.tower("merge", "--all"))
    assert list(found.values()) == ["tests-failed", "merged", "tests-failed", "merged", "deps-unmerged"]


def test_several_prefixes_are_probed_at_once(repo):
    repo.configure("[tests]\nparallel = 2")
    repo.check(f"test ! -e part3 || exit 1; {HOLD}")
    parts(repo, 3)

    merge = repo.start("merge", "--all")
    until(lambda: repo.runs() == 3)
    repo.go()
    assert list(outcomes(repo.finish(merge)).values()) == ["merged", "merged", "tests-failed"]
    assert repo.runs() == 3


def test_of_two_that_pass_alone_and_fail_together_one_lands_and_the_other_is_told_why(repo):
    repo.check("! test -e part1 || ! test -e part2")
    missions = parts(repo, 2)
    for mission in missions:
        repo.ok("test", mission)

    assert outcomes(repo.tower("merge", "--all")) == {"M1": "merged", "M2": "tests-failed"}
    assert "combined with M1" in blockers(missions[1])["tests-failed"]


def test_a_failing_base_blames_nobody_and_is_bisected_only_once(repo):
    repo.check("false")
    missions = parts(repo, 4)

    repo.refused("tests-failed", "merge", "--all")
    assert all("base itself fails" in blockers(mission)["tests-failed"] for mission in missions)
    assert (repo.landings(), repo.runs()) == (0, 7)


def test_a_mission_that_mends_the_base_lets_the_innocent_land_in_the_same_call(repo):
    repo.check(f"test -e part2 && {NOTHING_BAD}")
    parts(repo, 3, bad=[3])
    assert outcomes(repo.tower("merge", "--all")) == {"M1": "merged", "M2": "merged", "M3": "tests-failed"}


def test_a_check_that_one_mission_needs_runs_on_the_whole_stack(repo):
    repo.check("test ! -e part2", more='paths = ["part1/**"]')
    parts(repo, 2)
    assert outcomes(repo.tower("merge", "--all")) == {"M1": "merged", "M2": "tests-failed"}


def sharing_a_file(repo, *contents):
    repo.configure('[scope]\nshared = ["lock"]')
    return [repo.ready(f"part{n}/**", files) for n, files in enumerate(contents, 1)]


def test_a_conflict_with_a_mission_ahead_holds_back_only_that_one(repo):
    sharing_a_file(repo, {"lock": "1"}, {"lock": "2"}, {"part3/work": ""})
    assert list(outcomes(repo.tower("merge", "--all")).values()) == ["merged", "merge-conflict", "merged"]


def test_a_conflict_with_a_culprit_is_no_reason_to_stay_out(repo):
    repo.check(NOTHING_BAD)
    sharing_a_file(repo, {"lock": "1", "part1/bad": ""}, {"lock": "2"})
    assert outcomes(repo.tower("merge", "--all")) == {"M1": "tests-failed", "M2": "merged"}


def test_work_that_a_mission_ahead_brings_is_not_merged_twice(repo):
    sharing_a_file(repo, {"lock": "1", "part1/work": ""}, {"lock": "1"})
    assert outcomes(repo.ok("merge", "--all")) == {"M1": "merged", "M2": "reconciled"}
    assert [event["outside_gate"] for event in repo.events("mission-reconciled")] == [False]


def test_a_mission_cannot_carry_in_the_commits_of_one_that_was_refused(repo):
    repo.check(NOTHING_BAD)
    (first,) = parts(repo, 1, bad=[1])
    second = repo.plan("src/**")
    repo.ok("spawn", second, "--manual", "--from", first["branch"])
    second.commit({ZOOM: ""}).complete()

    assert outcomes(repo.tower("merge", "--all")) == {"M1": "tests-failed", "M2": "out-of-scope"}


def test_what_landed_is_reported_even_if_the_gate_then_breaks_down(repo):
    repo.ready("package.json", {"package.json": '{"tower": {"testDiscovery": 1}}'})
    repo.opened()
    assert outcomes(repo.tower("merge", "M1", "M2")) == {"M1": "merged", "M2": "config-invalid"}
