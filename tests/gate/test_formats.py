import json

import pytest
from gate_support import refusal

from towercore.config.settings import Check
from towercore.gate.checks import formats


@pytest.fixture
def judge(tmp_path):
    def read(format_, text, **terms):
        (tmp_path / "report").write_text(text)
        report = "report" if format_ == "junit" else None
        check = Check(name="unit", command="true", format=format_, report=report, **terms)
        return formats.judge(check, tmp_path / "report")

    return read


def suite(cases):
    return f"<testsuites><testsuite name='all'>{cases}</testsuite></testsuites>"


@pytest.mark.parametrize(
    ("format_", "text", "count"),
    [
        ("tap", "TAP version 13\n1..2\nok 1 - a\nok 2 - b\n", 2),
        ("tap", "\ufeffok 1 - a\r\nok 2 - b # SKIP\r\nnot ok 3 - c # TODO\r\n1..3\r\n", 1),
        ("tap", "# Subtest: s\n    ok 1 - a\n    ok 2 - b\n    1..2\nok 1 - s\n1..1\n", 3),
        ("tap", "ok 1 - a\n  ---\n  output: |\n    not ok 9\n  ...\nokay then\n1..1\n", 1),
        ("tap", "1..1\nok 1 - a\n1..1\nok 1 - b\n", 2),
        ("json-array", '["a", {"title": "b", "pass": true}, {"test": "c", "exitCode": 0}]', 3),
        ("json-array", '[{"name": "a", "status": "passed"}, {"name": "b", "status": "skipped"}]', 1),
        ("junit", "<testsuite><testcase name='a'/><testcase name='b'><skipped/></testcase></testsuite>", 1),
        ("junit", suite("<testsuite><testcase name='a'/></testsuite><testcase name='b'/>"), 2),
        ("junit", "<testsuites><testcase name='a'/></testsuites>", 1),
    ],
)
def test_real_passes_are_counted(judge, format_, text, count):
    assert judge(format_, text) == (count, "")


@pytest.mark.parametrize(
    ("format_", "text"),
    [
        ("tap", ""),
        ("tap", "1..0 # SKIP no database\n"),
        ("tap", "1..1\nok 1 - a # skip\n"),
        ("tap", "1..1\nok 1 - bug #12 stays fixed # SKIP\n"),
        ("tap", "1..2\nok 1\nnot ok 2\n"),
        ("tap", "1..2\nok 1\nnot ok 2 - a \\# TODO list\n"),
        ("tap", "1..3\nok 1\nok 2\n"),
        ("tap", "    ok 1\n    1..2\nok 1\n1..1\n"),
        ("tap", "    not ok 1\n    1..1\nok 1\n1..1\n"),
        ("tap", "ok 1\nBail out! no disk\n"),
        ("json-array", "[]"),
        ("json-array", '{"ok": true}'),
        ("json-array", 'Running\n["a"]'),
        ("json-array", '["a", {"name": "b"}]'),
        ("json-array", '["a", {"ok": true}]'),
        ("json-array", '[{"name": "a", "ok": "false"}]'),
        ("json-array", '[{"name": "a", "ok": true, "status": "failed"}]'),
        ("json-array", '[{"name": "a", "exitCode": false}]'),
        ("json-array", '[{"name": "a", "ok": true, "skipped": true}]'),
        ("junit", ""),
        ("junit", "<html/>"),
        ("junit", "<testsuite tests='5'/>"),
        ("junit", suite("<testcase name='a'/><testcase name='b'><failure/></testcase>")),
        ("junit", suite("<testcase name='a'/><testcase name='b'><error/></testcase>")),
        ("junit", suite("<testcase name='a'/><error message='could not load'/>")),
        ("junit", suite("<testcase name='a' status='notrun'/>")),
        (
            "junit",
            "<testsuites><testsuite><testcase/></testsuite><testcase><failure/></testcase></testsuites>",
        ),
    ],
)
def test_anything_else_is_not_a_pass(judge, format_, text):
    assert judge(format_, text)[1]


@pytest.mark.parametrize(
    ("format_", "text"),
    [
        ("tap", "ok 1 - bug #1 # time=3ms\nok 2 - login # SKIP\n1..2\n"),
        ("json-array", '["bug #1", {"name": "login", "status": "pending"}]'),
        ("junit", suite("<testcase name='bug #1'/><testcase name='login'><skipped/></testcase>")),
    ],
)
def test_a_skip_counts_neither_as_required_nor_towards_the_minimum(judge, format_, text):
    assert judge(format_, text, required=["bug #1"]) == (1, "")
    assert "login" in judge(format_, text, required=["login"])[1]
    assert "at least 2" in judge(format_, text, min_count=2)[1]


def test_a_receipt_holds_the_count_and_the_log_of_each_format(repo):
    repo.check("echo noise >&2; echo ok 1; echo ok 2", "tap", 'format = "tap"')
    repo.check("""echo noise >&2; echo '["a"]'""", "json", 'format = "json-array"')
    repo.check(
        f'echo noise; echo "{suite("<testcase/>")}" > r.xml', "xml", 'format = "junit"\nreport = "r.xml"'
    )
    repo.check("echo noise")

    checks = repo.ok("test", repo.ready())["receipt"]["checks"]

    assert [(it["count"], it["exit_code"]) for it in checks] == [(2, 0), (1, 0), (1, 0), (None, 0)]
    assert all("noise" in (repo.out / it["log"]).read_text() for it in checks)


def test_a_good_report_does_not_excuse_a_bad_exit(repo):
    repo.check("echo ok 1; exit 3", more='format = "tap"')
    assert "exited with 3" in refusal(repo, "tests-failed", repo.ready())


def test_a_report_that_the_run_did_not_write_is_not_read(repo):
    repo.check("true", more='format = "junit"\nreport = "src/maps/r.xml"')
    mission = repo.ready(files={"src/maps/r.xml": suite("<testcase name='a'/>")})
    assert "wrote no report" in refusal(repo, "tests-failed", mission)


def package(command, **terms):
    commands = [{"id": "api", "command": command, "format": "node-tap", **terms}]
    return {"package.json": json.dumps({"tower": {"testDiscovery": {"version": 1, "commands": commands}}})}


@pytest.mark.parametrize("own", [package("echo ok 1; echo ok 2"), {"package.json": None}])
def test_the_bases_package_json_judges_and_the_branchs_never_does(repo, own):
    repo.commit(package("echo ok 1", minCount=2))
    assert "at least 2" in refusal(repo, "tests-failed", repo.ready(".", own))


def test_discovered_checks_run_beside_configured_ones_unless_discovery_is_off(repo):
    repo.commit(package("echo ok 1 - login", required=["login"]))
    repo.check("true", "api")
    mission = repo.ready()

    def names():
        return [it["name"] for it in repo.ok("test", mission)["receipt"]["checks"]]

    assert names() == ["api", "package.json:api"]
    repo.configure("[tests]\nallow_package_discovery = false")
    assert names() == ["api"]


def test_a_package_json_that_cannot_be_used_stops_the_gate(repo):
    mission = repo.ready()
    repo.commit(package("echo ok 1", minCuont=2))
    repo.refused("config-invalid", "merge", mission)

    blob = repo.git("rev-parse", "HEAD:package.json")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    repo.refused("git-failed", "preflight", mission)
