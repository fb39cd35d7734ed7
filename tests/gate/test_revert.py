import pytest
from gate_support import REQUIRE_REVIEW, ZOOM, refusal
from sandbox import Mission


def revert(repo, mission):
    return Mission(repo, repo.ok("revert", mission)["mission"]["id"])


def test_a_revert_is_a_completed_mission_that_goes_through_the_gate(repo):
    mission = repo.ready()
    repo.refused("invalid-transition", "revert", mission)
    repo.ok("merge", mission)
    repo.commit({"news": ""})
    repo.opened()
    repo.configure(REQUIRE_REVIEW)

    undoing = revert(repo, mission)
    assert (undoing["status"], undoing["deps"]) == ("completed", [])
    refusal(repo, "no-review", undoing)
    repo.ok("merge", undoing.approve())
    assert not (repo.path / ZOOM).exists() and (repo.path / "news").exists()
    repo.refused("nothing-to-merge", "revert", mission)

    repo.ok("merge", revert(repo, undoing).approve())
    assert (repo.path / ZOOM).exists()


def test_work_that_later_work_builds_on_is_not_reverted(repo):
    repo.ok("merge", mission := repo.ready())
    repo.commit({ZOOM: "Built on."})
    repo.refused("merge-conflict", "revert", mission)
    assert len(repo.ok("status")["missions"]) == 1


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_reverting_what_was_merged_by_hand_undoes_nothing_else(repo, how):
    mission = repo.ready()
    repo.commit({"news": ""})
    repo.git("merge", "main", cwd=mission.tree)
    repo.git("merge", "--no-commit", how, mission["branch"])
    repo.commit()
    repo.ok("merge", mission)

    repo.ok("merge", revert(repo, mission))
    assert not (repo.path / ZOOM).exists() and (repo.path / "news").exists()


@pytest.mark.parametrize("catch_up", ["merge", "rebase"])
def test_reverting_what_was_fast_forwarded_by_hand_undoes_nothing_else(repo, catch_up):
    mission = repo.ready()
    repo.commit({"news": ""})
    repo.git(catch_up, "main", cwd=mission.tree)
    repo.git("merge", "--ff-only", mission["branch"])
    repo.commit({"later": ""})
    repo.ok("merge", mission)

    repo.ok("merge", revert(repo, mission))
    assert not (repo.path / ZOOM).exists()
    assert (repo.path / "news").exists() and (repo.path / "later").exists()
