from gate_support import TILES, ZOOM, blockers
from sandbox import HOLD, write


def conflicting(repo, **more):
    mission = repo.opened()
    write(mission.tree, {TILES: "SIZE = 1\n"})
    repo.ok("commit", mission, "-m", "Shrink")
    write(repo.path, more)
    repo.git("add", "--force", ".")
    repo.commit({TILES: "SIZE = 2\n", "README.md": "Newer.\n"})
    return mission.complete()


def test_the_worker_is_sent_all_that_it_can_put_right(repo):
    repo.agent("bot", 'cat > "$OUT/prompt"; echo done > "$OUT/read"')
    repo.check(f"test ! -e {ZOOM} || {{ echo zoom is broken; exit 1; }}")
    mission = repo.opened()
    repo.ok("spawn", mission, "--agent", "bot", "--wait")
    mission.commit({ZOOM: "", "stray": ""}).complete()
    repo.tower("test", mission)
    repo.ok("review", mission, "--verdict", "fix-then-merge", "--item", f"p1:{ZOOM}:1:Too deep")
    write(repo.out, {"read": None})

    assert repo.ok("rework", mission)["mission"]["status"] == "active"
    repo.said("read")
    prompt = (repo.out / "prompt").read_text()
    assert all(part in prompt for part in ("stray", "zoom is broken", f"{ZOOM}:1: Too deep"))


def test_a_conflict_is_brought_into_the_worktree_and_must_be_resolved_there(repo):
    mission = conflicting(repo)
    repo.ok("rework", mission)
    assert "<<<<<<<" in (mission.tree / TILES).read_text()
    repo.refused("conflict-unresolved", "commit", mission, "-m", "Merge")

    write(mission.tree, {TILES: "SIZE = 3\n"})
    repo.ok("commit", mission, "-m", "Merge")
    repo.ok("merge", mission.complete())
    assert (repo.path / TILES).read_text() == "SIZE = 3\n"


def test_markers_committed_with_plain_git_do_not_complete(repo):
    repo.ok("rework", mission := conflicting(repo))
    repo.refused("conflict-unresolved", "complete", mission.commit(), "--report", "Done.")


def test_uncommitted_work_is_not_merged_over(repo):
    mission = conflicting(repo)
    write(mission.tree, {TILES: "Unsaved."})
    repo.ok("rework", mission)
    assert (mission.tree / TILES).read_text() == "Unsaved."


def test_an_ignored_file_is_not_merged_over(repo):
    mission = conflicting(repo, **{".env": "Tracked."})
    write(mission.tree, {".env": "Mine."})
    repo.refused("worktree-dirty", "rework", mission)
    assert (mission.tree / ".env").read_text() == "Mine."


def test_a_file_that_set_up_rewrote_does_not_keep_the_base_out(repo):
    repo.configure('[worktrees]\nsetup = "echo installed >> README.md"')
    repo.ok("rework", mission := conflicting(repo))
    assert "<<<<<<<" in (mission.tree / TILES).read_text()


def test_a_commit_stays_in_scope_but_may_bring_a_stray_back_to_the_bases_version(repo):
    mission = repo.ready()
    write(mission.tree, {"README.md": "Mine."})
    repo.refused("out-of-scope", "commit", mission, "-m", "Stray")
    assert not repo.git("diff", "--cached", cwd=mission.tree)

    assert "out-of-scope" in blockers(mission.commit())
    write(mission.tree, {"README.md": "An atlas.\n"})
    repo.ok("commit", mission, "-m", "Put it back")
    assert not blockers(mission)


def test_completion_needs_a_commit_settled_tasks_and_a_clean_worktree(repo):
    mission = repo.opened(flags=["--task", "Draw"])
    write(mission.tree, {ZOOM: ""})
    refused = repo.tower("complete", mission, "--report", "Done.")
    assert [it["code"] for it in refused["blockers"]] == ["tasks-open", "worktree-dirty", "nothing-to-merge"]


def test_a_mission_that_is_being_reworked_is_not_sent_back_twice(repo):
    repo.agent("bot", f'if grep -q "Message from"; then {HOLD}else echo x > README.md; git commit -qam x; fi')
    mission = repo.plan("docs")
    repo.ok("spawn", mission, "--agent", "bot", "--wait")

    repo.ok("rework", mission)

    repo.refused("worker-busy", "rework", mission)
    assert mission["rounds"] == 1


def test_markers_of_another_size_are_markers_too(repo):
    repo.commit({".gitattributes": "* conflict-marker-size=32\n"})
    repo.git("config", "merge.verbosity", "0")
    repo.ok("rework", mission := conflicting(repo))
    repo.refused("conflict-unresolved", "commit", mission, "-m", "Merge")
