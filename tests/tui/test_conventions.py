"""What holds on every screen of the control room."""

import asyncio
import importlib
import inspect
import os
from unittest import mock

import pytest
from room_host import Operator, control_room
from sandbox import HOLD, write
from textual import events

from towercore.model.errors import Code, TowerError
from towercore.operations import mail
from towercore.operations.session import Session
from towercore.workspace.project import Project
from towertui.app import ControlRoom
from towertui.commands import COMMANDS
from towertui.panes import remedies


def test_every_command_and_remedy_names_a_flow():
    flows = {*COMMANDS, *(remedy.flow for ways in remedies.FIXED.values() for remedy in ways)}
    for flow in flows:
        module, name = flow.split(".")
        assert inspect.iscoroutinefunction(getattr(importlib.import_module(f"towertui.flows.{module}"), name))


def test_every_blocker_of_an_open_mission_has_a_remedy():
    blockers = list(Code)[: list(Code).index(Code.BASE_DIRTY) + 1]
    depends_on_the_mission = {Code.MISSION_NOT_COMPLETED, Code.DEPS_UNMERGED}
    assert set(blockers) - remedies.FIXED.keys() == {Code.MISSION_CLOSED, *depends_on_the_mission}


async def test_a_key_that_does_not_apply_says_why(repo):
    async with control_room(repo.path) as operator:
        await operator.presses("M")
        await operator.sees("No mission is selected.")
        repo.plan("docs/**")
        await operator.sees("M1 A change")
        await operator.presses("M", "x")
        await operator.sees("M1 has not started.", "Nothing is running here.")


async def test_outside_text_stays_text_and_moves_nothing(repo):
    nasty = r"[/b] [@click=app.quit]x[/] \033[2J\033]0;t\007 \342\200\256rtl 地図"
    repo.agent(
        "bot", f"touch 'src/[red]\n地.py'; head -c 5000000 /dev/zero | tr '\\0' x; printf '\\n{nasty}\\n'"
    )
    mission = repo.plan("docs/**", title="[bold]地図[/b]")
    async with control_room(repo.path) as operator:
        await operator.sees("M1 [bold]地図[/b]")
        repo.ok("spawn", mission, "--agent", "bot", "--wait")
        await operator.sees("out of scope: src/[red]␊地.py")
        for key, text in (("7", "[/b] [@click=app.quit]x[/]"), ("5", "[red]␊地.py"), ("9", "[bold]地図[/b]")):
            await operator.presses(key)
            await operator.sees(text)
            assert not {"\x1b", "\x07", "\u202e"} & set(operator.text)
            assert {strip.cell_length for strip in operator.strips} == {160}
        await operator.sees("? worker-m1 [/b]")
        await operator.opens("d", "[bold]地図[/b]")


async def test_keys_answer_while_an_agent_prints_without_end(repo):
    repo.agent("bot", "yes 'more and more'")
    repo.ok("spawn", repo.plan("docs/**"), "--agent", "bot")
    async with control_room(repo.path) as operator:
        await operator.presses("7")
        await operator.sees("more and more")
        await operator.confirms("x", "Interrupt worker-m1?")
        await operator.sees_row("worker-m1", "interrupted")


async def test_the_selection_follows_its_mission_when_the_list_reorders(repo):
    first = repo.plan("docs/**", title="First")
    repo.plan("src/maps/**", title="Second")
    repo.plan("src/routes/**", title="Third")
    async with control_room(repo.path) as operator:
        await operator.presses("j")
        repo.ok("mission", first, "--abandon", "--reason", "Not needed")
        await operator.no_longer_sees("First")
        await operator.opens("d", "Abandon M2?")


async def test_keys_typed_before_a_dialog_has_opened_are_for_that_dialog(repo):
    repo.ready()
    async with control_room(repo.path) as operator:
        for character in "nMy quick sketch\tdocs\r":
            name = {" ": "space", "\t": "tab", "\r": "enter"}.get(character, character)
            operator.app.post_message(events.Key(name, character))
        await operator.sees_row("M2 My quick sketch", "planned")
    assert repo.landings() == 0


async def test_a_key_on_the_very_first_frame_acts_on_the_mission_shown(repo):
    repo.plan("docs/**", title="Legend")
    app = ControlRoom(repo.path)
    app.call_after_refresh(app.post_message, events.Key("d", "d"))
    async with app.run_test() as pilot:
        await Operator(pilot).sees("Abandon M1?")


async def test_a_message_that_vanishes_takes_the_next_key_with_it(repo):
    session = Session(Project.open(repo.path))
    for body in ("The first", "The second"):
        mail.notify(session, body)
    async with control_room(repo.path) as operator:
        await operator.presses("3")
        await operator.sees("operator notice")
        mail.dismiss(session, ids=["1"])
        await operator.sees("1 needs you")
        await operator.presses("D")
        await operator.sees("There is nothing to answer here.")
    assert [message["body"] for message in repo.ok("inbox")["messages"]] == ["The second"]


async def test_a_stall_is_followed_by_one_refresh_and_not_a_backlog(repo):
    mission = repo.plan("docs/**")
    async with control_room(repo.path) as operator:
        room = operator.app.room
        with mock.patch.object(room.deck, "show", wraps=room.deck.show) as show:
            for number in range(60):  # the event loop stands still meanwhile
                repo.ok("mission", mission, "--title", f"Title {number}")
            await operator.sees("Title 59")
            assert show.call_count < 10


async def test_keys_and_the_theme_reload_live_and_a_broken_config_is_reported(repo):
    async with control_room(repo.path) as operator:
        repo.configure('[ui]\ntheme = "nord"\nkeys = { "plan.new" = "i", "plan.nwe" = "u" }')
        await operator.sees("i new", "names no binding: plan.nwe")
        assert operator.app.theme == "nord"
        await operator.opens("i", "New mission")
        await operator.presses("escape")
        repo.configure("[review]\nrequire_reveiw = true")
        await operator.sees("config-invalid", "require_review")


async def test_a_chosen_theme_is_remembered(repo):
    async with control_room(repo.path) as operator:
        operator.app.theme = "gruvbox"
        await operator.waits_for(operator.app.room.paths.user_config.exists)
    async with control_room(repo.path) as operator:
        assert operator.app.theme == "gruvbox"


async def test_help_is_about_the_focused_pane(repo):
    async with control_room(repo.path) as operator:
        await operator.presses("3")
        await operator.opens("?", "Allow always")
        await operator.sees("inbox.always")


async def test_a_filter_narrows_the_list_until_escape(repo):
    repo.plan("docs/**", title="Legend")
    repo.plan("src/maps/**", title="Contours")
    async with control_room(repo.path) as operator:
        await operator.presses("/")
        await operator.sees("Search")
        await operator.types("cont\n")
        await operator.no_longer_sees("Legend")
        await operator.presses("escape", "escape")
        await operator.sees("Legend")
        assert operator.app.is_running


async def test_it_works_by_mouse(repo):
    repo.plan("docs/**", title="Legend")
    repo.ready(title="Contours")
    async with control_room(repo.path) as operator:
        await operator.clicks("Contours")
        await operator.sees("Nothing blocks it")
        await operator.clicks("5 Diff")
        await operator.sees("LEVELS = 18")
        await operator.clicks("V verdict")
        await operator.sees("Your verdict on M2")
        await operator.clicks(" hold")
        await operator.clicks("Give it")
        await operator.sees_row("M2 Contours", "needs you")


@pytest.mark.parametrize("environment", [{}, {"NO_COLOR": "1"}])
async def test_it_survives_any_size(repo, environment):
    repo.ready()
    os.environ.update(environment)
    async with control_room(repo.path) as operator:
        for size in ((1, 1), (9, 5), (240, 3), (80, 24)):
            await operator.pilot.resize_terminal(*size)
            await operator.presses(*"2345+6+7891")
        await operator.sees_row("▌✓ M1 A change", "ready")


async def test_the_bell_rings_when_the_operator_comes_to_be_needed(repo):
    repo.agent("bot", "echo 'Which way?'")
    mission = repo.plan("docs/**")
    async with control_room(repo.path) as operator:
        with mock.patch.object(operator.app, "bell") as bell:
            repo.ok("spawn", mission, "--agent", "bot")
            await operator.until(lambda: bell.called)


async def test_a_silent_agent_is_flagged(repo):
    repo.configure("[spawn]\nstale_after = 0.5")
    repo.agent("bot", HOLD)
    repo.ok("spawn", repo.plan("docs/**"), "--agent", "bot")
    async with control_room(repo.path) as operator:
        await operator.sees_row("worker-m1", "silent")


async def test_damaged_state_is_reported_and_restored(repo):
    await asyncio.to_thread(repo.plan, "docs/**", title="Legend")
    for leftover in repo.state.glob("state.db*"):
        leftover.unlink()
    write(repo.state, {"state.db": "rubbish" * 1000})
    async with control_room(repo.path) as operator:
        await operator.sees("state-corrupt")
        await operator.commands("Restore damaged", "Restore the state?")
        await operator.presses("y")
        await operator.sees_row("M1 Legend", "planned")


async def test_a_pane_that_was_hidden_comes_back_at_its_full_width(repo):
    mission = repo.ready()
    async with control_room(repo.path, size=(80, 24)) as operator:
        await operator.presses("4")
        repo.ok("mission", mission, "--title", "A longer title")
        await operator.sees("A longer title")
        await operator.presses("escape")
        await operator.sees_row("▌✓ M1 A longer title", "ready")


async def test_a_key_straight_after_a_move_acts_on_the_mission_moved_to(repo):
    for scope in ("docs", "src/maps", "src/routes"):
        repo.plan(scope)
    async with control_room(repo.path) as operator:
        for key in "jjd":
            operator.app.post_message(events.Key(key, key))
        await operator.sees("Abandon M3?")


async def test_a_mission_that_lands_under_the_cursor_keeps_its_place_until_the_cursor_leaves(repo):
    first = repo.ready(title="First")
    repo.plan("docs", title="Second")
    async with control_room(repo.path) as operator:
        repo.ok("merge", first)
        await operator.sees_row("▌", "M1 First", "merged")
        assert operator.y_of("M1 First") < operator.y_of("M2 Second")
        await operator.presses("j")
        await operator.no_longer_sees("M1 First")


def test_a_crash_of_the_screen_is_logged_and_reported_like_any_error(blank, capfd):
    repo = blank.create().init()
    crashing = mock.patch("towertui.alerts.Alerts.notice", side_effect=KeyError("a secret"))
    with crashing, pytest.raises(TowerError) as raised:
        ControlRoom(repo.path).run_to_the_end(headless=True)

    assert raised.value.code is Code.INTERNAL_ERROR
    assert "Traceback" in (repo.state / "logs/errors.log").read_text()
    assert "Traceback" not in "".join(capfd.readouterr())
