import os
import sys

import pytest
from gate_support import ZOOM, blockers, refusal, warnings
from sandbox import write

ODD_NAMES = ["with space", 'a "quote"', "new\nline", "地图", "-dash", "star*", ":(top)magic", "back\\slash"]
ODD_NAMES += [os.fsdecode(b"caf\xe9")] * (sys.platform == "linux")  # other disks refuse the name


@pytest.fixture
def mission(repo):
    hiding = {"diff.renames": "copies", "diff.ignoreSubmodules": "all", "diff.relative": "true"}
    for setting in (hiding | {"core.fileMode": "false"}).items():
        repo.git("config", *setting)
    return repo.ready()


@pytest.mark.parametrize(("old", "new"), [("README.md", "src/maps/README.md"), (ZOOM, "zoom.py")])
def test_both_sides_of_a_rename_count(repo, mission, old, new):
    repo.git("mv", old, new, cwd=mission.tree)
    refusal(repo, "out-of-scope", mission.commit())
    assert not all(it["in_scope"] for it in repo.ok("diff", mission)["files"])


def test_a_change_of_mode_counts(repo, mission):
    repo.git("update-index", "--chmod=+x", "README.md", cwd=mission.tree)
    assert "README.md" in refusal(repo, "out-of-scope", mission.commit())


@pytest.mark.parametrize(
    ("scope", "allowed"),
    [
        (["src"], False),
        (["src", "lib/geo/**"], True),
        (["src", "lib/geo/"], True),
        ([".", "!lib/geo/**"], False),
    ],
)
def test_a_submodule_pointer_is_judged_as_its_folder(repo, mission, scope, allowed):
    (mission.tree / "lib/geo").mkdir(parents=True)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.base()},lib/geo", cwd=mission.tree)
    repo.git("commit", "--allow-empty", "-m", "Point", cwd=mission.tree)
    repo.ok("mission", mission, *(f"--scope={glob}" for glob in scope))

    assert ("out-of-scope" not in blockers(mission)) == allowed


def test_a_change_hidden_in_a_merge_commit_counts(repo, mission):
    repo.commit({"news": ""})
    repo.git("merge", "--no-commit", "main", cwd=mission.tree)
    assert "README.md" in refusal(repo, "out-of-scope", mission.commit({"README.md": "Mine."}))


def test_a_new_file_that_follows_a_renamed_folder_out_of_the_scope_counts(repo, mission):
    repo.git("config", "merge.directoryRenames", "true")
    repo.git("mv", "src/maps", "src/charts")
    repo.commit()
    assert "src/charts/zoom.py" in refusal(repo, "out-of-scope", mission)


def test_a_replaced_commit_is_judged_as_it_really_is(repo, mission):
    innocent = mission["tip"]
    repo.git("replace", mission.commit({"stray": ""})["tip"], innocent)
    refusal(repo, "out-of-scope", mission)


def test_a_tag_named_like_the_branch_or_the_base_is_not_taken_for_it(repo, mission):
    for name in (mission["branch"], "main"):
        repo.git("tag", name, repo.base())
    repo.ok("merge", mission)
    assert (repo.path / ZOOM).exists()


def test_a_stray_change_that_was_undone_is_only_a_warning(repo, mission):
    mission.commit({"secret": "x"}).commit({"secret": None})
    assert "secret" in warnings(mission)["history-out-of-scope"]
    repo.ok("merge", mission)


def test_odd_names_are_judged_shown_and_landed(repo):
    mission = repo.opened()
    write(mission.tree, {f"src/maps/{name}": "in" for name in ODD_NAMES})
    repo.ok("commit", mission, "-m", "Odd names")
    mission.complete().commit(dict.fromkeys(ODD_NAMES, "out"))

    detail = blockers(mission)["out-of-scope"]
    assert "new␊line" in detail and "地图" in detail and "src/maps" not in detail
    files = repo.ok("diff", mission)["files"]
    assert sorted(it["in_scope"] for it in files) == [False] * len(ODD_NAMES) + [True] * len(ODD_NAMES)

    mission.commit(dict.fromkeys(ODD_NAMES))
    write(repo.path, {f"src/maps/{ODD_NAMES[-1]}": "mine"})
    refusal(repo, "base-dirty", mission)
    write(repo.path, {f"src/maps/{ODD_NAMES[-1]}": None})
    repo.ok("merge", mission)
    assert all((repo.path / "src/maps" / name).read_text() == "in" for name in ODD_NAMES)


def test_shared_files_are_open_to_every_build(repo, mission):
    repo.configure('[scope]\nshared = ["uv.lock"]')
    repo.ok("merge", mission.commit({"uv.lock": ""}))


def test_where_case_is_ignored_two_spellings_are_one_place(repo):
    repo.git("config", "core.ignoreCase", "true")
    repo.check("false", more='paths = ["src/API/**"]')
    first = repo.opened("src/api/**", "!src/api/keys/**").commit({"src/Api/x": ""}).complete()

    assert repo.plan("src/Api/**")["deps"] == [first.id]
    refusal(repo, "tests-failed", first)
    assert "out-of-scope" in blockers(first.commit({"src/Api/KEYS/x": ""}))
