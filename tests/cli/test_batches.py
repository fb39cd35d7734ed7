from pathlib import Path


def test_a_batch_closes_on_receipts_and_never_on_claims(repo):
    repo.check("true")
    mission = repo.opened().commit({"src/maps/zoom.py": "LEVELS = 18\n"})
    repo.ok("batch", "create", mission, "--require", "unit")
    repo.refused("batch-invalid", "batch", "close", "B1")

    repo.ok("complete", mission, "--report", "Done.", "--check", "unit=0")
    repo.refused("tests-missing", "batch", "close", "B1")

    repo.ok("test", mission)
    assert repo.ok("batch", "close", "b1")["batch"]["status"] == "closed"
    repo.refused("batch-invalid", "batch", "abandon", "B1")


def test_a_receipt_for_an_older_tip_does_not_count(repo):
    repo.check("true")
    mission = repo.ready()
    repo.ok("test", mission)
    repo.ok("batch", "create", mission, "--require", "unit")

    mission.commit({"src/maps/late.py": ""})

    assert [it["code"] for it in repo.ok("batch", "status", "B1")["blockers"]] == ["tests-missing"]


def test_the_report_gives_what_landed_with_its_review_and_receipt_and_no_local_path(repo):
    repo.check("true")
    landed = repo.ready(title="Zoom | [in](x)").approve()
    queued = repo.ready("docs", {"docs/new.md": "New.\n"})
    survey, dropped = repo.opened(flags=["--survey"]).complete(), repo.plan("other")
    repo.ok("mission", dropped, "--abandon", "--reason", "No need")
    repo.ok("batch", "create", landed, queued, survey, dropped, "--require", "unit")
    repo.ok("merge", landed, queued)
    repo.ok("teardown")
    repo.commit({"README.md": "Later.\n"})

    report = Path(repo.ok("batch", "close", "B1")["batch"]["report"]).read_text()

    assert r"## M1: Zoom \| \[in\](x)" in report
    assert landed["merged_commit"] in report and "merge (clean)" in report
    assert report.count("- Receipt") == 2
    assert str(repo.out) not in report


def test_a_mission_that_landed_without_the_check_never_satisfies_it(repo):
    repo.ok("merge", repo.ready())
    repo.check("true")
    repo.ok("batch", "create", "M1", "--require", "unit")

    repo.refused("tests-missing", "batch", "close", "B1")
    assert repo.ok("batch", "abandon", "B1")["batch"]["status"] == "abandoned"


def test_a_misspelt_check_is_named_as_the_cause(repo):
    repo.check("true")
    repo.ok("batch", "create", repo.ready(), "--require", "unti")

    assert "No check is called unti" in repo.tower("batch", "close", "B1")["blockers"][0]["hint"]


def test_a_batch_of_an_unknown_mission_is_not_made(repo):
    repo.refused("mission-not-found", "batch", "create", repo.plan("docs"), "M9")

    assert repo.ok("batch", "status")["batches"] == []
