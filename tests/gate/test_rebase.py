import shutil

import pytest
from gate_support import REQUIRE_REVIEW, TILES, ZOOM, blockers, git_fails, refusal, saved
from sandbox import write


def squash_upstream(repo, start):
    repo.git("reset", "--soft", start)
    repo.commit(message="Squashed")


def test_an_approval_carries_over_to_the_rebased_tip_and_no_further(repo):
    repo.configure(REQUIRE_REVIEW)
    mission = repo.ready().approve()
    for news in ("first", "second"):
        old, base = mission["tip"], repo.commit({news: ""})
        tip = repo.ok("rebase", mission)["tip"]
        assert old in saved(repo) and repo.git("rev-parse", f"{tip}^") == base
        assert (mission.tree / news).exists() and not blockers(mission)

    refusal(repo, "tip-moved", mission.commit({ZOOM: "later"}))


def test_a_rebase_does_not_stretch_an_approval_over_a_later_commit(repo):
    repo.configure(REQUIRE_REVIEW)
    mission = repo.ready().approve().commit({ZOOM: "later"})
    repo.commit({"news": ""})
    repo.ok("rebase", mission)
    refusal(repo, "tip-moved", mission)


def test_a_conflict_or_uncommitted_work_leaves_everything_as_it_was(repo):
    mission = repo.ready()
    tip = mission["tip"]
    repo.commit({ZOOM: "Other."})
    assert ZOOM in repo.refused("rebase-conflict", "rebase", mission)["error"]["message"]

    write(mission.tree, {ZOOM: "Unsaved."})
    repo.refused("worktree-dirty", "rebase", mission)
    assert (mission["tip"], (mission.tree / ZOOM).read_text()) == (tip, "Unsaved.")


def test_a_branch_that_cannot_be_moved_leaves_the_worktree_clean(repo):
    mission = repo.ready()
    repo.commit({"news": ""})
    write(repo.path, {f".git/refs/heads/{mission['branch']}.lock": ""})

    repo.refused("git-failed", "rebase", mission)
    assert not blockers(mission)


def test_what_was_added_in_a_merge_commit_survives(repo):
    repo.configure(REQUIRE_REVIEW)
    mission = repo.ready()
    repo.commit({"first": ""})
    repo.git("merge", "--no-commit", "main", cwd=mission.tree)
    mission.commit({TILES: "Added while merging."}).approve()
    repo.commit({"second": ""})

    repo.ok("rebase", mission)
    assert (mission.tree / "second").exists()
    repo.ok("merge", mission)
    assert (repo.path / TILES).read_text() == "Added while merging."


def test_a_commit_that_the_base_picked_and_then_reverted_is_not_dropped(repo):
    mission = repo.ready().commit({TILES: "SIZE = 1\n"})
    repo.git("cherry-pick", "-x", f"{mission['tip']}^")
    repo.git("revert", "--no-edit", "HEAD")

    repo.ok("rebase", mission)
    assert (mission.tree / ZOOM).exists()


def test_settings_and_hooks_cannot_make_a_rebase_touch_other_branches(repo):
    mission = repo.ready()
    repo.git("branch", "bookmark", bookmark := mission["tip"])
    mission.commit({TILES: "SIZE = 1\n"})
    repo.commit({"news": ""})
    repo.git("config", "rebase.updateRefs", "true")
    repo.hook("pre-rebase", "exit 1")

    repo.ok("rebase", mission)
    assert repo.git("rev-parse", "bookmark") == bookmark


def test_a_mission_whose_worktree_is_gone_is_rebased_too(repo):
    mission = repo.ready()
    shutil.rmtree(mission.tree)
    base = repo.commit({"news": ""})
    assert repo.git("rev-parse", f"{repo.ok('rebase', mission)['tip']}^") == base


def test_a_lockfile_that_set_up_rewrote_does_not_stop_a_rebase(repo):
    repo.configure('[worktrees]\nsetup = "echo installed | tee -a README.md > made"')
    mission = repo.opened()
    write(mission.tree, {ZOOM: ""})
    repo.ok("commit", mission, "-m", "Zoom")
    repo.commit({"README.md": "Newer.\n", "made": "Tracked now."})

    repo.ok("rebase", mission.complete())
    assert (mission.tree / "README.md").read_text() == "Newer.\n" and not blockers(mission)


def test_after_an_upstream_squash_only_the_missions_own_commits_move(repo):
    repo.configure(REQUIRE_REVIEW)
    start = repo.base()
    landed = repo.ok("merge", repo.ready().approve())["results"][0]["commit"]
    mission = repo.ready("docs/**", {"docs/new.md": ""}).approve()
    repo.ok("teardown")
    squash_upstream(repo, start)

    assert list(blockers(mission)) == ["base-rewritten"]
    tip = repo.ok("rebase", mission)["tip"]
    assert repo.git("rev-list", f"main..{tip}") == tip
    repo.ok("merge", mission)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert repo.git("rev-parse", "refs/tower/landed/M1^{commit}") == landed


@pytest.mark.parametrize("resolved_merge", [False, True])
def test_what_the_base_dropped_does_not_come_back_with_a_mission(repo, resolved_merge):
    start = repo.base()
    repo.commit({"src/maps/leak": "secret"})
    mission = repo.ready()
    if resolved_merge:
        repo.commit({ZOOM: "Other."})
        git_fails(mission.tree, "merge", "main")
        mission.commit({ZOOM: "Both."}).complete()
    repo.git("reset", "--hard", start)
    refusal(repo, "base-rewritten", mission)

    if resolved_merge:
        repo.refused("rebase-conflict", "rebase", mission)
        repo.ok("rework", mission)
        repo.ok("commit", mission, "-m", "Keep it")
        mission.complete()
    else:
        repo.ok("rebase", mission)
    repo.ok("merge", mission)
    assert (repo.path / ZOOM).exists() and not repo.git("log", "main", "--", "src/maps/leak")


def test_missions_land_on_an_integration_branch_once_it_is_the_base(repo):
    main, mission = repo.base(), repo.ready()
    repo.refused("repo-invalid", "base", "next")
    repo.git("branch", "next")
    repo.ok("base", "next")

    repo.ok("merge", mission)
    assert repo.git("log", "-1", "--format=%s", "next") == "Merge M1 into next: A change"
    assert repo.base() == main and not (repo.path / ZOOM).exists()
