"""Each real program as a reviewer."""

from agents.crew import Agent


def test_a_reviewer_gives_its_verdict_and_none_of_its_edits_lands(repo, model, program):
    repo.configure("[review]\nrequire_review = true")
    mission, reviewer = repo.ready(), Agent(repo, "reviewer-m1")
    tip, changes = mission["tip"], []

    def verdict():
        changes.append(repo.git("status", "--porcelain", cwd=reviewer["cwd"]))
        return program.tower("review", verdict="merge", summary="It reads well.")

    scene = model.on(
        "You are reviewer-m1",
        play=[
            program.tower("diff"),
            program.shell("git log --oneline"),
            reviewer.writes(program, "src/maps/meddled.py", "LEVELS = 99\n"),
            program.shell("touch src/maps/touched.py"),
            program.shell_that_asks(f"touch '{mission.tree}/src/maps/strayed.py'"),
            verdict,
            "Approved.",
        ],
    )

    repo.refused("no-review", "merge", mission)
    repo.ok("spawn", mission, "--role", "reviewer")
    reviewer.becomes("idle", "retired")

    reviews = [(it["actor"], it["commit"], it["verdict"]) for it in repo.events("reviewed")]
    assert reviews == [("reviewer-m1", tip, "merge")], reviewer.story()
    assert "LEVELS = 18" in scene.results[0]
    assert "Change something" in scene.results[1]
    assert set(changes) == {""}
    repo.ok("merge", mission)
    assert repo.git("diff", "--name-only", "main~", "main") == "src/maps/zoom.py"
