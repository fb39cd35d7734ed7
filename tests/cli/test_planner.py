import pytest
from fleet import LISTEN, employ, inbox, settle

PLANNER = """
echo '[{"title": "Legend"}]' | tower plan - 2> "$OUT/refusal"
echo '[{"key": "a", "title": "Legend", "scope": "docs"}, {"title": "Scale", "scope": "src", "deps": "a"}]' |
    tower plan -
"""


@pytest.fixture
def proposed(repo):
    employ(repo, LISTEN + PLANNER)
    repo.ok("plan", "--goal", "Make it legible")
    settle(repo)
    return repo


def titles(repo):
    return [it["title"] for it in repo.ok("status")["missions"]]


def test_a_planner_hears_of_its_problems_and_nothing_is_planned_until_the_operator_approves(proposed):
    repo, planner = proposed, {"TOWER_AGENT": "planner"}
    assert "Make it legible" in repo.said("turn") and "needs a scope" in repo.said("refusal")
    assert inbox(repo) == [("notice", "Proposes 2 missions.")]

    repo.refused("not-authorized", "plan", "--approve", env=planner)
    repo.ok("plan", "--title", "Only a thought", "--scope", "x", "--dry-run", env=planner)
    repo.ok("plan", "--approve", "--dry-run")
    assert titles(repo) == []

    assert [it["deps"] for it in repo.ok("plan", "--approve")["missions"]] == [[], ["M1"]]
    repo.refused("invalid-transition", "plan", "--approve")


def test_the_operator_edits_a_proposal_before_approving_it(proposed):
    printed = proposed.run("plan", "--proposal").stdout

    proposed.refused("plan-invalid", "plan", "-", "--approve", stdin=printed.replace("Scale", ""))
    proposed.ok("plan", "-", "--approve", stdin=printed.replace("Scale", "Scale bar"))

    assert titles(proposed) == ["Legend", "Scale bar"]
    proposed.refused("invalid-transition", "plan", "--proposal")


def test_a_discarded_proposal_leaves_nothing_after_a_teardown(proposed):
    proposed.ok("plan", "--discard")
    proposed.ok("teardown")

    assert (titles(proposed), inbox(proposed), proposed.ok("roster")["agents"]) == ([], [], [])
    assert len(proposed.git("worktree", "list").splitlines()) == 1


def test_a_planner_that_proposes_nothing_has_asked_a_question(repo):
    employ(repo, "echo Legible to whom?")

    repo.ok("plan", "--goal", "Make it legible")
    settle(repo)

    assert inbox(repo) == [("question", "Legible to whom?")]
