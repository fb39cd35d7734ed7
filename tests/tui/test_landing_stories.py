"""From a completed mission to the base, by keyboard."""

from room_host import control_room
from sandbox import DELIVER, HOLD, until


async def test_a_merge_shows_its_commits_and_starts_on_cancel(repo):
    repo.check("true")
    mission = repo.ready()
    async with control_room(repo.path) as operator:
        await operator.sees_row("M1 A change", "untested")
        await operator.opens("M", "Merge M1 into main?")
        await operator.sees(mission["tip"][:7], "unit will run first")
        await operator.presses("enter")
        await operator.is_back()
        assert repo.landings() == 0

        await operator.confirms("M", "Merge M1 into main?")
        await operator.sees("M1 landed on main", "1 finished")
        await operator.confirms("T", "Tear down M1?")
        await operator.sees("Removed: M1")
    assert (repo.landings(), mission["worktree"]) == (1, None)


async def test_a_commit_that_comes_while_the_dialog_is_open_does_not_land(repo):
    mission = repo.ready()
    async with control_room(repo.path) as operator:
        await operator.opens("M", "Merge M1 into main?")
        mission.commit({"src/maps/late.py": ""})
        await operator.presses("y")
        await operator.sees("tip-moved")
    assert repo.landings() == 0


async def test_where_the_gate_would_refuse_the_blockers_show_with_their_remedies(repo):
    repo.ready(files={"README.md": "Changed.\n"})
    async with control_room(repo.path) as operator:
        await operator.presses("M")
        await operator.sees("M1 cannot land: out-of-scope", "E  widen the scope")
        await operator.presses("j")
        await operator.opens("enter", "Still outside it: README.md")
        await operator.types("\t README.md\n")
        await operator.sees("Nothing blocks it")


async def test_the_queue_lands_on_one_key_and_one_run(repo):
    repo.check("true")
    first = repo.ready()
    repo.ready("docs/**", {"docs/new.md": "New.\n"}, flags=["--dep", first])
    async with control_room(repo.path) as operator:
        await operator.confirms("L", "Merge M1, M2 into main?")
        await operator.sees("2 finished")
    assert (repo.landings(), repo.runs()) == (2, 1)


async def test_a_merge_goes_on_after_quitting(repo):
    repo.check(HOLD)
    repo.ready()
    async with control_room(repo.path) as operator:
        await operator.confirms("M", "Merge M1")
        await operator.sees("unit is running")
        await operator.presses("q")
    repo.go()
    until(lambda: repo.landings() == 1)


async def test_a_merge_that_fails_after_quitting_is_reported_in_the_inbox(repo):
    repo.hook("pre-merge-commit", f'echo > "$OUT/hooked"; {HOLD}echo "not on a Friday"; exit 1')
    repo.ready()
    merging = repo.out / "hooked"
    async with control_room(repo.path) as operator:
        await operator.confirms("M", "Merge M1")
        await operator.waits_for(merging.exists)
    (repo.state / "run/locks/job-J1-watched").unlink()  # its holder is this process, which cannot quit
    repo.go()
    assert "not on a Friday" in until(lambda: repo.ok("inbox")["messages"])[0]["body"]


async def test_a_running_check_shows_its_log_and_is_cancelled_there(repo):
    repo.check(f"echo compiling; {HOLD}")
    repo.ready()
    async with control_room(repo.path) as operator:
        await operator.presses("t")
        await operator.sees("unit is running")
        await operator.presses("4", "G", "enter")
        await operator.sees("compiling")
        await operator.confirms("x", "Cancel the checks of M1?")
        await operator.sees("cancelled")
        await operator.sees_row("M1 A change", "untested")


async def test_a_comment_survives_a_restart_and_goes_to_the_worker_with_the_verdict(repo):
    repo.agent("bot", DELIVER)
    repo.ok("spawn", repo.plan("M1/**"), "--agent", "bot", "--wait")
    async with control_room(repo.path) as operator:
        await operator.presses("5")
        await operator.sees("+ turn")
        await operator.presses("G")
        await operator.is_on("turn")
        await operator.opens("c", "M1/work:1")
        await operator.types("Say which turn\n")
        await operator.sees("your draft")

    async with control_room(repo.path) as operator:
        await operator.presses("6")
        await operator.sees("Your draft: 1 comment", "Say which turn")
        await operator.opens("V", "Its worker is sent this")
        await operator.presses("enter")
        await operator.sees("↑2", "older commit")
        await operator.presses("5")
        await operator.sees("Say which turn")
        await operator.presses("S")
        await operator.sees("since the last review")
        await operator.sees_row("worker-m1", "idle")
        await operator.opens("V", "No comment is drafted")
        await operator.presses("enter")
        await operator.sees("1 ready")
    assert "p1 M1/work:1: Say which turn" in repo.said("M1.prompt")


async def test_a_reviewers_items_appear_on_their_lines(repo):
    repo.configure('[spawn]\nreviewer = "critic"')
    repo.agent("critic", "tower review M1 --verdict fix-then-merge --item 'p2:src/maps/zoom.py:1:Why 18?'")
    repo.ready()
    async with control_room(repo.path) as operator:
        await operator.presses("v")
        await operator.sees_row("M1 A change", "needs you")
        await operator.presses("5")
        await operator.sees("LEVELS = 18", "Why 18?")
        assert 0 < operator.y_of("Why 18?") - operator.y_of("LEVELS = 18") <= 2


async def test_a_conflict_is_sent_back_resolved_and_merged(repo):
    choose = 'if grep -q "<<<<" src/maps/tiles.py; then v=both; else v=mine; fi'
    finish = "tower commit M1 -m Resize && tower complete M1 --report Done."
    repo.agent("bot", f"{choose}\necho $v > src/maps/tiles.py\n{finish}")
    repo.ok("spawn", repo.plan("src/maps/**"), "--agent", "bot", "--wait")
    async with control_room(repo.path) as operator:
        await operator.sees("1 ready")
        repo.commit({"src/maps/tiles.py": "yours\n"})
        await operator.sees("✗ conflict: src/maps/tiles.py")
        await operator.presses("w")
        await operator.sees("M1 is back with worker-m1")
        await operator.sees("1 ready")
        await operator.confirms("M", "Merge M1")
        await operator.sees("1 finished")
    assert (repo.path / "src/maps/tiles.py").read_text() == "both\n"


async def test_a_mission_is_rebased_and_abandoned(repo):
    mission = repo.ready()
    base = repo.commit({"docs/guide.md": "Newer.\n"})
    async with control_room(repo.path) as operator:
        await operator.confirms("r", "Rebase M1 onto main?")
        await operator.sees("M1 is at")
        await operator.confirms("d", "Abandon M1?")
        await operator.sees("1 finished")
    assert (mission["status"], repo.git("rev-parse", f"{mission['tip']}^")) == ("abandoned", base)


async def test_a_merged_mission_is_reverted(repo):
    repo.ok("merge", repo.ready())
    async with control_room(repo.path) as operator:
        await operator.presses("enter", "j")
        await operator.sees("revert it")
        await operator.presses("4", "G")
        await operator.confirms("enter", "Revert M1?")
        await operator.sees_row("M2 Revert M1", "ready")


async def test_no_reviewer_is_offered_against_the_operators_own_objection(repo):
    mission = repo.ready()
    repo.ok("review", mission, "--verdict", "fix-then-merge", "--item", "p1:Too deep")
    mission.commit({"src/maps/zoom.py": "LEVELS = 12\n"})
    async with control_room(repo.path) as operator:
        await operator.sees("not-clean", "read what changed since", "give your verdict")
        assert "start a reviewer" not in operator.text
