import shutil

import psutil
import pytest
from gate_support import REQUIRE_REVIEW, TILES, ZOOM, blockers, files_in, git_fails, refusal, warnings
from sandbox import HOLD, until, write


def test_every_blocker_is_reported_at_once_in_the_order_to_fix_them(repo):
    repo.configure(f"{REQUIRE_REVIEW}\n[gates]\nrequire_tests = true")
    first = repo.plan("docs/**")
    mission = repo.opened(flags=["--task", "Draw", "--dep", first])
    mission.commit({TILES: "SIZE = 1\n", "stray": ""})
    repo.commit({TILES: "SIZE = 2\n"})
    write(mission.tree, {"loose": ""})
    repo.ok("mission", mission, "--blocker", "No key")

    assert list(blockers(mission)) == [
        *("blockers-present", "tasks-open", "worktree-dirty", "mission-not-completed", "deps-unmerged"),
        *("out-of-scope", "merge-conflict", "tests-missing", "no-review"),
    ]
    assert TILES in refusal(repo, "merge-conflict", mission)


def test_a_preflight_changes_nothing_and_runs_nothing(repo):
    repo.check("true")
    mission = repo.ready(files={TILES: "SIZE = 1\n"})
    repo.commit({TILES: "SIZE = 2\n"})
    for hook in ("pre-merge-commit", "post-index-change", "reference-transaction", "post-checkout"):
        repo.hook(hook, 'echo hook >> "$OUT/runs"')
    (repo.path / "README.md").touch()

    def everything():
        indexes = [path.read_bytes() for path in sorted((repo.path / ".git").rglob("index"))]
        return indexes, files_in(repo.path), files_in(mission.tree), repo.git("for-each-ref"), repo.events()

    before = everything()
    assert "merge-conflict" in blockers(mission)
    assert (everything(), repo.runs()) == (before, 0)


def test_a_mission_that_is_planned_paused_or_abandoned_does_not_land(repo):
    planned, mission = repo.plan("docs/**"), repo.ready()
    assert "tower spawn M1" in refusal(repo, "mission-not-completed", planned)
    repo.ok("mission", mission, "--pause")
    assert "--resume" in refusal(repo, "mission-not-completed", mission)
    repo.ok("mission", mission, "--abandon", "--reason", "Not needed")
    assert list(blockers(mission)) == ["mission-closed"]


def test_an_abandoned_dependency_satisfies_nothing_until_it_is_dropped(repo):
    first = repo.plan("docs/**")
    mission = repo.ready(flags=["--dep", first])
    repo.ok("mission", first, "--abandon", "--reason", "Not needed")

    assert "--drop-dep M1" in refusal(repo, "deps-unmerged", mission)
    repo.ok("mission", mission, "--drop-dep", first)
    repo.ok("merge", mission)


def test_a_deleted_branch_blocks_and_spawn_brings_back_its_last_commit(repo):
    mission = repo.ready().commit({ZOOM: "LEVELS = 19\n"})
    tip = mission["tip"]
    repo.git("update-ref", "-d", f"refs/heads/{mission['branch']}")

    assert list(blockers(mission)) == ["branch-missing"]
    repo.ok("spawn", mission, "--manual")
    assert (mission["tip"], blockers(mission)) == (tip, {})


@pytest.mark.parametrize("mishap", ["another branch", "detached", "mid-rebase", "replaced", "damaged"])
def test_a_worktree_that_is_not_as_tower_left_it_is_invalid(repo, mishap):
    mission = repo.ready()
    tree = mission.tree
    if mishap == "replaced":
        shutil.rmtree(tree)
        repo.git("clone", "--quiet", repo.path, tree)
    elif mishap == "damaged":
        write(repo.git("rev-parse", "--absolute-git-dir", cwd=tree), {"index": "garbage"})
    elif mishap == "mid-rebase":
        git_fails(tree, "rebase", "--exec", "false", "main")
    else:
        repo.git("switch", *(["--detach"] if mishap == "detached" else ["-c", "other"]), cwd=tree)

    refusal(repo, "worktree-invalid", mission)


def test_untracked_files_are_dirt_whatever_the_settings_but_ignored_ones_are_not(repo):
    repo.git("config", "status.showUntrackedFiles", "no")
    mission = repo.ready()
    write(mission.tree, {".env": "", "build/out": ""})
    assert not blockers(mission)

    write(mission.tree, {"src/maps/forgotten.py": ""})
    assert "forgotten.py" in refusal(repo, "worktree-dirty", mission)


def test_what_set_up_made_is_not_dirt_until_somebody_changes_it(repo):
    repo.configure('[worktrees]\nsetup = "echo made > generated; echo more >> README.md"')
    mission = repo.opened()
    write(mission.tree, {ZOOM: ""})
    repo.ok("commit", mission, "-m", "Zoom")
    assert not blockers(mission.complete())

    write(mission.tree, {"generated": "edited"})
    assert blockers(mission) == {"worktree-dirty": "Uncommitted: generated"}


def test_a_mission_with_no_change_of_its_own_has_nothing_to_merge(repo):
    mission = repo.opened()
    repo.commit({"news": ""})
    repo.git("merge", "--ff-only", "main", cwd=mission.tree)
    assert "nothing-to-merge" in blockers(mission)

    mission.commit({ZOOM: ""}).complete().commit({ZOOM: None})
    assert "undo each other" in refusal(repo, "nothing-to-merge", mission)


def test_a_completed_mission_that_was_reset_to_the_base_is_not_taken_for_merged(repo):
    mission = repo.ready()
    repo.commit({"news": ""})
    repo.git("reset", "--hard", "main", cwd=mission.tree)

    refusal(repo, "nothing-to-merge", mission)


def test_being_behind_blocks_only_where_a_fresh_base_is_required(repo):
    mission = repo.ready()
    repo.commit({"news": ""})
    assert not blockers(mission)

    repo.configure("[gates]\nrequire_fresh_base = true")
    refusal(repo, "stale-base", mission)
    repo.ok("rebase", mission)
    repo.ok("merge", mission)


def test_a_running_worker_blocks_and_so_does_a_lost_one_until_it_is_adopted(repo):
    repo.agent("bot", f'echo on > "$OUT/started"\n{HOLD}')
    mission = repo.opened().commit({ZOOM: ""})
    repo.ok("spawn", mission, "--agent", "bot")
    repo.said("started")
    mission.complete()
    refusal(repo, "worker-busy", mission)

    psutil.Process(repo.ok("roster")["agents"][0]["supervisor_pid"]).kill()
    until(lambda: "worker-stale" in blockers(mission))
    repo.ok("adopt")
    repo.ok("merge", mission)


def test_a_tip_other_than_the_expected_one_does_not_land(repo):
    mission = repo.ready()
    seen = mission["tip"]
    mission.commit({ZOOM: "later"})

    refusal(repo, "tip-moved", mission, "--expect", f"M1={seen}")
    repo.refused("invalid-argument", "merge", mission, "--expect", f"M2={seen}")
    repo.ok("merge", mission, "--expect", f"m1={mission['tip'][:8]}")


def test_a_workers_claim_is_evidence_only_where_no_check_is_required(repo):
    repo.configure("[gates]\nrequire_checks = true")
    mission = repo.ready()
    repo.ok("complete", mission, "--report", "Done.", "--check", "unit=1")
    refusal(repo, "no-check-evidence", mission)
    repo.ok("complete", mission, "--report", "Done.", "--check", "unit=0")
    assert not blockers(mission)

    repo.configure("require_tests = true")
    refusal(repo, "tests-missing", mission)
    repo.check("false")
    refusal(repo, "tests-failed", mission)


@pytest.mark.parametrize(
    ("toml", "meant"),
    [("[review]\nrequire_reveiw = true", "require_review"), ("[gate]\nrequire_tests = true", "gates")],
)
def test_a_misspelt_setting_stops_the_gate(repo, toml, meant):
    mission = repo.ready()
    repo.configure(toml)

    assert meant in repo.refused("config-invalid", "merge", mission)["error"]["hint"]
    assert repo.landings() == 0


def test_untested_work_is_a_warning(repo):
    mission = repo.ready()
    assert list(warnings(mission)) == ["no-checks"]
    repo.check("true")
    assert list(warnings(mission)) == ["tests-pending"]
    repo.ok("test", mission)
    assert not warnings(mission)


def test_a_survey_holds_its_dependents_and_goes_stale_when_the_base_changes_what_it_read(repo):
    survey = repo.opened("docs/**", flags=["--survey"])
    mission = repo.ready(flags=["--dep", survey])
    assert "deps-unmerged" in blockers(mission)
    write(survey.tree, {"notes": ""})
    repo.refused("read-only-survey", "complete", survey, "--report", "Read.")
    write(survey.tree, {"notes": None})
    survey.complete()
    repo.refused("read-only-survey", "merge", survey)

    repo.commit({"news": ""})
    assert "survey-stale" not in warnings(mission)
    repo.commit({"docs/guide.md": "Changed."})
    assert "survey-stale" in warnings(mission)
    repo.ok("merge", mission)
