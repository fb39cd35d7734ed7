"""The autopilot, when something else happens in the middle of what it does."""

import time

import pytest
from fleet import LISTEN, agent, employ, inbox, kill, reaches, settle, turns
from sandbox import DELIVER, HOLD, until, write

from towercore.workspace.project import Project

WAITS_AGAIN = HOLD.replace("$OUT/go", "$OUT/again")
LIMITED = 'echo "429 Too many requests"; exit 1'


def in_turn(*scripts):
    """An agent that plays one script a turn, and the last one from then on."""
    *first, last = scripts
    cases = "".join(f"{number}) {script}\n;;\n" for number, script in enumerate(first, 1))
    return f'{LISTEN}case $(wc -l < "$OUT/turns" | tr -d " ") in\n{cases}*) {last}\n;;\nesac'


def is_being_tested_in_auto(repo):
    repo.check(f'echo > "$OUT/testing"; {HOLD}')
    repo.ok("mode", "auto")
    repo.said("testing")


def end_the_turn_once_the_landing_is_refused(repo):
    repo.go()
    until(lambda: repo.events("merge-refused"))
    (repo.out / "again").touch()
    settle(repo)


def skip_the_back_off(repo):
    reaches(repo, "failed")
    store = Project.open(repo.path).store
    with store.write("operator"):
        store.agents.update("worker-m1", retry_at=time.time())


@pytest.mark.parametrize("ending", ["note", "lost"])
def test_a_commit_that_its_worker_did_not_call_complete_does_not_land(repo, ending):
    then = 'tower mission M1 --note "Half done."' if ending == "note" else f'echo > "$OUT/half"\n{HOLD}'
    employ(repo, in_turn(DELIVER, f"touch M1/half; git add -A; git commit -qm Half\n{then}", "true"))
    repo.check("true")
    repo.ok("spawn", mission := repo.plan("M1"), "--wait")

    repo.ok("send", mission, "One more thing.")
    if ending == "lost":
        repo.said("half")
        kill(agent(repo)["supervisor_pid"])
    repo.ok("mode", "auto")
    settle(repo)
    assert (mission["status"], repo.landings()) == ("active", 0)


def test_a_worker_that_always_commits_last_is_reminded_once(repo):
    employ(repo, f"{LISTEN}{DELIVER}echo more >> M1/log; git add -A; git commit -qm Log")
    repo.plan("M1")
    assert repo.finish(repo.start("run"))["stuck"] == ["M1"]
    assert len(turns(repo)) == 2


def test_auto_waits_for_a_reviewer_that_started_during_the_checks(repo):
    employ(repo, f"{WAITS_AGAIN}tower review M1 --verdict hold")
    mission = repo.ready()
    is_being_tested_in_auto(repo)
    repo.ok("spawn", mission, "--role", "reviewer")

    end_the_turn_once_the_landing_is_refused(repo)
    repo.refused("review-hold", "preflight", mission)


def test_auto_lands_after_a_question_to_the_worker_has_crossed_the_landing(repo):
    employ(repo, in_turn(DELIVER, f"{WAITS_AGAIN}echo Because."))
    repo.ok("spawn", mission := repo.plan("M1"), "--wait")
    is_being_tested_in_auto(repo)
    repo.ok("send", mission, "Why so?")

    end_the_turn_once_the_landing_is_refused(repo)
    assert mission["status"] == "merged" and inbox(repo) == [("message", "Because.")]


def test_auto_does_not_land_over_mail_that_waits_for_a_slot(repo):
    employ(repo, f'[ "$TOWER_MISSION" = M1 ] || {WAITS_AGAIN}{DELIVER}', "max_live_workers = 1")
    repo.ok("spawn", mission := repo.plan("M1"), "--wait")
    repo.ok("spawn", repo.plan("M2"))
    is_being_tested_in_auto(repo)
    repo.ok("send", mission, "Take the password out.")

    end_the_turn_once_the_landing_is_refused(repo)
    assert "password" in repo.said("M1.prompt")


@pytest.mark.parametrize("where", ["base", "worktree"])
def test_auto_sees_that_an_edit_in_the_way_is_gone(repo, where):
    employ(repo, LISTEN + HOLD)
    repo.check("true")
    mission = repo.ready(files={"src/maps/tiles.py": "SIZE = 512\n"})
    place = repo.path if where == "base" else mission.tree
    write(place, {"src/maps/tiles.py": "Mine.\n"})
    repo.plan("M2")
    repo.ok("mode", "auto")
    until(lambda: turns(repo))

    repo.git("checkout", "--", ".", cwd=place)
    until(repo.landings)


def test_a_reviewer_that_is_lost_after_its_verdict_is_not_asked_again(repo):
    holds = f'tower review M1 --verdict hold; echo > "$OUT/held"\n{HOLD}'
    employ(repo, in_turn(holds, "tower review M1 --verdict merge"))
    repo.configure("[review]\nrequire_review = true")
    repo.ready()
    repo.ok("mode", "auto")
    repo.said("held")

    kill(agent(repo, "reviewer-m1")["supervisor_pid"])
    settle(repo)
    assert (turns(repo), repo.landings()) == (["reviewer-m1"], 0)


@pytest.mark.parametrize("cut", [LIMITED, f'echo > "$OUT/cut"\n{HOLD}'], ids=["limited", "lost"])
def test_an_agent_with_no_conversation_hears_again_why_it_was_sent_back(repo, cut):
    gives_up = 'tower complete M1 --report "No change." > /dev/null; echo "Is that test right?"'
    employ(repo, in_turn(DELIVER, cut, gives_up))
    repo.check('[ ! -e M1 ] || { echo Needs" zoom"; exit 1; }')
    repo.plan("M1")
    repo.ok("mode", "assist")
    if cut == LIMITED:
        skip_the_back_off(repo)
    else:
        repo.said("cut")
        kill(agent(repo)["supervisor_pid"])

    settle(repo)
    assert repo.said("turn").count("Needs zoom") == 1
    assert inbox(repo) == [("question", "Is that test right?")]


def test_clearing_its_blocker_lets_a_reminded_worker_go_on(repo):
    employ(repo, in_turn('echo "May I?"', 'tower mission M1 --blocker "I need docs."', DELIVER))
    mission = repo.plan("M1")
    repo.ok("mode", "assist")
    settle(repo)

    repo.ok("mission", mission, "--clear-blockers")
    settle(repo)
    assert mission["status"] == "completed"


def test_an_interrupt_during_a_back_off_holds(repo):
    employ(repo, LISTEN + LIMITED)
    repo.plan("M1")
    repo.ok("mode", "assist")
    reaches(repo, "failed")

    repo.ok("interrupt", "M1")
    settle(repo)
    assert (repo.agent_state("worker-m1"), len(turns(repo))) == ("interrupted", 1)


def test_a_run_does_not_wait_for_a_retry_that_will_never_come(repo):
    employ(repo, LIMITED)
    repo.ok("spawn", mission := repo.plan("M1"), "--wait")
    for _ in range(4):
        repo.ok("send", mission, "Try again.")
        settle(repo)
    assert repo.finish(repo.start("run"))["stuck"] == ["M1"]


def test_what_the_autopilot_could_not_do_leaves_the_inbox_once_it_could(repo):
    repo.check("true")
    repo.hook("pre-merge-commit", '[ -e "$OUT/go" ]')
    repo.ready()
    for _ in range(2):  # the second finds the notice there already
        assert "Could not land" in repo.run("run", "--merge").stdout

    repo.go()
    repo.ok("run", "--merge")
    assert inbox(repo) == []


@pytest.mark.parametrize("script", ["echo No login.; exit 1", 'echo "Which toolchain?"'])
def test_what_a_reviewer_said_stays_in_the_inbox_while_it_stands(repo, script):
    employ(repo, script)
    repo.ok("spawn", mission := repo.ready(), "--role", "reviewer", "--wait")
    repo.ok("mission", mission, "--pause")
    repo.ok("mission", mission, "--resume")
    mission.complete()
    assert len(inbox(repo)) == 1


def test_auto_does_not_land_over_mail_that_a_rate_limit_kept_from_the_worker(repo):
    employ(repo, in_turn(DELIVER, LIMITED, "true"))
    repo.check("true")
    repo.ok("spawn", mission := repo.plan("M1"), "--wait")
    repo.ok("send", mission, "Take the password out.")
    skip_the_back_off(repo)

    repo.ok("run", "--merge")
    assert len(turns(repo)) == 3 and "password" in repo.said("turn")
    assert repo.events("turn-ended")[-1]["seq"] < repo.events("mission-merged")[0]["seq"]


def test_a_mission_that_started_early_is_not_blamed_for_lacking_its_dependency(repo):
    employ(repo, DELIVER)
    repo.check("[ ! -e M2 ] || [ -e M1 ]")
    for mission in (repo.plan("M1"), repo.plan("M2", flags=["--dep", "M1"])):
        repo.ok("spawn", mission, "--early", "--wait")
    repo.ok("merge", "--all")


def test_a_failure_in_company_ends_when_the_company_is_abandoned(repo):
    repo.check("[ ! -e one ] || [ ! -e two ]")
    first, second = (repo.ready(name, {name: ""}) for name in ("one", "two"))
    repo.tower("run")
    repo.refused("tests-failed", "preflight", second)

    repo.ok("mission", first, "--abandon", "--reason", "It clashes.")
    repo.ok("merge", second)
