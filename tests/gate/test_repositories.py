import os
import shutil
from pathlib import Path

import pytest
from gate_support import ZOOM, require_git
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


def test_a_repository_with_a_submodule_works(blank):
    blank.create().git("config", "--global", "protocol.file.allow", "always")
    blank.git("submodule", "add", upstream_of(blank).path, "lib")
    blank.commit()
    goes_all_the_way(blank, "test -e lib/README.md")


def test_a_repository_that_is_trusted_by_name_works(blank):
    if os.geteuid():
        pytest.skip("Only root can give a repository to somebody else.")
    blank.create().git("config", "--global", "safe.directory", blank.path)
    for path in (blank.path, *blank.path.rglob("*")):
        os.chown(path, 12345, -1)
    goes_all_the_way(blank)


def test_a_git_that_is_told_not_to_look_at_files_works(blank):
    blank.create().git("config", "core.ignoreStat", "true")
    goes_all_the_way(blank, "grep -q new docs/guide.md")


def test_a_base_that_is_another_name_for_a_branch_is_refused(repo):
    repo.git("symbolic-ref", "refs/heads/master", "refs/heads/main")
    assert "`main`" in repo.refused("repo-invalid", "base", "master")["error"]["hint"]


def test_a_folder_can_become_a_link(repo):
    mission = repo.opened("src/**")
    (mission.tree / "src/maps").rename(mission.tree / "src/charts")
    (mission.tree / "src/maps").symlink_to("charts")
    assert repo.ok("diff", mission)["uncommitted"]

    repo.ok("commit", mission, "-m", "Move")
    repo.ok("merge", mission.complete())
    assert (repo.path / "src/maps").is_symlink() and (repo.path / "src/charts/tiles.py").exists()


def test_a_branch_is_restored_with_its_commits_in_a_reftable_repository(blank):
    require_git(blank, 2, 45, feature="reftable")
    repo = blank.create("--ref-format=reftable").init()
    mission = repo.opened().commit({ZOOM: ""})
    tip = mission["tip"]
    repo.git("update-ref", "-d", f"refs/heads/{mission['branch']}")
    assert repo.ok("spawn", mission, "--manual")["mission"]["tip"] == tip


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


def test_a_history_that_both_sides_took_in_from_elsewhere_merges(repo):
    repo.git("fetch", Repo(repo.out, "kit").create(files={"vendor/kit": ""}).path, "main:vendor")
    mission = repo.ready(".")
    for side in (mission.tree, repo.path):
        repo.git("merge", "--allow-unrelated-histories", "vendor", cwd=side)
    assert [it["path"] for it in repo.ok("diff", mission)["files"]] == [ZOOM]
    repo.ok("merge", mission)
