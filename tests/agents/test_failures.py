"""What the operator is told when a real program cannot reach its model."""

import os

import pytest
from agents.crew import Agent

from towercore.config.presets import PRESETS


def failure_of(repo, name):
    worker = Agent(repo, "worker-m1")
    repo.ok("spawn", repo.plan("src/maps/**"), "--agent", name)
    worker.becomes("failed")
    assert worker["reason"] in repo.ok("inbox")["messages"][-1]["body"]
    return worker


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_agent_that_is_not_logged_in_says_how_to_log_in(repo, hire, name):
    hire(name).log_out(os.environ)

    assert f"Run `{PRESETS[name]['login']}`" in failure_of(repo, name)["reason"]


def test_a_refused_key_says_how_to_log_in(repo, model, program):
    model.refusal = (401, "Incorrect API key provided")

    assert f"Run `{PRESETS[program.name]['login']}`" in failure_of(repo, program.name)["reason"]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_rate_limit_fails_the_turn_and_a_message_goes_on_with_it(repo, model, hire, name):
    hire(name)
    model.refusal = (429, "Slow down")
    worker = failure_of(repo, name)
    assert worker["retry_at"]

    model.refusal = None
    scene = model.on("Try again", play=["That is better."])
    worker.is_woken("Try again")
    worker.becomes("idle")
    assert "You are worker-m1" in scene.prompts
