"""The ACP driver, against a fake agent in a real process."""

import asyncio
import subprocess
import sys

import psutil
import pytest
from acp_script import STEERABLE, Script, asks_to_run, costs, error
from bare_turn import bare_turn

from towercore.agents.acp.driver import AcpDriver
from towercore.agents.turn import Outcome
from towercore.config.settings import AgentSettings, Settings
from towercore.model.agent import Role

AGENT = AgentSettings(command=("fake",), worker_mode="write", read_only_mode="read", login="fake login")


class Host:
    def __init__(self):
        self.pid = None
        self.sessions, self.entries, self.usage, self.questions = [], [], [], {}

    def started(self, pid):
        self.pid = pid

    def prompted(self, session_id):
        self.sessions.append(session_id)

    def record(self, entry):
        self.entries.append(entry)

    def used(self, **usage):
        self.usage.append(usage)

    def settings(self):
        return Settings()

    async def ask(self, question, prefix):
        self.questions[question] = asyncio.get_running_loop().create_future()
        return await self.questions[question]

    def texts(self, kind="text"):
        return [entry["text"] for entry in self.entries if entry["kind"] == kind]


@pytest.fixture
def script(tmp_path):
    return Script(tmp_path)


@pytest.fixture
def host():
    return Host()


@pytest.fixture
def driver(tmp_path, script, host):
    def make(**changes):
        return AcpDriver(bare_turn(tmp_path, **{"agent": AGENT, "command": script.command} | changes), host)

    return make


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def started(driver, condition):
    running = asyncio.create_task(driver.run())
    await until(condition)
    return running


def test_the_sdks_models_are_left_unloaded_until_somebody_wants_them():
    code = "import sys, towercore.agents.acp.driver; assert 'acp.schema' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"{code}; from acp import Agent"], check=True)


@pytest.mark.parametrize(("role", "mode"), [(Role.WORKER, "write"), (Role.REVIEWER, "read")])
async def test_a_turn_gives_the_tools_and_sets_the_mode_before_the_prompt(driver, script, host, role, mode):
    script.plays([("say", "Done.")])

    assert await driver(role=role).run() == Outcome(last_words="Done.")

    assert script.methods() == ["initialize", "session/new", "session/set_mode", "session/prompt"]
    identity = [{"name": "TOWER_AGENT", "value": "worker-m1"}]
    tools = {"name": "tower", "command": "/bin/tools", "args": ["serve"], "env": identity}
    assert script.received("session/new")[0]["mcpServers"] == [tools]
    assert script.received("session/set_mode")[0]["modeId"] == mode
    assert host.sessions == [f"conversation-{host.pid}"]
    assert not psutil.pid_exists(host.pid)


async def test_a_model_is_chosen_by_its_name_or_the_older_way(driver, script):
    choices = [{"group": "all", "options": [{"name": "Small", "value": "small-1"}]}]
    opened = {"sessionId": "s", "configOptions": [{"id": "llm", "category": "model", "options": choices}]}
    script.plays([], replies={"session/new": {"result": opened}})
    await driver(agent=AGENT.but(model="Small")).run()
    script.plays([], [])
    await driver(agent=AGENT.but(model="large")).run()

    assert script.received("session/set_config_option")[0]["value"] == "small-1"
    assert script.received("session/set_model")[0]["modelId"] == "large"


async def test_a_mode_is_set_as_an_option_where_the_agent_offers_one(driver, script):
    modes = {"id": "how", "category": "mode", "options": [{"name": "Write", "value": "write"}]}
    script.plays([], replies={"session/new": {"result": {"sessionId": "s", "configOptions": [modes]}}})

    await driver().run()

    assert script.received("session/set_config_option") == [
        {"sessionId": "s", "configId": "how", "value": "write"}
    ]
    assert not script.received("session/set_mode")


async def test_no_prompt_is_sent_in_the_wrong_mode(driver, script):
    script.plays([], replies={"session/set_mode": error(-32602, "No such mode")})

    outcome = await driver(role=Role.REVIEWER).run()

    assert "No such mode" in outcome.failure
    assert "`read_only_mode`" in outcome.failure
    assert not script.prompts()


async def test_prose_is_written_in_whole_lines_and_a_pause_writes_the_rest(driver, script, host):
    script.plays([("say", "One li"), ("say", "ne\nTwo\nThr"), ("say", "ee"), ("wait for", "session/cancel")])
    running = await started(turn := driver(), lambda: len(host.texts()) == 2)
    turn.stop()

    assert (await running).last_words == "One line\nTwo\nThree"
    assert host.texts() == ["One line\nTwo", "Three"]


async def test_tools_and_plans_reach_the_transcript(driver, script, host, tmp_path):
    diff = {"type": "diff", "path": str(tmp_path / "worktree/a.py"), "oldText": "1", "newText": "2"}
    start = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Edit", "status": "in_progress"}
    end = {"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed", "rawOutput": "ok"}
    plan = {"sessionUpdate": "plan", "entries": [{"content": "Test", "status": "pending"}]}
    nonsense = {"sessionUpdate": "tool_call"}
    updates = [start | {"content": [diff]}, end, end, nonsense, plan, start | {"toolCallId": "2"}]
    script.plays([("update", update) for update in updates])

    await driver().run()

    tool, edits = {"kind": "tool", "text": "Edit"}, [{"path": "a.py", "old": "1", "new": "2"}]
    assert host.entries == [
        tool | {"id": "1", "status": "running"},
        tool | {"id": "1", "status": "completed", "output": "ok", "edits": edits},
        {"kind": "plan", "text": "", "steps": [{"text": "Test", "status": "pending"}]},
        tool | {"id": "2", "status": "running"},
        tool | {"id": "2", "status": "failed"},
    ]


async def test_a_resumed_conversation_is_not_replayed_and_gets_its_mode_again(driver, script, host):
    old = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Old\n"}}
    script.plays([("say", "New")], replay=[old, costs(9)[1]])

    await driver(session_id="earlier").run()

    assert script.methods() == ["initialize", "session/load", "session/set_mode", "session/prompt"]
    assert (host.texts(), host.usage, host.sessions) == (["New"], [], ["earlier"])


@pytest.mark.parametrize(("totals", "spent"), [([3, 3, 4.5], [1, 0, 1.5]), ([0.5, 1.5], [0.5, 1])])
async def test_cost_is_counted_once_whether_or_not_the_agent_kept_count(driver, script, host, totals, spent):
    script.plays([costs(total) for total in totals])

    await driver(session_id="earlier", session_cost_usd=2).run()

    assert [usage["cost_usd"] for usage in host.usage] == spent
    assert host.usage[-1] == {"cost_usd": spent[-1], "context": (10, 100), "session_cost_usd": totals[-1]}


async def test_an_agent_that_counts_afresh_is_charged_in_full_for_a_dearer_turn(driver, script, host):
    script.plays([costs(3)])

    await driver(agent=AGENT.but(cost_restarts=True), session_id="earlier", session_cost_usd=2).run()

    assert host.usage[0]["cost_usd"] == 3


@pytest.mark.parametrize(
    ("code", "words", "fix", "rate_limited"),
    [
        (-32000, "Who are you?", "`fake login`", False),
        (-32603, "API Error: 401", "`fake login`", False),
        (-32003, "Come back later", "Wait", True),
        (-32603, "429 Too Many Requests for this API key", "Wait", True),
        (-32603, "The disk is on fire", "send it a message", False),
    ],
)
async def test_a_failure_has_the_agents_words_and_the_fix(driver, script, code, words, fix, rate_limited):
    script.plays([("reply", error(code, words))])

    outcome = await driver().run()

    assert outcome.failure.startswith(words)
    assert fix in outcome.failure
    assert outcome.rate_limited == rate_limited


async def test_a_crash_is_told_with_the_end_of_a_long_stderr(driver, script):
    script.plays([("say", "Hm"), ("shell", "seq 200000 >&2; echo out of memory >&2"), ("exit", 3)])

    outcome = await driver().run()

    assert "exited with code 3" in outcome.failure
    assert "200000\nout of memory" in outcome.failure
    assert len(outcome.failure) < 4000
    assert outcome.last_words == "Hm"


async def test_a_missing_program_cannot_be_run(driver, host):
    with pytest.raises(OSError, match="no-such-agent"):
        await driver(command=["no-such-agent"]).run()
    assert host.pid is None


async def test_a_denial_that_ends_the_turn_is_no_failure_and_the_agent_goes_on(driver, script, host):
    gives_up = ("reply", {"result": {"stopReason": "cancelled"}})
    script.plays(
        [asks_to_run("git log"), asks_to_run("make"), gives_up], [asks_to_run("ls"), ("say", "Fine")]
    )

    assert await driver(role=Role.REVIEWER).run() == Outcome(last_words="Fine")

    assert script.answers() == ["yes", "no", "no"]
    assert len(script.prompts()) == 2
    assert "may not run: make" in script.prompts()[1]
    assert not host.questions


async def test_an_agent_that_only_ever_asks_is_not_prompted_for_ever(driver, script):
    script.plays(*[[asks_to_run("make")]] * 50)

    assert await driver(role=Role.PLANNER).run() == Outcome()
    assert len(script.prompts()) < 50


async def test_stopping_withdraws_an_open_question_and_answers_it(driver, script, host):
    script.plays([asks_to_run("npm install")])
    running = await started(turn := driver(), lambda: host.questions)
    turn.stop()

    assert await running == Outcome()
    assert host.questions["asks to run: npm install"].cancelled()
    assert script.answers() == ["cancelled"]
    assert script.received("session/cancel")


async def test_an_agent_that_ignores_a_cancel_is_ended_with_what_it_started(driver, script, host, tmp_path):
    script.plays([("shell", "trap '' TERM; echo $$ > new; mv new pid; sleep 600")])
    pid = tmp_path / "worktree/pid"
    running = await started(turn := driver(), pid.exists)
    turn.stop()

    assert await running == Outcome()
    assert not psutil.pid_exists(int(pid.read_text()))


async def test_an_agent_that_hangs_while_it_starts_can_be_stopped(driver, script, host):
    script.plays(replies={"session/new": None})
    running = await started(turn := driver(), lambda: script.received("session/new"))
    turn.stop()

    assert await running == Outcome()
    assert not host.sessions
    assert not psutil.pid_exists(host.pid)


@pytest.mark.parametrize(
    ("replies", "outcome", "taken"),
    [(STEERABLE, "injected", True), (STEERABLE, "promptRequired", False), ({}, "injected", False)],
)
async def test_steering_counts_only_if_the_agent_took_it(driver, script, replies, outcome, taken):
    steered = {"_session/steering": {"result": {"outcome": outcome}}}
    script.plays([("wait for", "session/cancel")], replies=replies | steered)
    running = await started(turn := driver(), script.prompts)

    assert await turn.steer("Use tabs") == taken
    turn.stop()
    await running

    assert not await turn.steer("Too late")
    assert len(script.received("_session/steering")) == bool(replies)
