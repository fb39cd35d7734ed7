import json
import shutil

import pytest
from gate_support import TILES, WAITS, ZOOM, refusal, saved
from sandbox import write


def test_a_worktree_deleted_by_hand_still_merges_and_spawn_restores_it(repo):
    first, second = repo.ready(), repo.ready("a", {"a": "work"})
    for mission in (first, second):
        shutil.rmtree(mission.tree)

    repo.ok("merge", first)
    repo.ok("spawn", second, "--manual")
    assert (second.tree / "a").read_text() == "work"
    assert repo.ok("teardown")["removed"] == ["M1"]


def test_after_the_repository_is_moved_the_hint_leads_to_a_landing(repo):
    mission = repo.ready()
    repo.path = repo.path.rename(repo.out / "moved")

    assert "git worktree repair" in refusal(repo, "worktree-invalid", mission)
    repo.git("worktree", "repair")
    repo.ok("merge", mission)


@pytest.mark.parametrize("taken", ["tower/m1-a-change", "tower/m1-a-change/old", "tower"])
def test_a_branch_that_has_the_missions_name_is_left_alone(repo, taken):
    repo.git("branch", taken, theirs := repo.base())
    repo.ok("merge", repo.ready())
    repo.ok("teardown")
    assert repo.git("rev-parse", f"refs/heads/{taken}") == theirs


def test_any_title_gets_a_valid_branch_of_its_own(repo):
    titles = ["绘制海岸线", "🌍🌍", "Same", "Same", "-x ..lock.lock @{1}", "長" * 120]
    missions = [repo.opened(f"part{n}", title=title) for n, title in enumerate(titles)]

    assert len({repo.git("symbolic-ref", "HEAD", cwd=mission.tree) for mission in missions}) == len(titles)
    repo.ok("merge", missions[0].commit({"part0": ""}).complete())
    assert repo.git("log", "-1", "--format=%s") == "Merge M1 into main: 绘制海岸线"


def test_a_first_start_whose_set_up_fails_leaves_nothing_behind(repo):
    repo.configure('[worktrees]\nsetup = "echo no network; exit 1"')
    mission = repo.plan("docs")

    assert "no network" in repo.refused("setup-failed", "spawn", mission, "--manual")["error"]["message"]
    assert (mission["status"], mission["worktree"]) == ("planned", None)
    assert "tower" not in repo.git("branch") and len(repo.git("worktree", "list").splitlines()) == 1


@pytest.mark.parametrize("next_step", ["spawn", "teardown"])
def test_work_done_in_a_worktree_whose_set_up_was_cut_short_is_saved(repo, next_step):
    repo.configure(f"[worktrees]\nsetup = {json.dumps(WAITS)}")
    mission = repo.plan("src")
    spawn = repo.start("spawn", mission, "--manual")
    repo.said("waiting")
    spawn.kill()
    spawn.communicate()
    write(mission.tree, {TILES: "edited", ZOOM: "new"})
    repo.go()

    if next_step == "spawn":
        repo.ok("spawn", mission, "--manual")
    else:
        repo.ok("mission", mission, "--abandon", "--reason", "No")
        repo.ok("teardown")
    (commit,) = saved(repo)
    assert [repo.git("show", f"{commit}:{name}") for name in (TILES, ZOOM)] == ["edited", "new"]
