from sandbox import DELIVER


def test_a_worker_takes_a_mission_from_plan_to_landing(repo):
    repo.agent("bot", DELIVER)
    repo.check("test -f M1/work")
    mission = repo.plan("M1/**", title="Draw the coast")

    repo.ok("spawn", mission, "--agent", "bot", "--wait")
    assert (mission["status"], repo.runs()) == ("completed", 1)
    assert "Draw the coast" in repo.said("M1.prompt")

    repo.ok("merge", mission)
    assert (repo.path / "M1/work").read_text() == "turn\n"
    assert repo.git("log", "-1", "--format=%s") == "Merge M1 into main: Draw the coast"
    assert repo.runs() == 1

    tree = mission.tree
    assert repo.ok("teardown")["removed"] == ["M1"]
    assert not tree.exists()
