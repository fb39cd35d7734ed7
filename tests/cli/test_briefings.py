import re

from fleet import LISTEN, employ
from sandbox import write


def test_a_worker_is_told_its_contract_its_checks_and_the_commands(repo):
    employ(repo, LISTEN, 'instructions = "Spell colour so."')
    repo.check("true", name="spelling")
    repo.configure('[scope]\nshared = ["atlas.lock"]')
    flags = ["--task", "Add a key", "--context", "It costs $base."]

    repo.ok("spawn", repo.plan("docs", title="Legend", flags=flags), "--wait")

    told = repo.said("turn")
    parts = ["M1: Legend", "`docs`", "`atlas.lock`", "1. Add a key", "It costs $base.", "- spelling:"]
    assert all(part in told for part in (*parts, "tower commit M1", "tower complete M1"))
    assert told.endswith("Spell colour so.\n") and "done here before you" not in told


def test_a_worker_that_starts_from_older_work_is_told_so(repo):
    employ(repo, LISTEN)
    repo.git("switch", "--quiet", "--create", "old")
    repo.commit({"docs/half.md": "Half.\n"})

    repo.ok("spawn", repo.plan("docs"), "--from", "old", "--wait")

    assert "done here before you" in repo.said("turn")


def test_a_reviewer_is_told_the_claim_and_the_standing_objection(repo):
    employ(repo, LISTEN)
    mission = repo.ready()
    repo.ok("review", mission, "--verdict", "fix-then-merge", "--item", "p1:src/maps/zoom.py:1:Too many")

    repo.ok("spawn", mission, "--role", "reviewer", "--wait")

    told = repo.said("turn")
    assert all(part in told for part in (mission["tip"][:12], "> Done.", "Too many", "tower review M1"))
    assert not re.search(r"\$[a-z]", told)


def test_the_repository_can_override_a_briefing(repo):
    employ(repo, LISTEN)
    write(repo.state, {"briefings/worker.md": "\ufeffAhoy, $name.\r\nIt pays $5 and $unknown.\r\n"})

    repo.ok("spawn", repo.plan("docs"), "--wait")

    assert (repo.out / "turn").read_bytes() == b"Ahoy, worker-m1.\nIt pays $5 and $unknown.\n"
