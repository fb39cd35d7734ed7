import json

import pytest
from sandbox import write

from towercore.model import limits

PLAN = """\
[[missions]]
key = "tiles"
title = "Sharper tilés"
scope = ["src/maps/**"]
tasks = ["Double the size"]
context = '''Two
lines'''

[[missions]]
title = "Document them"
scope = ["docs"]
deps = ["tiles"]
"""


def plan(repo, content, *flags, name="plan.toml"):
    write(repo.out, {name: content})
    return repo.tower("plan", repo.out / name, *flags)


def problems(answer):
    assert answer["error"]["code"] == "plan-invalid"
    return answer["error"]["message"].split("\n")


def test_keys_become_ids_and_each_glob_is_counted(repo):
    answer = plan(repo, PLAN)

    assert [(it["id"], it["deps"], it["branch"]) for it in answer["missions"]] == [
        ("M1", [], "tower/m1-sharper-tiles"),
        ("M2", ["M1"], "tower/m2-document-them"),
    ]
    assert [it["files"] for it in answer["matches"]] == [1, 1]
    assert "Sharper tilés" in (repo.state / "MISSIONS.md").read_text()


def test_a_dry_run_plans_nothing_and_says_so(repo):
    assert "nothing is planned" in repo.run("plan", "-", "--dry-run", stdin=PLAN).stdout
    assert repo.ok("status")["missions"] == []
    assert repo.plan("docs").id == "M1"


def test_a_plan_reads_the_same_however_it_was_saved(repo):
    first = {"key": "tiles", "title": "Sharper tilés", "scope": "./src\\maps/", "tasks": "Double the size"}
    second = {
        "title": "Document them",
        "scope": ["docs"],
        "deps": "tiles",
        "reviewPolicy": None,
        "tasks": None,
    }
    entries = [first | {"context": "Two\nlines"}, second]
    variants = [
        f"\ufeff{PLAN}",
        PLAN.replace("\n", "\r\n"),
        PLAN.replace("\n", "\r"),
        PLAN.replace('["docs"]', '"docs"'),
        json.dumps(entries),
        "\ufeff" + json.dumps({"missions": entries}, indent=1).replace("\n", "\r\n"),
    ]
    clean = plan(repo, PLAN, "--dry-run")

    for variant in variants:
        assert plan(repo, variant, "--dry-run", name="plan.txt") == clean
        assert repo.ok("plan", "-", "--dry-run", stdin=variant.encode()) == clean


def test_a_file_that_cannot_be_read_is_refused_with_the_cause(repo):
    causes = {
        PLAN.replace('"docs"', "docs"): "line 11",
        PLAN.replace("key =", "key\N{NO-BREAK SPACE}="): r"key\xa0=",
        PLAN + 'agent = "codex': "line 13",
        f"```toml\n{PLAN}```": "```toml",
        '[{"title": "A",\n"scope": "a",}]': "line 2",
        '[{"title": "A", "title": "B"}]': "`title` is given twice",
        '[missions]\ntitle = "A"': "[[missions]]",
        PLAN.encode("latin-1"): "not UTF-8 text (at line 3)",
        PLAN.encode("utf-16"): "not UTF-8",
        "[]": "missions: is empty",
        " " * (limits.DOCUMENT_BYTES + 1): "limit of 4 MiB",
        json.dumps([{"title": "A", "scope": "a"}] * (limits.PLAN_MISSIONS + 1)): "limit of 500",
    }
    for content, cause in causes.items():
        assert cause in "\n".join(problems(plan(repo, content)))


def test_a_refusal_lists_every_problem_and_takes_nothing(repo):
    entries = [
        {"title": "Sound", "scope": "docs", "key": "a"},
        {"title": "Bell\a", "key": "a", "review_policy": "none"},
        {"title": "x" * 121, "scope": ["/etc", "../up"], "deps": "M7", "agent": "nobody", "taks": []},
        {"title": "Loop", "scope": "a", "key": "b", "deps": "b"},
    ]
    answer = plan(repo, json.dumps(entries))

    assert sorted(problem.partition(":")[0] for problem in problems(answer)) == [
        "deps form a cycle",
        *(f"missions[2].{it}" for it in ("key", "review_exemption_reason", "scope", "title")),
        *(f"missions[3].{it}" for it in ("agent", "deps", "scope[1]", "scope[2]", "taks", "title")),
    ]
    assert "tasks" in answer["error"]["hint"]
    assert repo.ok("status")["missions"] == []


def test_one_fault_is_reported_once(repo):
    assert problems(repo.tower("plan", "--title", "\u202eA", "--scope", "a")) == [
        "missions[1].title: holds a control or bidi character"
    ]


def test_a_glob_that_matches_nothing_is_a_warning(repo):
    warnings = repo.ok("plan", "--title", "A", "--scope", "*.py", "--scope", "**/*.py")["warnings"]

    assert [(it["code"], "`*.py`" in it["detail"]) for it in warnings] == [("scope-unmatched", True)]


@pytest.mark.parametrize("title", ["修复登录", "🚀", "..lock"])
def test_any_title_gives_a_branch_of_its_own(repo, title):
    missions = [repo.opened(scope, title=title) for scope in ("docs", "src")]

    assert len({repo.git("symbolic-ref", "HEAD", cwd=it.tree) for it in missions}) == 2


def test_plans_made_at_once_get_distinct_ids_and_are_ordered(repo):
    racers = [repo.start("plan", "--title", "A", "--scope", "docs") for _ in range(3)]

    missions = [repo.finish(racer)["missions"][0] for racer in racers]
    assert {it["id"]: it["deps"] for it in missions} == {"M1": [], "M2": ["M1"], "M3": ["M2"]}
