import pytest
from gate_support import TILES, WAITS, ZOOM, saved
from sandbox import write


@pytest.fixture
def merged(repo):
    repo.ok("merge", mission := repo.ready())
    return mission


def branches(repo):
    return repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads/tower").split()


def test_finished_worktrees_go_and_only_the_branches_that_the_base_holds(repo, merged):
    abandoned, active = repo.ready("a", {"a": ""}), repo.opened("b")
    repo.ok("mission", abandoned, "--abandon", "--reason", "No")
    survey = repo.opened("docs", flags=["--survey"]).complete()
    trees = [mission.tree for mission in (merged, abandoned, active, survey)]

    assert repo.ok("teardown", "--dry-run")["removed"] == ["M1", "M2", "M4"]
    assert all(tree.exists() for tree in trees)
    assert repo.ok("teardown")["removed"] == ["M1", "M2", "M4"]
    assert [tree.exists() for tree in trees] == [False, False, True, False]
    assert branches(repo) == [abandoned["branch"], active["branch"]]
    assert repo.ok("teardown", active, "--force")["kept"] == [{"mission_id": "M3", "reason": "it is active"}]


def test_a_commit_made_after_landing_keeps_its_branch(repo, merged):
    tip = repo.commit({ZOOM: "later"}, cwd=merged.tree)
    repo.ok("teardown")
    assert repo.git("rev-parse", merged["branch"]) == tip


@pytest.mark.parametrize("hiding", [None, "--assume-unchanged", "--skip-worktree"])
def test_hidden_work_keeps_a_worktree_and_force_saves_it_first(repo, merged, hiding):
    repo.git("config", "status.showUntrackedFiles", "no")
    tree, name = merged.tree, TILES if hiding else "notes"
    if hiding:
        repo.git("update-index", hiding, name, cwd=tree)
    write(tree, {name: "precious"})

    assert repo.ok("teardown")["removed"] == []
    ref = repo.ok("teardown", "--force")["saved"]["M1"]
    assert repo.git("show", f"{ref}:{name}") == "precious" and not tree.exists()


def test_force_saves_what_was_staged_as_well(repo, merged):
    write(merged.tree, {ZOOM: "staged"})
    repo.git("add", ZOOM, cwd=merged.tree)
    write(merged.tree, {ZOOM: "unstaged"})

    ref = repo.ok("teardown", "--force")["saved"]["M1"]
    assert [repo.git("show", f"{it}:{ZOOM}") for it in (ref, f"{ref}^2")] == ["unstaged", "staged"]


@pytest.mark.parametrize("reason", ["nested repository", "detached commit", "lock"])
def test_force_does_not_remove_what_it_cannot_save(repo, merged, reason):
    if reason == "lock":
        repo.git("worktree", "lock", merged.tree)
    elif reason == "detached commit":
        repo.git("switch", "--detach", cwd=merged.tree)
        merged.commit({ZOOM: "later"})
    else:
        repo.git("init", merged.tree / "experiment")
        repo.commit({"idea": ""}, cwd=merged.tree / "experiment")

    assert repo.ok("teardown", "--force")["kept"] and merged.tree.exists()


def test_force_does_not_remove_a_worktree_from_under_an_agent(repo):
    repo.agent("bot", WAITS)
    survey = repo.plan("docs", flags=["--survey"])
    repo.ok("spawn", survey, "--agent", "bot")
    repo.said("waiting")

    assert "running" in repo.ok("teardown", survey.complete(), "--force")["kept"][0]["reason"]


def test_a_link_to_the_operators_files_is_not_followed(repo, merged):
    write(repo.path, {"build/dependency": "precious"})
    (merged.tree / "build").symlink_to(repo.path / "build")

    assert repo.ok("teardown", "--force")["removed"] == ["M1"]
    assert (repo.path / "build/dependency").read_text() == "precious"


def test_a_typo_in_an_exclusion_is_refused(repo, merged):
    repo.refused("mission-not-found", "teardown", "--exclude", "M11")
    assert repo.ok("teardown", "--exclude", "m1")["removed"] == []
    assert merged.tree.exists()


def test_the_operators_own_worktrees_and_the_branch_that_they_are_on_are_left_alone(repo, merged):
    repo.git("worktree", "add", "--detach", unplugged := repo.out / "disk")
    unplugged.rename(repo.out / "away")
    repo.git("switch", "--ignore-other-worktrees", merged["branch"])

    repo.ok("teardown")
    assert str(unplugged) in repo.git("worktree", "list") and branches(repo) == [merged["branch"]]
    assert not saved(repo)
