import shutil
from unittest import mock

import pytest
from gate_support import TILES, ZOOM, blockers, files_in, git_fails, outcomes, program, refusal
from sandbox import write


@pytest.mark.parametrize(
    "setting",
    [("merge.autoStash", "true"), ("branch.main.mergeOptions", "--squash"), ("pull.twohead", "ours")],
)
def test_unrelated_work_is_kept_byte_for_byte_whatever_the_settings(repo, setting):
    repo.git("config", *setting)
    mission = repo.ready()
    write(repo.path, {"README.md": "Staged.", "added": "Staged."})
    repo.git("add", "--all")
    write(repo.path, {"README.md": "Unstaged.\r\n", "src/maps/mine": b"\0\xff", ".env": "KEY", TILES: None})
    files, status = files_in(repo.path), repo.git("status", "--short")

    (result,) = repo.ok("merge", mission)["results"]

    assert files_in(repo.path) == files | {ZOOM: b"LEVELS = 18\n"}
    assert (repo.git("status", "--short"), repo.git("stash", "list")) == (status, "")
    assert repo.base() == result["commit"]


@pytest.mark.parametrize(
    ("mine", "landing"),
    [
        (TILES, {TILES: "new"}),
        (TILES, {TILES: None}),
        (ZOOM, {ZOOM: "new"}),
        (".env", {".env": "new"}),
        ("build/out", {"build/out": "new"}),
        ("build/out", {"build/out/file": "new"}),
        ("build/out/file", {"build/out": "new"}),
        ("notes", {"notes/today": "new"}),
        ("notes/today", {"notes": "new"}),
    ],
)
def test_a_file_in_the_way_is_named_and_left_alone(repo, mine, landing):
    mission = repo.opened(".")
    write(mission.tree, landing)
    repo.git("add", "--force", "--all", cwd=mission.tree)
    mission.commit().complete()
    write(repo.path, {mine: "mine"})

    assert mine.partition("/")[0] in blockers(mission)["base-dirty"]
    refusal(repo, "base-dirty", mission)
    assert (repo.path / mine).read_text() == "mine"


def test_a_neighbour_in_an_ignored_folder_is_not_in_the_way(repo):
    mission = repo.opened(".")
    write(mission.tree, {"build/theirs": ""})
    repo.git("add", "--force", "--all", cwd=mission.tree)
    write(repo.path, {"build/mine": ""})
    repo.ok("merge", mission.commit().complete())


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_in_the_way_too(repo, flag):
    mission = repo.ready(files={TILES: "new"})
    repo.git("update-index", flag, TILES)
    assert not blockers(mission)

    write(repo.path, {TILES: "mine"})
    assert TILES in blockers(mission)["base-dirty"]


def test_the_operator_may_be_on_another_branch(repo):
    mission = repo.ready()
    repo.git("switch", "-c", "elsewhere")
    write(repo.path, {ZOOM: "mine"})

    repo.ok("merge", mission)
    assert (repo.landings(), (repo.path / ZOOM).read_text()) == (1, "mine")


def test_the_base_is_updated_wherever_it_is_checked_out(repo):
    mission = repo.ready()
    repo.git("worktree", "add", "--force", second := repo.out / "second", "main")

    repo.ok("merge", mission)
    assert all((it / ZOOM).exists() and not repo.git("status", "-s", cwd=it) for it in (repo.path, second))


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick", "bisect", "stash"])
def test_a_base_in_the_middle_of_something_is_busy(repo, operation):
    mission = repo.ready()
    repo.git("switch", "-c", "side")
    repo.commit({"README.md": "Side."})
    repo.git("switch", "main")
    write(repo.path, {"README.md": "Stashed."})
    repo.git("stash")
    repo.commit({"README.md": "Main."})
    if operation == "bisect":
        repo.commit({"news": ""})
        repo.git("bisect", "start", "HEAD", "HEAD~2")
    else:
        git_fails(repo.path, operation, "pop" if operation == "stash" else "side")

    refusal(repo, "base-busy", mission)


def test_a_branch_that_cannot_be_moved_leaves_the_checkout_as_it_was(repo):
    mission = repo.ready(".", {ZOOM: "new", TILES: "new", "docs/guide.md": None})
    write(repo.path, {"README.md": "Mine.", ".git/refs/heads/main.lock": ""})
    repo.git("add", "README.md")
    before = files_in(repo.path), repo.git("status", "--short")

    assert "main.lock" in refusal(repo, "base-busy", mission)
    assert (files_in(repo.path), repo.git("status", "--short")) == before
    write(repo.path, {".git/refs/heads/main.lock": None})
    repo.ok("merge", mission)


def test_a_write_that_fails_half_way_leaves_the_checkout_as_it_was(repo):
    smudge = program(repo, "smudge", 'test ! -e "$OUT/full" && cat')
    for key, value in {"smudge": smudge, "clean": "cat", "required": "true"}.items():
        repo.git("config", f"filter.big.{key}", value)
    repo.commit({".gitattributes": "*.big filter=big\n"})
    mission = repo.ready(
        ".", {"a": "new", "README.md": "new", "docs/guide.md": None, "m.big": "new", TILES: "new"}
    )
    write(repo.out, {"full": ""})
    before = files_in(repo.path)

    refusal(repo, "git-failed", mission)
    assert (files_in(repo.path), repo.git("status", "--short")) == (before, "")
    write(repo.out, {"full": None})
    repo.ok("merge", mission)


def test_a_disk_too_full_for_the_files_is_found_out_before_any_is_written(repo):
    mission = repo.ready()
    with mock.patch.object(shutil, "disk_usage", return_value=mock.Mock(free=1000)):
        assert "Free some space" in refusal(repo, "system-error", mission)
    assert not repo.git("status", "--short")
    repo.ok("merge", mission)


@pytest.mark.parametrize("how", ["merge --ff-only", "merge --no-ff", "merge --squash", "cherry-pick -n"])
def test_work_that_came_in_by_hand_is_recorded_and_not_merged_again(repo, how):
    repo.check("false")
    mission = repo.ready()
    repo.git(*how.split(), mission["branch"])
    base = repo.commit({"news": ""})

    assert outcomes(repo.ok("merge", mission)) == {"M1": "reconciled"}
    assert (repo.base(), mission["status"]) == (base, "merged")
    assert [event["outside_gate"] for event in repo.events("mission-reconciled")] == [True]
