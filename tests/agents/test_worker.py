"""Each real program as a worker, through the command line, the supervisor and the MCP server."""

import threading

import pytest
from agents.crew import PATIENCE, Agent, running, until

BRIEFING = "You are worker-m1"
HOLDER = "hold.sh"


@pytest.fixture
def worker(repo):
    return Agent(repo, "worker-m1")


@pytest.fixture
def mission(repo):
    repo.commit({HOLDER: "while :; do sleep 1; done\n"})
    return repo.plan("src/maps/**", title="Add zoom levels", flags=("--task", "Add the levels"))


def test_a_worker_edits_asks_is_interrupted_resumes_and_lands(repo, model, program, mission, worker):
    repo.check("grep -q 18 src/maps/zoom.py")
    repo.configure(f'[permissions]\nallow = ["sh {HOLDER}"]')
    model.on(
        BRIEFING,
        play=[
            worker.writes(program, "src/maps/zoom.py", "LEVELS = 18\n"),
            program.shell_that_asks("cp src/maps/tiles.py src/maps/copy.py"),
            *[program.shell(f"sh {HOLDER}")] * 10,  # Codex stops waiting for a command after a while
        ],
    )
    resumed = model.on(
        "Wrap it up",
        play=[
            program.tower("mission", task_done=[1]),
            program.tower("commit", message="Add zoom levels"),
            program.tower("complete", report="There are eighteen."),
            "All done.",
        ],
    )

    assert repo.finish(repo.start("spawn", mission))["ok"]
    question = worker.asks()
    assert question["body"] == "asks to run: cp src/maps/tiles.py src/maps/copy.py"
    assert not (mission.tree / "src/maps/copy.py").exists()
    worker.is_answered(question, "allow")

    worker.works_until(lambda: running(repo, HOLDER))
    repo.ok("interrupt", mission)
    assert not running(repo, HOLDER)
    assert worker["state"] == "interrupted"
    until(lambda: not running(repo))
    conversation = worker["session_id"]

    worker.is_woken("Wrap it up")
    worker.becomes("idle")
    assert mission["status"] == "completed", worker.story()
    assert worker["session_id"] == conversation
    assert resumed.prompts.count(BRIEFING) == 1
    tools = [entry["text"] for entry in worker.transcript("tool") if entry["status"] == "completed"]
    assert tools.count("Edit src/maps/zoom.py") == tools.count("tower_commit") == 1
    until(lambda: not running(repo))

    repo.ok("merge", mission)
    assert repo.git("show", "main:src/maps/zoom.py", "main:src/maps/copy.py") == "LEVELS = 18\nSIZE = 256"
    assert repo.runs() == 1


def test_a_denied_command_does_not_run_and_the_workers_question_reaches_the_inbox(
    repo, model, program, mission, worker
):
    model.on(BRIEFING, play=[program.shell_that_asks("git status; touch made"), "What shall I do instead?"])

    repo.ok("spawn", mission)
    worker.is_answered(worker.asks(), "deny")
    worker.becomes("idle")

    assert not (mission.tree / "made").exists()
    assert [it["body"] for it in repo.ok("inbox")["messages"]] == ["What shall I do instead?"]


def test_a_message_during_a_turn_arrives_once_and_usage_is_counted(repo, model, program, mission, worker):
    thinking, sent = threading.Event(), threading.Event()

    def think():
        thinking.set()
        sent.wait(PATIENCE)
        return program.tower("status")

    repo.configure(f'[agents.{program.name}]\nmodel = "{program.other_model}"')
    model.on(BRIEFING, play=[think, "I have looked."])
    heard = model.on("Use tabs", play=["Tabs it is."])

    repo.ok("spawn", mission)
    worker.works_until(thinking.is_set)
    repo.ok("send", mission, "Use tabs")
    if program.steers:
        worker.works_until(lambda: worker.transcript("message"))
    sent.set()
    worker.becomes("idle")

    assert heard.prompts.count("Use tabs") == 1, worker.story()
    assert worker.turns() == (1 if program.steers else 2)
    assert worker.transcript("text")[-1]["text"] == "Tabs it is."
    assert program.other_model.rpartition("/")[2] in heard.model
    assert bool(worker["cost_usd"]) == program.reports_cost
    assert bool(worker["context_used"]) == program.reports_context


def test_cost_adds_up_over_a_resumed_conversation(repo, model, program, mission, worker):
    if not program.reports_cost:
        pytest.skip("it reports no cost")
    model.on(BRIEFING, play=["One reply."])
    model.on("Go further", play=[*[program.tower("status")] * 2, "Three replies."])

    repo.ok("spawn", mission)
    worker.becomes("idle")
    one_reply = worker["cost_usd"]
    worker.is_woken("Go further")
    worker.becomes("idle")

    assert worker["cost_usd"] == mission["cost_usd"] == pytest.approx(4 * one_reply)
