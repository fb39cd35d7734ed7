"""Presets, the operator's overrides, and finding an agent's program."""

import pytest

from towercore.config.presets import PRESETS, agent_settings, installed_presets, launch_command
from towercore.config.settings import Settings
from towercore.model.errors import Code, TowerError


def agent(name, **own):
    return agent_settings(Settings.parse({"agents": {name: own} if own else {}}), name)


def refusal(action, *arguments, **options):
    with pytest.raises(TowerError) as caught:
        action(*arguments, **options)
    return caught.value


@pytest.fixture
def env(tmp_path):
    return {"PATH": str(tmp_path)}


@pytest.fixture
def install(tmp_path):
    def install(name, text="#!/bin/sh\nexit 1"):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    return install


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_pinned_and_names_its_modes_and_login(name):
    preset = agent(name)
    assert preset.package.rpartition("@")[2].replace(".", "").isdigit()
    assert all((preset.worker_mode, preset.read_only_mode, preset.login))


def test_an_override_changes_only_its_own_fields():
    mine = agent("gemini", model="flash", workerMode="yolo", env={"A": "1"})
    assert mine == agent("gemini").but(
        model="flash", worker_mode="yolo", env=agent("gemini").env | {"A": "1"}
    )


def test_another_program_is_not_sought_in_the_presets_package():
    assert agent("claude", command="my-wrapper").package is None
    assert agent("kimi", command=["kimi", "acp", "--verbose"]).package == agent("kimi").package


def test_an_unknown_agent_and_one_with_no_command_are_refused():
    missing = refusal(agent, "clod")
    assert (missing.code, "claude" in missing.message) == (Code.PRESET_MISSING, True)
    assert refusal(agent, "mine", model="m").code == Code.CONFIG_INVALID


def test_an_installed_program_is_used_by_name_or_by_path(env, install):
    install("npx")
    program = install("opencode")
    assert launch_command(agent("opencode"), env) == [program, "acp"]
    assert launch_command(agent("mine", command=program), {"PATH": ""}) == [program]


def test_otherwise_the_pinned_version_runs_through_npx(env, install):
    npx, kimi = install("npx"), agent("kimi")
    install("node", "#!/bin/sh\necho v24.100.0")
    assert launch_command(kimi, env) == [npx, "--yes", f"--package={kimi.package}", "--", "kimi", "acp"]


def test_a_missing_program_is_refused_with_what_to_install(env):
    error = refusal(launch_command, agent("codex"), env)
    assert error.code == Code.SPAWN_FAILED
    assert f"npm install -g {agent('codex').package}" in error.hint
    assert "`aider`" in refusal(launch_command, agent("mine", command="aider"), env).message


@pytest.mark.parametrize("program", ["npx", "kimi"])
def test_a_node_that_is_missing_or_too_old_is_named(env, install, program):
    install(program, "#!/usr/bin/env node\n")
    assert "none on PATH" in refusal(launch_command, agent("kimi"), env).message
    install("node", "#!/bin/sh\necho v24.9.0")
    error = refusal(launch_command, agent("kimi"), env)
    assert "v24.9.0" in error.message
    assert "Node.js 24.15 or later" in error.hint


def test_installed_presets_are_found_without_running_anything(env, install, tmp_path):
    assert installed_presets(env) == []
    for name in ("claude", "qwen"):
        install(name, f"#!/bin/sh\n: > {tmp_path}/ran")
    assert installed_presets(env) == ["qwen", "claude"]
    assert not (tmp_path / "ran").exists()
