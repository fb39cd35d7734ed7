"""From a new mission to its worker's last words, by keyboard."""

import json
import os
import signal

from acp_script import asks_to_run
from fleet import employ_acp
from room_host import control_room
from sandbox import DELIVER, HOLD, write


async def test_the_first_run_offers_to_set_up(blank):
    repo = blank.create()
    async with control_room(repo.path) as operator:
        await operator.sees("Welcome to Tower", "land on main")
        assert not (repo.path / ".git/tower").exists()
        await operator.presses("enter")
        await operator.sees("No mission yet", "describe one yourself")
    assert repo.ok("status")["base"] == "main"


async def test_a_mission_is_made_with_completion_a_count_and_the_dependency_it_gains(repo):
    repo.plan("src/maps/**", title="Tiles")
    async with control_room(repo.path) as operator:
        await operator.opens("n", "New mission")
        await operator.types("Zoom levels\tsrc/m")
        await operator.sees("src/maps/**")
        await operator.presses("right")
        await operator.sees("src/maps/** 1 file", "M2 waits for M1")
        await operator.types("\tAdd them\nTest them")
        await operator.presses("ctrl+s")
        await operator.sees_row("└ M2 Zoom levels", "after M1", "0/2")
        await operator.sees("○ Test them")
    assert repo.ok("status", "M2")["mission"]["scope"] == ["src/maps/**"]


async def test_a_form_keeps_what_was_typed_through_a_refusal_and_a_closing(repo):
    async with control_room(repo.path) as operator:
        await operator.opens("n", "New mission")
        await operator.types("No scope yet\n")
        await operator.sees("a build needs a scope")
        await operator.presses("escape")
        await operator.is_back()
        await operator.opens("n", "No scope yet")
    assert repo.ok("status")["missions"] == []


async def test_a_worker_is_started_watched_interrupted_and_woken(repo):
    repo.configure('[spawn]\nworker = "bot"')
    repo.agent("bot", f'if grep -q "go north"; then echo "heading north"; else echo "surveying"; {HOLD}fi')
    repo.plan("src/maps/**")
    async with control_room(repo.path) as operator:
        await operator.presses("s")
        await operator.sees_row("worker-m1", "working", "surveying")
        await operator.confirms("x", "Interrupt worker-m1?")
        await operator.sees_row("worker-m1", "interrupted")
        await operator.opens("m", "Message to worker-m1")
        await operator.types("go north\n")
        await operator.sees("go north", "? worker-m1 heading north")


async def test_a_stray_file_is_flagged_while_the_worker_still_works(repo):
    repo.agent("bot", f"echo x > README.md; echo edited\n{HOLD}")
    mission = repo.plan("src/maps/**")
    async with control_room(repo.path) as operator:
        repo.ok("spawn", mission, "--agent", "bot")
        await operator.sees("✗ out of scope: README.md")
        assert repo.agent_state("worker-m1") == "working"


async def test_space_goes_to_a_question_and_enter_answers_it(repo):
    repo.agent("bot", f'grep -q "in metres" || {{ echo "Which unit?"; exit; }}\n{DELIVER}')
    repo.ok("spawn", repo.plan("M1/**"), "--agent", "bot", "--wait")
    async with control_room(repo.path) as operator:
        await operator.sees("1 needs you")
        await operator.presses("space")
        await operator.sees("question M1")
        await operator.opens("enter", "Message to worker-m1")
        await operator.types("in metres\n")
        await operator.sees("1 ready", "Nothing to answer")


async def test_permission_requests_are_allowed_denied_and_allowed_always(repo):
    script = employ_acp(repo)
    script.plays([*map(asks_to_run, ("make one", "make two", "make three", "make four")), ("say", "Done")])
    repo.ok("spawn", repo.plan("docs"))
    async with control_room(repo.path) as operator:
        await operator.sees("asks to run: make one")
        await operator.presses("space", "a")
        await operator.sees_row("▌", "asks to run: make two")
        await operator.presses("D")
        await operator.sees_row("▌", "asks to run: make three")
        await operator.opens("!", "Always allow")
        await operator.presses("ctrl+w", "enter")
        await operator.sees_row("worker-m1", "idle")
    assert script.answers() == ["yes", "no", "yes", "yes"]


async def test_a_lost_agent_is_shown_and_adopted_from_the_gate(repo):
    repo.agent("bot", HOLD)
    repo.ok("spawn", repo.plan("src/maps/**"), "--agent", "bot")
    async with control_room(repo.path) as operator:
        await operator.sees_row("worker-m1", "working")
        os.kill(repo.ok("roster")["agents"][0]["supervisor_pid"], signal.SIGKILL)
        await operator.sees("worker-stale", "adopt it")
        await operator.presses("4", "enter")
        await operator.sees_row("worker-m1", "interrupted")


async def test_a_proposed_plan_is_edited_and_approved(repo):
    plan = json.dumps([{"title": "Draw rivers", "scope": ["src/maps/**"]}])
    repo.configure('[spawn]\nworker = "bot"')
    repo.agent("bot", f"echo '{plan}' | tower plan -")
    async with control_room(repo.path) as operator:
        await operator.opens("P", "Goal")
        await operator.types("Add water\n")
        await operator.sees("A plan of 1 mission is proposed")
        await operator.is_back()
        assert repo.ok("status")["missions"] == []
        await operator.opens("P", "M1 Draw rivers")
        await operator.presses("down", "end", "left", *" too", "ctrl+s")
        await operator.sees_row("M1 Draw rivers too", "planned")


async def test_a_plan_file_is_shown_before_it_is_taken(repo):
    write(repo.path, {"plan.toml": '[[missions]]\ntitle = "From a file"\nscope = "docs"\n'})
    async with control_room(repo.path) as operator:
        await operator.opens("P", "Goal")
        await operator.types("plan.toml\n")
        await operator.sees("M1 From a file  1 file")
        await operator.presses("ctrl+s")
        await operator.sees_row("M1 From a file", "planned")


async def test_a_mission_is_finished_by_hand(repo):
    mission = repo.opened(flags=["--task", "Draw it"])
    write(mission.tree, {"src/maps/coast.py": "COAST = 1\n"})
    async with control_room(repo.path) as operator:
        await operator.commands("Commit the changes", "Message")
        await operator.types("Draw the coast\n")
        await operator.sees("↑1")
        await operator.is_back()
        await operator.opens("C", "Complete M1")
        await operator.types("Drawn.\n")
        await operator.sees("tasks-open")
        await operator.presses("escape")
        await operator.commands("Tick or drop", "The open tasks")
        await operator.opens("1", "Reason")
        await operator.presses("enter")
        await operator.is_back()
        await operator.opens("C", "Drawn.")
        await operator.presses("enter")
        await operator.sees("1 ready")


async def test_the_mode_is_chosen_and_the_autopilot_takes_it_from_there(repo):
    repo.configure('[spawn]\nworker = "bot"')
    repo.agent("bot", DELIVER)
    repo.check("true")
    repo.plan("M1/**")
    async with control_room(repo.path) as operator:
        await operator.opens("A", "manual (now)")
        await operator.presses("3")
        await operator.sees("· auto", "1 finished")
    assert repo.landings() == 1
