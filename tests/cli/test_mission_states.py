from sandbox import codes, write


def test_a_mission_is_blocked_exactly_while_it_has_blockers(repo):
    mission = repo.ready()

    assert repo.ok("mission", "m1", "--blocker", "No key")["mission"]["status"] == "blocked"
    repo.refused("blockers-present", "merge", mission)
    assert repo.ok("mission", mission, "--clear-blockers")["mission"]["status"] == "completed"


def test_a_pause_holds_the_start_and_the_merge_and_lifting_it_restores_the_state(repo):
    done, planned = repo.ready(), repo.plan("docs")
    for mission in (done, planned):
        assert repo.ok("mission", mission, "--pause")["mission"]["status"] == "paused"

    assert not repo.tower("merge", done)["ok"]
    repo.refused("invalid-transition", "spawn", planned, "--manual")

    resumed = [repo.ok("mission", it, "--resume")["mission"]["status"] for it in (done, planned)]
    assert resumed == ["completed", "planned"]
    repo.refused("invalid-transition", "mission", done, "--resume")


def test_only_a_completed_mission_reopens(repo):
    mission = repo.ready()

    assert repo.ok("mission", mission, "--reopen")["mission"]["status"] == "active"
    repo.refused("invalid-transition", "mission", mission, "--reopen")


def test_merged_and_abandoned_missions_stay_so(repo):
    merged, abandoned = repo.ready(), repo.plan("docs")
    repo.ok("merge", merged)
    repo.refused("invalid-argument", "mission", abandoned, "--abandon")
    repo.ok("mission", abandoned, "--abandon", "--reason", "No need")

    for mission in (merged, abandoned):
        repo.refused("mission-closed", "mission", mission, "--reopen")
        repo.refused("mission-closed", "spawn", mission, "--manual")
        repo.refused("mission-closed", "send", mission, "Hello")
    assert repo.plan("docs").id == "M3"


def test_an_edit_is_taken_whole_or_not_at_all(repo):
    mission = repo.plan("docs", flags=["--task", "One", "--task", "Two"])

    repo.refused("invalid-argument", "mission", mission, "--task-done", 1, "--task-done", 0)
    repo.refused("invalid-argument", "mission", mission, "--task-done", 1, "--task-drop", 2)
    assert [task["status"] for task in mission["tasks"]] == ["open", "open"]

    repo.ok("mission", mission, "--task-done", 1, "--task-drop", 2, "--reason", "Moot", "--task-add", "Three")
    assert [task["status"] for task in mission["tasks"]] == ["done", "dropped", "open"]


def test_completion_needs_settled_tasks_no_blocker_a_clean_tree_and_a_commit(repo):
    mission = repo.opened("docs", flags=["--task", "Write"])
    repo.ok("mission", mission, "--blocker", "No pen")
    write(mission.tree, {"docs/new.md": "New.\n"})

    refusal = repo.tower("complete", mission, "--report", "Done.")
    assert codes(refusal) == {"tasks-open", "blockers-present", "worktree-dirty", "nothing-to-merge"}

    repo.ok("mission", mission, "--clear-blockers", "--task-done", 1)
    repo.ok("commit", mission, "-m", "Write")
    repo.refused("invalid-argument", "complete", mission, "--report", " ")
    shown = repo.run("complete", mission, "--report", "Done.", "--check", "lint=0").stdout
    assert "Claimed" in shown and "lint exited with 0" in shown


def test_a_survey_has_no_branch_and_cannot_complete_with_changes_or_commits(repo):
    survey = repo.opened(flags=["--survey"])
    assert survey["branch"] is None

    write(survey.tree, {"notes.md": "Seen.\n"})
    repo.refused("read-only-survey", "complete", survey, "--report", "Seen.")
    survey.commit()
    repo.refused("read-only-survey", "complete", survey, "--report", "Seen.")

    repo.git("reset", "--hard", "HEAD~", cwd=survey.tree)
    assert survey.complete()["status"] == "completed"
    repo.refused("read-only-survey", "merge", survey)


def test_a_completed_survey_releases_and_briefs_its_dependents(repo):
    repo.agent("bot", 'cat > "$OUT/prompt"')
    survey = repo.opened(flags=["--survey"])
    build = repo.plan("docs", flags=["--dep", survey])
    assert "Complete M1" in repo.refused("deps-unmerged", "spawn", build, "--manual")["error"]["hint"]

    repo.ok("complete", survey, "--report", "The tiles are square.")
    repo.ok("spawn", build, "--agent", "bot", "--wait")

    assert "> The tiles are square." in repo.said("prompt")
