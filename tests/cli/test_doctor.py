import shutil

from sandbox import HOLD, write


def troubles(repo):
    found = [it for it in repo.tower("doctor")["checks"] if it["status"] != "ok"]
    assert all(it["hint"] for it in found)
    return {it["name"]: it["status"] for it in found if it["name"] != "disk"}


def test_a_healthy_busy_repository_passes_and_is_not_changed(repo):
    repo.check("true")
    repo.agent("bot", f'echo > "$OUT/up"\n{HOLD}')
    repo.configure('[spawn]\nworker = "bot"')
    repo.ok("merge", repo.ready())
    repo.ok("spawn", repo.plan("docs"))
    repo.said("up")
    before = repo.events()

    assert troubles(repo) == {}
    assert repo.events() == before


def test_each_trouble_is_named_with_its_fix_and_a_missing_agent_only_warns(repo):
    repo.configure('[spawn]\nworker = "gone"\n[agents.gone]\ncommand = ["no-such-program"]')
    shutil.rmtree(repo.opened().tree)
    repo.ok("lease", "acquire", "gpu", "--ttl", 1e-6)

    assert troubles(repo) == dict.fromkeys(["agents", "worktrees", "checks", "leases"], "warn")
    repo.ok("doctor")


def test_a_broken_config_fails_once_and_the_rest_is_still_examined(repo):
    write(repo.state, {"config.toml": "[spawn"})

    found = troubles(repo)

    assert [name for name, status in found.items() if status == "fail"] == ["config"]
    assert "state" not in found


def test_it_runs_before_init_and_outside_a_repository_and_creates_nothing(blank):
    blank.path.mkdir()
    assert troubles(blank) == {"repository": "fail"}

    blank.git("init", "--quiet")
    assert troubles(blank)["state"] == "fail"
    assert not (blank.path / ".git/tower").exists()
