import shutil

import pytest
from gate_support import TILES, blockers, refusal
from sandbox import Repo, write


@pytest.fixture
def library(blank):
    """The upstream of a submodule in `lib`."""
    upstream = Repo(blank.out, "upstream").create(files={"version": "1"})
    blank.create().git("config", "--global", "protocol.file.allow", "always")
    blank.git("submodule", "add", upstream.path, "lib")
    blank.commit()
    return upstream


def test_a_submodule_is_tested_clean_at_the_commit_that_the_mission_points_to(blank, library):
    repo = blank.init()
    repo.check("grep -q 2 lib/version && test ! -e lib/left && touch lib/left && echo spoilt > lib/version")
    library.commit({"version": "2"})
    repo.git("config", "diff.ignoreSubmodules", "all")
    mission = repo.opened("lib/**")
    repo.git("pull", "origin", "main", cwd=mission.tree / "lib")
    repo.ok("commit", mission, "-m", "Bump")

    repo.ok("test", mission.complete())
    repo.ok("test", mission)
    repo.ok("merge", mission)
    assert repo.git("rev-parse", "main:lib") == library.base()


def test_work_inside_a_submodule_is_neither_landed_unfetchable_nor_torn_down(blank, library):
    repo = blank.init()
    repo.check("true")
    mission = repo.ready(".")
    write(mission.tree, {"lib/version": "mine"})
    assert "lib" in blockers(mission)["worktree-dirty"]

    repo.commit(cwd=mission.tree / "lib")
    assert "submodule" in refusal(repo, "tests-failed", mission.commit())
    repo.ok("mission", mission, "--abandon", "--reason", "No")
    assert "lib" in repo.ok("teardown", "--force")["kept"][0]["reason"]


def kept(repo, mission):
    """Why even a forced teardown keeps the worktree."""
    if mission["status"] != "merged":
        repo.ok("mission", mission, "--abandon", "--reason", "No")
    return repo.ok("teardown", "--force")["kept"][0]["reason"]


@pytest.mark.parametrize("place, replaced", [("lib", "lib"), ("vendor/lib", "vendor")])
def test_the_operators_submodule_is_not_deleted_to_make_room_for_a_file(blank, library, place, replaced):
    if place != "lib":
        (blank.path / "vendor").mkdir()
        blank.git("mv", "lib", place)
        blank.commit()
    repo = blank.init()
    mission = repo.opened(".")
    repo.git("rm", "-r", replaced, cwd=mission.tree)
    shutil.rmtree(mission.tree / replaced, ignore_errors=True)
    mission.commit({replaced: "A file."}).complete()
    write(repo.path, {f"{place}/notes": "Mine."})

    assert f"{place}/" in refusal(repo, "base-dirty", mission)
    assert (repo.path / place / "notes").exists()
    repo.git("submodule", "deinit", "--force", place)
    repo.ok("merge", mission)


def test_rework_keeps_the_bump_that_the_base_made(blank, library):
    repo = blank.init()
    mission = repo.ready(".", {TILES: "SIZE = 1\n"})
    library.commit({"version": "2"})
    repo.git("pull", "origin", "main", cwd=repo.path / "lib")
    repo.commit({TILES: "SIZE = 2\n"})

    repo.ok("rework", mission)
    write(mission.tree, {TILES: "SIZE = 3\n"})
    repo.ok("commit", mission, "-m", "Merge")
    repo.ok("merge", mission.complete())
    assert repo.git("rev-parse", "main:lib") == library.base()


def test_a_rebase_follows_the_removal_of_a_submodule(blank, library):
    repo = blank.init()
    mission = repo.ready()
    repo.git("rm", "lib")
    repo.commit()
    repo.ok("rebase", mission)
    assert not blockers(mission) and not (mission.tree / "lib").exists()


def test_an_embedded_repository_is_neither_landed_as_a_pointer_nor_torn_down(repo):
    mission = repo.opened()
    repo.git("init", inner := mission.tree / "src/maps/kit")
    repo.commit({"kit.py": ""}, cwd=inner)
    assert "src/maps/kit" in refusal(repo, "embedded-repository", mission.commit().complete())
    assert "src/maps/kit" in kept(repo, mission)


def test_a_tag_of_the_agents_own_does_not_make_its_commit_look_pushed(blank, library):
    repo = blank.init()
    mission = repo.opened(".")
    repo.commit({"version": "mine"}, cwd=mission.tree / "lib")
    repo.git("tag", "v2", cwd=mission.tree / "lib")
    repo.ok("merge", mission.commit().complete())
    assert "lib" in kept(repo, mission)


def test_a_submodule_pinned_to_a_tag_off_every_branch_is_torn_down(blank, library):
    library.git("switch", "--detach")
    library.commit({"version": "released"})
    library.git("tag", "v1")
    library.git("switch", "main")
    blank.git("pull", "--tags", "origin", "v1", cwd=blank.path / "lib")
    blank.commit()
    repo = blank.init()
    repo.ok("merge", repo.ready())
    assert repo.ok("teardown")["removed"] == ["M1"]


def test_no_setting_hides_an_untracked_file_in_a_submodule(blank, library):
    repo = blank.init()
    repo.git("config", "--global", "status.showUntrackedFiles", "no")
    mission = repo.ready()
    write(mission.tree, {"lib/new": ""})
    assert "lib" in blockers(mission)["worktree-dirty"] and "lib" in kept(repo, mission)


def test_commits_in_a_submodule_outlast_the_deletion_of_the_worktree(blank, library):
    repo = blank.init()
    mission = repo.opened(".")
    repo.commit({"version": "mine"}, cwd=mission.tree / "lib")
    shutil.rmtree(mission.commit().tree)

    repo.ok("spawn", mission, "--manual")
    assert (mission.tree / "lib/version").read_text() == "mine"

    shutil.rmtree(mission.tree)
    repo.ok("mission", mission, "--abandon", "--reason", "No")
    repo.ok("teardown")
    assert (repo.state / "submodules/M1/lib/objects").is_dir()


@pytest.mark.parametrize("how", ["deinit", "rebase"])
def test_teardown_keeps_the_commits_of_a_submodule_that_is_no_longer_checked_out(blank, library, how):
    repo = blank.init()
    mission = repo.ready()
    repo.git("switch", "-c", "fix", cwd=mission.tree / "lib")
    mine = repo.commit({"version": "mine"}, cwd=mission.tree / "lib")
    repo.git("submodule", "update", cwd=mission.tree)
    if how == "deinit":
        repo.git("submodule", "deinit", "lib", cwd=mission.tree)
    else:
        repo.git("rm", "lib")
        repo.commit()
        repo.ok("rebase", mission)
    repo.ok("merge", mission)

    repo.ok("teardown")
    assert repo.git(f"--git-dir={repo.state}/submodules/M1/lib", "--work-tree=.", "rev-parse", "fix") == mine


def test_teardown_keeps_no_copy_of_a_submodule_that_holds_nothing_new(blank, library):
    repo = blank.init()
    repo.ok("merge", repo.ready())
    repo.ok("teardown")
    assert not (repo.state / "submodules").exists()


def test_rework_keeps_the_bump_though_gitmodules_conflicts(blank, library):
    repo = blank.init()
    mission = repo.opened(".")
    repo.git("submodule", "add", library.path, "mine", cwd=mission.tree)
    mission.commit().complete()
    library.commit({"version": "2"})
    repo.git("pull", "origin", "main", cwd=repo.path / "lib")
    repo.git("submodule", "add", library.path, "theirs")
    repo.commit()

    repo.ok("rework", mission)
    assert "<<<<<<<" in (mission.tree / ".gitmodules").read_text()
    assert repo.git("rev-parse", "HEAD", cwd=mission.tree / "lib") == library.base()
