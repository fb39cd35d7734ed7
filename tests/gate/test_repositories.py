import os
import shutil
from pathlib import Path

import pytest
from gate_support import ZOOM, blockers, refusal, require_git
from sandbox import FILES, Repo, write

LFS = shutil.which("git-lfs")


def goes_all_the_way(repo, check="true", files=None, base="main"):
    """A mission is committed, rebased, tested, landed, reverted and torn down."""
    repo.init().check(f"test -e docs/guide.md && {check}")
    mission = repo.opened(".")
    write(mission.tree, files or {ZOOM: "new", "docs/guide.md": "new"})
    repo.ok("commit", mission, "-m", "Work")
    repo.commit({"news": ""})
    repo.ok("rebase", mission.complete().approve())
    assert repo.ok("diff", mission)["files"]

    (result,) = repo.ok("merge", mission)["results"]
    assert repo.git("rev-parse", base) == result["commit"] and not repo.git("status", "--short")
    repo.ok("revert", mission)
    assert repo.ok("teardown")["removed"] == ["M1"]


def upstream_of(repo, files=FILES):
    upstream = Repo(repo.out, "upstream").create(files=files)
    upstream.commit({"README.md": "Second."})
    upstream.git("config", "uploadpack.allowFilter", "true")
    return upstream


def clone(repo, *flags):
    repo.git("clone", *flags, upstream_of(repo).path.as_uri(), repo.path, cwd=repo.out)
    return repo


def test_a_sha256_repository_works(blank):
    goes_all_the_way(blank.create("--object-format=sha256"))


def test_a_reftable_repository_works(blank):
    require_git(blank, 2, 45, feature="reftable")
    goes_all_the_way(blank.create("--ref-format=reftable"))


def test_a_base_with_another_name_works(blank):
    goes_all_the_way(blank.create("--initial-branch=release/é"), base="release/é")


def test_a_git_directory_that_is_kept_elsewhere_works(blank):
    goes_all_the_way(blank.create(f"--separate-git-dir={blank.out}/store"))


def test_a_git_that_enters_bare_repositories_only_when_told_to_works(blank):
    blank.create().git("config", "--global", "safe.bareRepository", "explicit")
    goes_all_the_way(blank)


def test_a_shallow_clone_works(blank):
    goes_all_the_way(clone(blank, "--depth=1"))


def test_a_partial_clone_works(blank):
    goes_all_the_way(clone(blank, "--filter=blob:none", "--sparse"))


@pytest.mark.parametrize("flags", [["--sparse-index", "src"], ["--no-cone", "/*", "!/docs"]])
def test_a_sparse_checkout_stays_sparse_while_missions_and_checks_see_everything(blank, flags):
    blank.create().git("sparse-checkout", "set", *flags)
    goes_all_the_way(blank)
    assert (blank.path / ZOOM).exists() and not (blank.path / "docs").exists()


@pytest.mark.skipif(not LFS, reason="git-lfs is not installed")
def test_checks_and_the_operator_get_the_content_of_lfs_files(blank):
    os.environ["PATH"] += f":{Path(LFS).parent}"
    repo = blank.create()
    repo.git("lfs", "install")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"old.bin": "old pixels"})

    goes_all_the_way(repo, "grep -q pixels old.bin && grep -q pixels new.bin", {"new.bin": "new pixels"})
    assert (repo.path / "new.bin").read_text() == "new pixels"
    assert repo.git("show", "main:new.bin").startswith("version ")


@pytest.fixture
def library(blank):
    """The upstream of a submodule in `lib`."""
    upstream = upstream_of(blank, {"version": "1"})
    blank.create().git("config", "--global", "protocol.file.allow", "always")
    blank.git("submodule", "add", upstream.path, "lib")
    blank.commit()
    return upstream


def test_a_repository_with_a_submodule_works(blank, library):
    goes_all_the_way(blank, "test -e lib/version")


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


def test_a_bare_repository_with_worktrees_works(blank):
    blank.git("clone", "--bare", upstream_of(blank).path, bare := blank.out / "atlas.git", cwd=blank.out)
    blank.git("worktree", "add", blank.path, "main", cwd=bare)
    goes_all_the_way(blank)


def test_every_folder_of_every_worktree_leads_to_the_same_state(repo):
    mission = repo.ready()
    repo.git("worktree", "add", "-b", "side", linked := repo.out / "linked")
    for folder in (repo.path / "src/maps", linked / "docs", mission.tree / "src", repo.path / ".git"):
        assert repo.ok("preflight", mission, cwd=folder)["tip"] == mission["tip"]

    repo.ok("merge", mission, cwd=mission.tree / "src")
    assert repo.ok("teardown", cwd=mission.tree / "src")["removed"] == ["M1"]


def test_the_variables_that_git_gives_a_hook_do_not_misdirect_tower(repo):
    other, mission = upstream_of(repo), repo.ready()
    env = {"GIT_DIR": f"{other.path}/.git", "GIT_WORK_TREE": str(other.path), "GIT_INDEX_FILE": "index"}
    repo.ok("merge", mission, env=env)
    assert (repo.path / ZOOM).exists() and not other.git("status", "--short")


@pytest.mark.parametrize(
    ("shape", "advice"),
    [("no repository", "--create"), ("no commit", "first commit"), ("detached", "--base")],
)
def test_where_tower_cannot_start_it_says_what_to_do_and_creates_nothing(blank, shape, advice):
    if shape == "detached":
        blank.create().git("switch", "--detach")
    else:
        blank.path.mkdir()
        if shape == "no commit":
            blank.git("init")
    before = set(blank.out.rglob("*"))

    assert advice in blank.refused("repo-invalid", "init")["error"]["hint"]
    assert set(blank.out.rglob("*")) == before
