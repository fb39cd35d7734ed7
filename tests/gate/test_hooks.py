import pytest
from gate_support import TILES, ZOOM, program, refusal, require_git
from sandbox import write

OBJECTS = "echo Not on a Friday >&2; exit 1"


@pytest.mark.parametrize("hook", ["pre-merge-commit", "prepare-commit-msg", "commit-msg"])
def test_a_hook_that_objects_is_quoted_and_the_next_merge_works(repo, hook):
    mission = repo.ready()
    repo.hook(hook, OBJECTS)
    assert "Not on a Friday" in refusal(repo, "merge-hook-failed", mission)

    repo.hook(hook, f"test -e {ZOOM}")
    repo.ok("merge", mission)


def test_the_hooks_of_a_merge_run_once_each_and_may_edit_its_message(repo):
    mission = repo.ready()
    repo.hook("pre-commit", OBJECTS)
    repo.hook("commit-msg", 'echo Change-Id: 7 >> "$1"')
    repo.hook("post-merge", 'pwd >> "$OUT/after"; exit 1')

    repo.ok("merge", mission)
    assert repo.git("log", "-1", "--format=%B").count("Change-Id: 7") == 1
    assert repo.said("after") == f"{repo.path}\n"


@pytest.mark.parametrize(
    "delegation",
    [
        '. git-sh-setup\ntest -x "$GIT_DIR/hooks/pre-commit" && exec "$GIT_DIR/hooks/pre-commit"\n:',
        "git hook run --ignore-missing pre-commit",
    ],
)
def test_a_hook_finds_the_hooks_beside_it(repo, delegation):
    mission = repo.ready()
    repo.hook("pre-commit", OBJECTS)
    repo.hook("pre-merge-commit", delegation)
    assert "Not on a Friday" in refusal(repo, "merge-hook-failed", mission)


def test_tracked_hooks_judge_as_the_operator_has_them_not_as_the_branch_does(repo):
    for hook in ("pre-merge-commit", "pre-commit"):
        repo.hook(hook, OBJECTS, "it's hooks")
    repo.commit()
    mission = repo.ready(
        ".", {f"it's hooks/{hook}": "#!/bin/sh\n" for hook in ("pre-merge-commit", "pre-commit")}
    )
    repo.git("config", "core.hooksPath", "it's hooks")

    refusal(repo, "merge-hook-failed", mission)
    write(mission.tree, {ZOOM: ""})
    repo.refused("merge-hook-failed", "commit", mission, "-m", "Zoom")


def test_hooks_that_the_config_names_run_as_those_in_the_folder_do(repo):
    require_git(repo, 2, 56, feature="A hook in the config")
    repo.check("true")
    mission = repo.ready()
    for event in ("post-checkout", "post-merge", "pre-merge-commit"):
        repo.git("config", f"hook.on-{event}.event", event)
        script = program(repo, event, f'echo {event} >> "$OUT/ran"; test -e "$OUT/go"')
        repo.git("config", f"hook.on-{event}.command", script)

    refusal(repo, "merge-hook-failed", mission)
    repo.go()
    repo.ok("merge", mission)
    assert repo.said("ran").split() == ["pre-merge-commit", "pre-merge-commit", "post-merge"]


def test_a_hook_that_hangs_is_ended_and_named(repo):
    mission = repo.ready()
    repo.hook("pre-merge-commit", "sleep 600")
    assert "time limit" in refusal(repo, "merge-hook-failed", mission, "--timeout", "0.5")


def test_a_hook_that_refuses_to_let_the_base_move_leaves_the_checkout_clean(repo):
    mission = repo.ready()
    repo.hook("reference-transaction", f"grep -q heads/main || exit 0; {OBJECTS}")
    assert "Not on a Friday" in refusal(repo, "merge-hook-failed", mission)
    assert not repo.git("status", "--short")


def test_hooks_get_the_tools_that_set_up_installs(repo):
    mission = repo.ready()
    repo.hook("pre-merge-commit", "test -e build/linter")
    repo.configure('[worktrees]\nsetup = "test -e $OUT/go && mkdir build && touch build/linter"')

    refusal(repo, "setup-failed", mission)
    repo.go()
    repo.ok("merge", mission)


def test_the_repositorys_merge_drivers_are_used_and_their_result_is_what_is_tested(repo):
    repo.git("config", "merge.both.driver", "cat %B >> %A")
    repo.commit({".gitattributes": "tiles.py merge=both\n"})
    repo.check(f'cat {TILES} > "$OUT/tested"')
    mission = repo.ready(files={TILES: "theirs\n"})
    repo.commit({TILES: "ours\n"})

    repo.ok("merge", mission)
    assert repo.said("tested") == (repo.path / TILES).read_text() == "ours\ntheirs\n"


def test_a_branch_cannot_choose_the_driver_that_merges_it(repo):
    mission = repo.ready(".", {".gitattributes": "* merge=union\n", TILES: "theirs\n"})
    repo.commit({TILES: "ours\n"})
    refusal(repo, "merge-conflict", mission)
