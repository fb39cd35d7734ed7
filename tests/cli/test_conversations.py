"""An ACP agent, through the real supervisor."""

from subprocess import PIPE, Popen

from acp_script import STEERABLE, asks_to_run, costs, error
from fleet import agent, employ_acp, inbox, reaches, settle
from sandbox import PROGRAM, until


def request(repo):
    reaches(repo, "waiting")
    return until(lambda: [it for it in repo.ok("inbox")["messages"] if it["kind"] == "permission"])[0]


def test_a_message_wakes_the_agent_in_its_conversation_even_after_a_resume_failed(repo):
    script = employ_acp(repo)
    prompts = [("say", "Metres or feet?")], [("say", "Right.")]
    script.plays(*prompts)
    conversation = repo.ok("spawn", repo.plan("docs"), "--wait")["agent"]["session_id"]
    assert inbox(repo) == [("question", "Metres or feet?")]

    script.plays(*prompts, replies={"session/load": error(-32603, "Disk asleep")})
    repo.ok("send", "M1", "Metres")
    settle(repo)
    assert agent(repo)["state"] == "failed" and "Disk asleep" in agent(repo)["reason"]

    script.plays(*prompts)
    repo.ok("send", "M1", "Try again")
    settle(repo)
    assert [it["sessionId"] for it in script.received("session/load")] == [conversation] * 2
    assert (
        script.prompts()[1] == "## Message from operator\n\nMetres\n\n## Message from operator\n\nTry again\n"
    )


def test_a_message_is_steered_into_the_turn_and_not_given_again(repo):
    script = employ_acp(repo)
    taken = {"_session/steering": {"result": {"outcome": "injected"}}}
    script.plays([("wait for", "_session/steering")], replies=STEERABLE | taken)
    repo.ok("spawn", repo.plan("docs"))
    until(script.prompts)

    repo.ok("send", "M1", "Use metres")
    settle(repo)

    assert "Use metres" in str(script.received("_session/steering"))
    assert len(script.prompts()) == 1


def test_a_message_that_the_agent_never_acknowledged_starts_the_next_turn(repo):
    script = employ_acp(repo)
    script.plays([("wait for", "_session/steering")], [], replies=STEERABLE | {"_session/steering": None})
    repo.ok("spawn", repo.plan("docs"))
    until(script.prompts)

    repo.ok("send", "M1", "Use metres")
    settle(repo)

    assert "Use metres" in script.prompts()[1]


def test_an_agent_that_hangs_on_a_message_can_still_be_interrupted(repo):
    script = employ_acp(repo)
    steps = [("wait for", "_session/steering"), ("wait for", "session/cancel")]
    script.plays(steps, replies=STEERABLE | {"_session/steering": None})
    repo.ok("spawn", repo.plan("docs"))
    until(script.prompts)
    repo.ok("send", "M1", "Are you there?")
    until(lambda: script.received("_session/steering"))

    assert repo.ok("interrupt", "M1")["agents"][0]["state"] == "interrupted"


def test_an_agent_that_hangs_as_it_starts_is_flagged_as_silent(repo):
    employ_acp(repo, "stale_after = 0.01").plays(replies={"initialize": None})

    repo.ok("spawn", repo.plan("docs"))

    until(lambda: "starting (silent)" in repo.run("roster").stdout)


def test_the_operator_denies_allows_once_or_allows_always(repo):
    script = employ_acp(repo)
    commands = ["make a && make b", "make docs", "make docs", "make all"]
    script.plays([*map(asks_to_run, commands), ("say", "Done")])
    repo.ok("spawn", repo.plan("docs"))

    chained = request(repo)["id"]
    repo.refused("invalid-argument", "answer", chained, "always")
    repo.ok("answer", chained, "deny")
    repo.refused("invalid-transition", "answer", chained, "allow")
    repo.ok("answer", request(repo)["id"], "allow")
    repo.ok("answer", request(repo)["id"], "always", "--prefix", "make")
    reaches(repo, "idle")

    assert script.answers() == ["no", "yes", "yes", "yes"]
    assert 'allow = ["make"]' in (repo.state / "config.toml").read_text()


def test_an_interrupt_withdraws_the_question(repo):
    employ_acp(repo).plays([asks_to_run("make docs")])
    repo.ok("spawn", repo.plan("docs"))
    asked = request(repo)

    repo.ok("interrupt", "M1")

    assert inbox(repo) == []
    repo.refused("invalid-transition", "answer", asked["id"], "allow")


def test_a_run_in_the_foreground_says_when_it_waits_for_an_answer(repo):
    employ_acp(repo).plays([asks_to_run("make docs")])
    repo.plan("docs")

    run = Popen([*PROGRAM, "run"], cwd=repo.path, stdout=PIPE, text=True)

    assert run.stdout.readline() == "Start M1\n"
    assert "worker-m1: asks to run: make docs\n" in run.stdout


def test_a_mission_is_paused_at_its_budget_and_resuming_lets_it_go_on(repo):
    script = employ_acp(repo, "budget_usd = 1.0")
    script.plays([costs(0.4), costs(1.2), ("wait for", "session/cancel")], [costs(1.5)])
    mission = repo.plan("docs")

    repo.ok("mode", "assist")
    settle(repo)
    assert (mission["status"], len(script.prompts())) == ("paused", 1)
    assert "$1.20" in inbox(repo)[0][1]

    repo.ok("mission", mission, "--resume")
    settle(repo)
    assert (mission["status"], agent(repo)["cost_usd"]) == ("active", 1.5)
