import pytest


def ids(repo, *filters):
    return [it["id"] for it in repo.ok("finding", "list", *filters)["findings"]]


@pytest.mark.parametrize(("settled", "other"), [("fixed", "wontfix"), ("wontfix", "triaged")])
def test_a_settled_finding_only_goes_back_to_open(repo, settled, other):
    repo.ok("finding", "add", "--title", "Blurry")
    repo.ok("finding", "set", "f1", settled)

    repo.refused("invalid-transition", "finding", "set", "F1", other)
    repo.refused("invalid-transition", "finding", "plan", "F1", "--scope", "docs")
    repo.ok("finding", "set", "F1", "open")
    repo.ok("finding", "set", "F1", other)


def test_findings_are_listed_by_every_filter_given_and_shown_in_full(repo):
    mission = repo.plan("docs")
    repo.ok("finding", "add", "--title", "Blurry", "--mission", mission, "--body", "At zoom 18.")
    repo.ok("finding", "add", "--title", "Leaky", "--type", "vuln", "--severity", "HIGH")

    assert ids(repo) == ["F1", "F2"]
    assert ids(repo, "--mission", "m1") == ["F1"]
    assert ids(repo, "--type", "vuln", "--severity", "high") == ["F2"]
    assert ids(repo, "--type", "vuln", "--status", "fixed") == []
    assert "At zoom 18." in repo.run("finding", "show", "f1").stdout
    repo.refused("invalid-argument", "finding", "show", "F3")


def test_a_finding_is_planned_once_and_fixed_when_its_mission_lands(repo):
    repo.ok("finding", "add", "--title", "Blurry", "--body", "At zoom 18.")

    mission = repo.ok("finding", "plan", "F1", "--scope", "docs")["missions"][0]
    assert mission["title"] == "Blurry" and "At zoom 18." in mission["context"]
    repo.refused("invalid-transition", "finding", "plan", "F1", "--scope", "docs")

    repo.commit({"docs/fix.md": "Sharp.\n"}, cwd=repo.ok("spawn", "M1", "--manual")["mission"]["worktree"])
    repo.ok("complete", "M1", "--report", "Done.")
    assert ids(repo, "--status", "triaged") == ["F1"]
    repo.ok("merge", "M1")
    assert ids(repo, "--status", "fixed") == ["F1"]
