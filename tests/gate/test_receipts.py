from gate_support import ZOOM, blockers, refusal, warnings
from sandbox import write

WHILE_HEALTHY = 'test ! -e "$OUT/outage"'


def test_a_tree_that_passed_is_not_tested_again_even_under_another_commit(repo):
    repo.check("true")
    mission = repo.ready()
    receipt = repo.ok("test", mission)["receipt"]
    repo.git("commit", "--amend", "-m", "Reworded", cwd=mission.tree)

    repo.ok("merge", mission)
    assert (repo.runs(), repo.git("rev-parse", "main^{tree}")) == (1, receipt["tree"])


def test_a_new_base_check_or_set_up_needs_a_new_run(repo):
    repo.check("true")
    mission = repo.ready()
    for change in (
        lambda: repo.commit({"news": ""}),
        lambda: repo.configure("timeout = 500"),
        lambda: repo.configure('[worktrees]\nsetup = "true"'),
    ):
        repo.ok("test", mission)
        change()
        assert "tests-pending" in warnings(mission)


def test_the_checks_see_the_mission_merged_into_the_current_base(repo):
    repo.check("test -e news && test -e src/maps/zoom.py")
    mission = repo.ready()
    repo.commit({"news": ""})
    repo.ok("merge", mission)


def test_the_latest_run_decides(repo):
    repo.check(WHILE_HEALTHY)
    mission = repo.ready()
    repo.ok("test", mission)
    write(repo.out, {"outage": ""})
    repo.refused("tests-failed", "test", mission)
    refusal(repo, "tests-failed", mission)

    repo.git("commit", "--amend", "-m", "The same tree", cwd=mission.tree)
    refusal(repo, "tests-failed", mission)
    write(repo.out, {"outage": None})
    repo.ok("test", mission)
    repo.ok("merge", mission)


def test_a_failure_outlasts_a_new_base_but_not_a_new_tip_or_new_checks(repo):
    repo.check(f"test ! -e {ZOOM}")
    mission = repo.ready()
    repo.refused("tests-failed", "test", mission)
    repo.commit({"news": ""})
    runs = repo.runs()
    refusal(repo, "tests-failed", mission)
    assert repo.runs() == runs

    assert not blockers(mission.commit({ZOOM: "again"}))
    repo.refused("tests-failed", "test", mission)
    repo.configure("timeout = 500")
    assert not blockers(mission)


def test_a_failure_that_the_base_shares_is_named_so_and_cleared_by_a_new_base(repo):
    repo.check("test -e mended")
    mission = repo.ready()

    assert "base itself fails" in refusal(repo, "tests-failed", mission)
    repo.refused("invalid-transition", "rework", mission)
    repo.commit({"mended": ""})
    repo.ok("merge", mission)


def test_a_failing_base_does_not_excuse_a_second_check_that_only_the_mission_breaks(repo):
    repo.check("false", "lint")
    repo.check(f"test ! -e {ZOOM}")
    assert "base itself" not in refusal(repo, "tests-failed", repo.ready())


def test_a_pass_on_a_retry_is_marked_flaky(repo):
    repo.check('test "$(wc -l < "$OUT/runs")" -gt 2', more="retries = 2")
    mission = repo.ready()

    assert repo.ok("test", mission)["receipt"]["checks"][0]["flaky"]
    assert not repo.ok("test", mission)["receipt"]["checks"][0]["flaky"]
    assert repo.runs() == 4


def test_a_check_with_paths_runs_only_if_the_merge_changes_them(repo):
    repo.check("false", more='paths = ["docs/**"]')
    repo.ok("merge", repo.ready())
    assert repo.runs() == 0
    refusal(repo, "tests-failed", repo.ready("docs/**", {"docs/guide.md": None}))


def test_a_skipped_check_is_never_reused_as_a_pass(repo):
    repo.check("false", more='paths = ["docs/**"]')
    start, mission = repo.base(), repo.ready(".", {ZOOM: "", "docs/new.md": "New."})
    repo.commit({"docs/new.md": "New."})
    skipped = repo.ok("test", mission)["receipt"]
    repo.git("reset", "--hard", start)

    refusal(repo, "tests-failed", mission)
    assert repo.tower("test", mission)["receipt"]["tree"] == skipped["tree"]


def test_what_cannot_be_tested_says_why(repo):
    mission = repo.ready()
    repo.refused("tests-missing", "test", mission)
    repo.check("true")
    repo.refused("nothing-to-merge", "test", repo.plan("docs/**"))
    repo.commit({ZOOM: "Other."})
    repo.refused("merge-conflict", "test", mission)
