"""`tower mcp`, driven by the official client."""

import asyncio
import json
import os

from fleet import employ
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from sandbox import HOLD, PROGRAM, codes, until, write

from towercore.agents import tools
from towercore.model.agent import LEAD
from towercore.operations.session import Session
from towercore.workspace.project import Project

OUTLINE = {"title": "Legend", "scope": ["docs"], "context": None}


def connect(repo, **env):
    server = StdioServerParameters(
        command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], cwd=repo.path, env=os.environ | env
    )
    return Client(server)


async def call(client, tool, **arguments):
    result = await client.call_tool(f"tower_{tool}", arguments)
    answer = json.loads(result.content[0].text)
    assert result.is_error == (not answer["ok"])
    while answer.get("running") and tool != "wait":
        answer = next(iter((await call(client, "wait"))["finished"]), answer)
    return answer


async def schemas(client):
    tools = (await client.list_tools()).tools
    for tool in tools:
        Draft202012Validator.check_schema(tool.input_schema)
        assert tool.description and not any(it in json.dumps(tool.input_schema) for it in ("$ref", "anyOf"))
    return {tool.name.removeprefix("tower_"): tool.input_schema for tool in tools}


async def test_a_lead_gets_its_guide_and_only_the_tools_that_it_could_ever_use(repo):
    async with connect(repo) as lead:
        offered = await schemas(lead)

        assert "You are the lead" in lead.instructions
        assert {"status", "propose", "spawn", "merge", "wait"} <= offered.keys()
        assert not {"plan", "approve", "review", "mission", "answer", "teardown"} & offered.keys()
        assert offered["spawn"]["properties"].keys() == {"mission", "agent", "role"}
        assert offered["propose"]["properties"]["missions"]["items"]["required"] == ["title"]
        assert codes(await call(lead, "approve")) == {"not-authorized"}
        assert codes(await call(lead, "status", mision="M1")) == {"invalid-argument"}


async def test_a_lead_may_do_what_the_mode_allows_tower_itself(repo):
    mission = repo.ready()
    async with connect(repo) as lead:
        assert (await call(lead, "propose", missions=[OUTLINE]))["ok"]
        assert (await call(lead, "send", to="tower", text="Please approve"))["ok"]
        assert codes(await call(lead, "send", to="M1", text="Hurry")) == {"not-authorized"}
        assert codes(await call(lead, "rebase", mission="M1")) == {"not-authorized"}
        assert codes(await call(lead, "mode", set="auto", reason="Faster")) == {"not-authorized"}

        repo.ok("mode", "assist")
        assert (await call(lead, "send", to="M1", text="Hurry"))["ok"]
        assert codes(await call(lead, "spawn", mission="M1", manual=True)) == {"not-authorized"}
        assert codes(await call(lead, "merge", all=True)) == {"not-authorized"}

        repo.configure("[mode]\nallow_agent_control = true")
        assert codes(await call(lead, "mode", set="auto")) == {"invalid-argument"}
        assert (await call(lead, "mode", set="auto", reason="Faster"))["ok"]
        assert repo.events("mode-set")[-1].items() >= {"actor": "lead", "reason": "Faster"}.items()
        assert not (await call(lead, "merge", all=True))["ok"]

        mission.approve()
        assert (await call(lead, "merge", missions=["M1"]))["ok"]
    assert repo.landings() == 1


async def test_waiting_gives_each_event_once_and_ends_when_its_time_is_up(repo):
    write(repo.state, {"briefings/lead.md": "Lead gently."})
    async with connect(repo) as lead:
        assert lead.instructions == "Lead gently."
        waiting = asyncio.create_task(call(lead, "wait"))
        assert (await call(lead, "status"))["missions"] == []

        repo.plan("docs")

        assert [it["type"] for it in (await waiting)["events"]] == ["mission-planned"]
        assert (await call(lead, "wait", seconds=0.01))["events"] == []
        assert len((await call(lead, "wait", after=0))["events"]) == 2


def test_a_call_that_outlasts_the_clients_patience_is_collected_by_waiting(repo, monkeypatch):
    monkeypatch.setattr(tools, "PATIENCE_SECONDS", 0.05)
    repo.check(HOLD)
    repo.ready()
    repo.ok("mode", "assist")
    toolbox = tools.Toolbox(Session(Project.open(repo.path), LEAD))

    assert toolbox.call("tower_test", {"mission": "M1"})["running"]
    assert toolbox.call("tower_wait", {"seconds": 3600})["running"] == ["tower_test"]

    repo.go()
    [finished] = until(lambda: toolbox.call("tower_wait", {})["finished"])
    assert finished["tool"] == "tower_test" and finished["receipt"]["ok"]


async def test_one_lead_at_a_time_may_change_things_and_any_may_read(repo):
    async with connect(repo) as second:
        async with connect(repo) as first:
            assert (await call(first, "propose", missions=[OUTLINE]))["ok"]

            assert codes(await call(second, "propose", missions=[OUTLINE])) == {"workspace-busy"}
            assert (await call(second, "inbox"))["messages"]

        assert (await call(second, "propose", missions=[OUTLINE]))["ok"]
    assert len(repo.ok("inbox")["messages"]) == 2


async def test_a_worker_gets_its_own_tools_until_it_is_replaced(repo):
    employ(repo, "true")
    mission = repo.plan("docs", flags=["--task", "Write"])
    repo.ok("spawn", mission, "--wait")
    async with connect(repo, TOWER_AGENT="worker-m1") as worker:
        offered = await schemas(worker)
        assert not {"merge", "spawn", "review", "propose"} & offered.keys()
        assert not {"scope", "clear_blockers"} & offered["mission"]["properties"].keys()

        write(mission.tree, {"docs/new.md": "New.\n"})
        assert codes(await call(worker, "mission", scope=["."])) == {"not-authorized"}
        assert (await call(worker, "mission", mission=None, task_done=[1], note=None))["ok"]
        assert (await call(worker, "commit", message="Write"))["ok"]
        assert (await call(worker, "complete", report="Done."))["mission"]["status"] == "completed"

        repo.ok("spawn", mission, "--takeover", "--wait")
        assert codes(await call(worker, "status")) == {"not-authorized"}
