from contextlib import ExitStack, closing

import pytest
from scratch_repository import numbered
from textual import events
from view_host import hosted

from towercore.model import limits
from towercore.store.transcripts import TranscriptWriter
from towertui.widgets.tail import TailView, window


class Agent:
    def __init__(self, name, path, writer):
        self.name, self.path, self._writer = name, path, writer

    def says(self, kind, text="", **details):
        self._writer.write({"kind": kind, "text": text, **details})

    def prints(self, numbers):
        for number in numbers:
            self.says("output", f"line {number}.")


@pytest.fixture
def hire(tmp_path):
    with ExitStack() as writers:

        def hire(name):
            path = tmp_path / f"{name}.jsonl"
            return Agent(name, path, writers.enter_context(closing(TranscriptWriter(path))))

        yield hire


@pytest.fixture
def agent(hire):
    return hire("worker-m1")


@pytest.fixture
def small_window(monkeypatch):
    monkeypatch.setattr(window, "_BUDGET", 1)


def tailing(*agents, size=(80, 24)):
    view = TailView()
    view.follow_transcripts([(agent.name, agent.path) for agent in agents])
    return hosted(view, size)


def numbers_shown(operator):
    return [int(line.split("line ")[1].split(".")[0]) for line in operator.lines[:-1] if "line " in line]


async def test_empty_and_failed_look_different(tmp_path):
    async with hosted(TailView()) as operator:
        operator.view.follow_transcripts([("worker-m1", tmp_path / "not yet")])
        await operator.presses(*"kgGy", "enter", "pageup")
        await operator.sees("Nothing yet.")
        operator.view.follow_transcripts([("worker-m1", tmp_path)])
        await operator.sees("✗ Cannot read")
        operator.view.follow_transcripts([], when_empty="No agent has run.")
        await operator.sees("No agent has run.")


async def test_prose_is_wrapped_with_light_markdown_and_thoughts_are_dimmed(agent):
    agent.says("thought", "Hmm")
    agent.says("text", "## Approach\n- keep the **hash** of `token` only, never the token itself\n```")
    agent.says("text", "# a **comment**\n```\nGlobs like src/**/*.py and a_b_c stay.")
    async with tailing(agent, size=(46, 20)) as operator:
        await operator.sees(" • keep the hash of token only, never the", "   token itself", "# a **comment**")
        await operator.sees(" Approach", "src/**/*.py and a_b_c")
        assert operator.style_of("hash").bold
        assert operator.style_of("Hmm").color != operator.style_of("hash").color


async def test_the_briefing_is_folded_and_the_plan_and_messages_are_in_place(agent):
    steps = [{"text": "Model", "status": "completed"}, {"text": "Tests", "status": "in_progress"}]
    agent.says("briefing", "Your job\nis this")
    agent.says("plan", steps=steps)
    agent.says("message", "Use UTC", sender="operator")
    agent.says("state", "Turn ended")
    async with tailing(agent) as operator:
        await operator.sees(
            "▸ Briefing  2 lines", "Plan  1/2", "✓ Model", "● Tests", "┃ operator", "┃ Use UTC"
        )
        assert operator.y_of("Tests") < operator.y_of("Use UTC") < operator.y_of("Turn ended")
        assert "Your job" not in operator.text
        await operator.presses("g", "enter")
        await operator.sees("Your job")


async def test_a_tool_call_ends_where_it_started_and_folds_open(agent):
    agent.says("tool", "Edit", id="1", status="running")
    agent.says("text", "Meanwhile")
    async with tailing(agent) as operator:
        await operator.sees("● Edit")
        edits = [{"path": "a.py", "old": "ttl = 60", "new": "ttl = 3600"}]
        agent.says("tool", "Edit", id="1", status="completed", output="Saved", edits=edits)
        operator.view.grew()
        await operator.sees("▸ ✓ Edit  +1 -1")
        assert (operator.text.count("Edit"), operator.y_of("Edit"), "Saved" in operator.text) == (1, 0, False)

        await operator.clicks("Edit")
        await operator.sees("a.py", "- ttl = 60", "+ ttl = 3600", "Saved")
        await operator.presses("enter")
        assert "Saved" not in operator.text


async def test_a_failed_call_shows_its_last_words_and_a_search_opens_it(agent):
    agent.says("tool", "pytest", id="1", status="failed", output="KeyError: ttl\n1 failed")
    async with tailing(agent) as operator:
        await operator.sees("✗ pytest", "└ 1 failed")
        await operator.searches("keyerror")
        await operator.is_on("KeyError: ttl")


async def test_output_keeps_its_colour_and_obeys_nothing_else(agent):
    agent.says(
        "output", "\x1b[31mred\x1b[0m\x1b[K plain\r\n\x1b[2J\x1b]0;title\x07 [/b] \u202e \udcff\n" + "宽" * 50
    )
    agent.says("tool", "[/b]\x1b[H", id="1", status="completed")
    agent.says("message", "[/i]\x1b[H", sender="[/u]\n")
    async with tailing(agent) as operator:
        await operator.sees("red plain ", "␛[2J␛]0;title␇ [/b] \\u202e \\xff", "[/b]␛[H", "[/i]␛[H", "[/u]␊")
        assert operator.style_of("red").color != operator.style_of("plain").color
        assert operator.text.count("宽") == 50
        assert {sum(part.cell_length for part in strip) for strip in operator.strips} == {80}


@pytest.mark.parametrize("kind", ["output", "text"])
async def test_a_five_megabyte_line_is_wrapped_like_any_other(agent, kind):
    agent.says(kind, "start" + "x" * 5_000_000 + "$")
    async with tailing(agent) as operator:
        await operator.is_on("$")
        await operator.presses("g")
        await operator.is_on("startxxx")


async def test_scrolling_up_pauses_and_g_resumes(agent):
    agent.prints(range(100))
    async with tailing(agent) as operator:
        await operator.sees("line 99.", "following")
        operator.view.post_message(events.MouseScrollUp(operator.view, 1, 1, 0, 0, 0, False, False, False))
        await operator.sees("paused  G resumes")
        paused = operator.text

        agent.prints(range(100, 50_000))
        operator.view.grew()
        operator.view.follow_transcripts([(agent.name, agent.path)])
        await operator.rests()
        assert operator.text == paused

        await operator.presses("G")
        await operator.sees("line 49999.", "following")


async def test_paging_skips_and_repeats_nothing_across_agents_and_rotation(hire, small_window, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_BYTES", 400_000)
    agents = [hire("worker-m1"), hire("worker-m2")]
    for number in range(600):
        agents[number % 3 == 0].says("output", f"line {number}.", output="padding" * 200)
    async with tailing(*agents, size=(60, 40)) as operator:
        await operator.sees("worker-m1▕ line 598.", "worker-m2▕ line 597.", "2 agents")
        for key, first in [("pageup", 0), ("pagedown", 561)]:
            seen = set(numbers_shown(operator))
            for _ in range(16):
                await operator.presses(key)
                shown = numbers_shown(operator)
                assert shown == list(range(shown[0], shown[0] + 39))
                seen.update(shown)
            assert (shown[0], len(seen)) == (first, 600)
            assert operator.view.section_count() < 400


async def test_an_agent_that_prints_without_end_fills_no_memory(agent, small_window):
    async with tailing(agent) as operator:
        for start in range(0, 60_000, 5000):
            agent.prints(range(start, start + 5000))
            operator.view.grew()
            await operator.is_on(f"line {start + 4999}.")
        assert operator.view.section_count() < 6000
        await operator.presses("g")
        assert numbers_shown(operator) == list(range(23))


async def test_search_reaches_what_is_only_on_disk_in_both_directions(agent, small_window):
    for name in ("first", "second"):
        agent.says("output", f"{name} needle")
        agent.prints(range(15_000))
    async with tailing(agent) as operator:
        await operator.rests()
        await operator.searches("needle")
        await operator.is_on("second needle")
        await operator.presses("enter")
        await operator.is_on("first needle")
        await operator.presses("ctrl+n")
        await operator.sees("No match above.")
        await operator.presses("N")
        await operator.is_on("second needle")


async def test_copy_takes_a_whole_line_of_output_or_a_whole_passage(agent):
    agent.says("text", "One.")
    agent.says("text", "**Two.**")
    agent.says("output", "short\n\x1b[1m" + "long" * 50)
    async with tailing(agent) as operator:
        await operator.rests()
        assert (await operator.asks("y")).text == "long" * 50
        assert (await operator.asks("g", "y")).text == "One.\n**Two.**"


async def test_a_log_is_followed_even_in_the_middle_of_a_line(tmp_path):
    log = tmp_path / "unit.log"
    log.write_text(numbered(30_000) + "tests ..")
    async with hosted(TailView()) as operator:
        operator.view.follow_log("unit", log)
        await operator.sees("line 30000", "tests ..")
        with log.open("ab") as file:
            file.write(b".F\n\xff done\n")
        operator.view.grew()
        await operator.sees("tests ...F", "\\xff done")
        assert operator.text.count("tests") == 1
        await operator.presses("g")
        await operator.is_on("line 1 ")


async def test_it_survives_any_size(hire):
    agents = [hire("worker-m1"), hire("reviewer-m1")]
    for kind in ("text", "briefing", "message", "state", "tool", "output"):
        agents[len(kind) % 2].says(kind, "     - 宽 some words " * 9, output="more")
    async with tailing(*agents) as operator:
        for size in [(1, 1), (5, 2), (12, 3), (300, 4), (80, 24)]:
            await operator.pilot.resize_terminal(*size)
            await operator.presses("pageup", "enter", "j")
        await operator.presses("G")
        await operator.sees("some words", "following")
