import tomllib

import pytest
from sandbox import write

from towercore.config import layers
from towercore.model.errors import TowerError

USER = "home/.config/tower/config.toml"


def in_force(repo):
    return {it["key"]: (it["value"], it["source"]) for it in repo.ok("config")["settings"]}


def load(folder, text):
    write(folder, {"config.toml": text})
    return layers.load([folder / "config.toml"])


def test_the_repository_overrides_the_user_key_by_key(repo):
    write(repo.out, {USER: '[spawn]\nworker = "codex"\nstale_after = 9\n[permissions]\nallow = ["ls"]'})
    repo.configure('[spawn]\nstaleAfter = 7\n[permissions]\nallow = "make"')
    user, own = str(repo.out / USER), str(repo.state / "config.toml")

    settings = in_force(repo)

    assert settings["spawn.worker"] == ("codex", user)
    assert settings["spawn.stale_after"] == (7, own)
    assert settings["permissions.allow"] == (["make"], own)
    assert settings["spawn.max_live_workers"] == (4, "default")


def test_an_agents_environment_is_not_shown(repo):
    repo.configure('[agents.claude]\nenv = { KEY = "hush" }')

    assert "hush" not in repo.run("config").stdout + repo.run("config", "--json").stdout


def test_a_broken_config_stops_the_gate_and_hides_no_mission(repo):
    mission = repo.ready()
    write(repo.state, {"config.toml": "[gates]\nrequire_test = true"})

    repo.refused("config-invalid", "merge", mission)
    shown = repo.run("status").stdout
    assert "M1" in shown and "gates.require_test: unknown key" in shown

    repo.configure("")
    repo.ok("merge", mission)


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("[gate]\nrequire_tests = true", "gates"),
        ("[gates]\nrequireTest = true", "gates.require_tests"),
        ("[gates]\nrequire_review = true", "review.require_review"),
        ('[[checks]]\nname = "a"\ncommand = "b"\ntimout = 3', "checks.timeout"),
        ('[agents.mine]\ncomand = ["a"]', "agents.command"),
        ('[worktrees]\ncopi = [".env"]', "worktrees.copy"),
    ],
)
def test_an_unknown_key_is_refused_with_the_nearest_known_one(tmp_path, text, nearest):
    with pytest.raises(TowerError) as refusal:
        load(tmp_path, text)

    assert refusal.value.code == "config-invalid"
    assert f"`{nearest}`" in refusal.value.hint


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[spawn]\n\nworker = claude", "line 3"),
        ("[spawn]\nworker = “claude”", "“claude”"),
        ("[spawn]\nmax_live_workers = 0", "spawn.max_live_workers"),
        ("[spawn]\nstale_after = 1\nstaleAfter = 2", "given twice"),
        ('[checks]\nname = "a"\ncommand = "b"', "[[checks]]"),
        ('[[checks]]\nname = "a"\ncommand = "b"\n' * 2, "two checks are called `a`"),
        ('[[checks]]\nname = "a"\ncommand = "b"\nmin_count = 5', "a format that counts"),
        ('[agents.mine]\ncommand = "aider \'--yes"', "agents.mine.command: No closing quotation"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_cause(tmp_path, text, cause):
    with pytest.raises(TowerError) as refusal:
        load(tmp_path, text)

    assert "config.toml" in refusal.value.message and cause in refusal.value.message


def test_a_config_reads_the_same_however_it_was_saved(tmp_path):
    clean = """[spawn]\ninstructions = '''Be\nbrief'''\n[worktrees]\ncopy = [".env"]
[agents.mine]\ncommand = ["aider", "--say", "a b"]\n"""
    variants = [
        f"\ufeff{clean}",
        clean.replace("\n", "\r\n"),
        clean.replace('[".env"]', '".env"'),
        clean.replace('["aider", "--say", "a b"]', "\"aider --say 'a b'\""),
    ]

    assert all(load(tmp_path, variant) == load(tmp_path, clean) for variant in variants)


@pytest.mark.parametrize(
    "text",
    [
        "# Mine\n",
        '\ufeff# Mine\r\n[permissions]\r\n# allow = ["a"]\r\n[review]\r\nmax_rounds = 1',
        "permissions.allow_all = false # Mine\n[review]\nmax_rounds = 1\n",
        "permissions = { allow = 'old' } # Mine",
    ],
)
def test_changing_one_setting_keeps_the_rest_of_the_file(tmp_path, text):
    before = load(tmp_path, text)

    changed = layers.with_setting(tmp_path / "config.toml", "permissions", "allow", ["make"])

    assert "# Mine" in changed and tomllib.loads(changed)["permissions"]["allow"] == ["make"]
    assert load(tmp_path, changed).review == before.review
