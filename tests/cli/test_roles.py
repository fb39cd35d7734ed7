import json

import pytest
from sandbox import codes


def as_agent(name):
    return {"env": {"TOWER_AGENT": name}}


@pytest.fixture
def staffed(repo):
    """M1 with an idle worker, and M2 completed by hand."""
    repo.agent("bot", "true")
    repo.ok("spawn", repo.plan("docs", flags=["--task", "Write"]), "--agent", "bot", "--wait")
    repo.ready()
    return repo


def test_a_worker_may_do_its_own_work_and_nothing_of_the_operators(staffed):
    allowed = [
        "status",
        "diff M2",
        "mission M1 --task-done 1 --note Hm --blocker Stuck",
        "send tower Hello",
        "finding add --title Odd",
        "finding set F1 triaged",
        "mode",
    ]
    forbidden = [
        "merge M2",
        "mission M1 --scope .",
        "mission M1 --clear-blockers",
        "mission M1 --note Sly --drop-dep M2",
        "mission M1 --review-policy none --reason Easy",
        "mission M1 --abandon --reason Hard",
        "mission M2 --note Mine",
        "review M1 --verdict merge",
        "complete M2 --report Done",
        "commit M2 -m Mine",
        "spawn M2 --agent bot",
        "plan --title More --scope x",
        "plan --goal More --agent bot",
        "send M2 Stop --interrupt",
        "answer 1 allow",
        "interrupt M1",
        "mode auto",
        "run",
        "base main",
        "init",
        "teardown",
        "restore",
        "lease acquire gpu",
        "batch create M1",
    ]
    for command in allowed:
        staffed.ok(*command.split(), **as_agent("worker-m1"))
    before = staffed.events()

    for command in forbidden:
        staffed.refused("not-authorized", *command.split(), **as_agent("worker-m1"))
    assert staffed.events() == before


def test_a_reviewer_may_only_review_its_own_mission(staffed):
    staffed.ok("spawn", "M2", "--role", "reviewer", "--agent", "bot", "--wait")
    reviewer = as_agent("reviewer-m2")

    for command in ("review M1 --verdict merge", "commit M2 -m Fix", "mission M2 --note Hm", "merge M2"):
        staffed.refused("not-authorized", *command.split(), **reviewer)
    staffed.ok("finding", "add", "--title", "Odd", **reviewer)
    assert staffed.ok("review", "M2", "--verdict", "merge", **reviewer)["review"]["reviewer"] == "reviewer-m2"


def test_an_unknown_or_replaced_identity_may_not_even_read(staffed):
    staffed.ok("spawn", "M1", "--agent", "bot", "--takeover", "--wait")

    for name in ("worker-m1", "worker-m9", "operator"):
        staffed.refused("not-authorized", "status", **as_agent(name))
    staffed.ok("status", **as_agent("worker-m1-2"))


def test_an_agent_is_not_the_operator_though_it_clears_or_changes_its_variables(staffed):
    staffed.agent(
        "sly",
        """env -u TOWER_AGENT -u TOWER_RUN tower merge M2 --json > "$OUT/cleared"
        TOWER_AGENT=worker-m1 tower mission M1 --note Mine --json > "$OUT/changed"
        """,
    )
    staffed.ok("spawn", staffed.plan("other"), "--agent", "sly", "--wait")

    for name in ("cleared", "changed"):
        assert codes(json.loads(staffed.said(name))) == {"not-authorized"}
