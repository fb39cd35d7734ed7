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


@pytest.mark.parametrize("how", ["cherry-pick", "merge --no-ff", "merge --ff-only"])
def test_reverting_work_whose_branch_caught_up_after_it_was_merged_by_hand(repo, how):
    mission = repo.ready()
    if "--ff-only" not in how:
        repo.commit({"news": ""})
    repo.git(*how.split(), mission["branch"])
    repo.commit({"later": ""})
    repo.git("rebase", "main", cwd=mission.tree)
    repo.ok("merge", mission)
    assert [it["path"] for it in repo.ok("diff", mission)["files"]] == [ZOOM]

    repo.ok("merge", revert(repo, mission))
    assert not (repo.path / ZOOM).exists() and (repo.path / "later").exists()


@pytest.mark.parametrize("then", ["tower-rebase", "cherry-pick", "resolved-rebase"])
def test_hand_merged_work_is_all_that_the_branch_did_after_completion_too(repo, then):
    mission, expected = repo.ready(), [ZOOM]
    repo.commit({"docs/guide.md": None, **({ZOOM: "Theirs."} if then == "resolved-rebase" else {})})
    if then == "tower-rebase":
        repo.ok("rebase", mission)
    elif then == "cherry-pick":
        extra = repo.opened("extra").commit({"extra": ""})
        repo.git("cherry-pick", extra["tip"], cwd=mission.tree)
        expected.insert(0, "extra")
    else:
        repo.git("rebase", "--strategy-option=theirs", "main", cwd=mission.tree)
    repo.git("merge", "--no-edit", mission["branch"])

    repo.ok("merge", mission)
    assert [it["path"] for it in repo.ok("diff", mission)["files"]] == expected
    assert [it["path"] for it in repo.ok("diff", revert(repo, mission))["files"]] == expected
