import os
import time
from contextlib import suppress

import psutil
from acp_script import error
from fleet import LISTEN, agent, employ, employ_acp, inbox, kill, settle, turns
from sandbox import DELIVER, HOLD, alive, processes_under, until

from towercore.workspace.project import Project


def statuses(repo):
    return [it["status"] for it in repo.ok("status")["missions"]]


def autopilot(repo):
    for process in processes_under(repo.out):
        with suppress(psutil.Error):
            if "towercore.autopilot" in process.cmdline() and process.ppid() == os.getpid():
                return process.pid
    return None


def test_manual_mode_starts_nothing(repo):
    employ(repo, LISTEN)

    repo.plan("M1")
    settle(repo)

    assert (repo.ok("mode")["mode"], statuses(repo)) == ("manual", ["planned"])


def test_assist_starts_missions_as_their_dependencies_land_and_keeps_the_queue_tested(repo):
    employ(repo, DELIVER)
    repo.check("true")
    repo.plan("M1"), repo.plan("M2"), repo.plan("M3", flags=["--dep", "M1"])

    repo.ok("mode", "assist")
    settle(repo)
    assert statuses(repo) == ["completed", "completed", "planned"]

    tested = repo.runs()
    repo.ok("mode", "manual")
    repo.ok("merge", "--all")
    assert repo.runs() == tested

    repo.ok("mode", "assist")
    settle(repo)
    assert statuses(repo) == ["merged", "merged", "completed"]


def test_auto_lands_nothing_without_a_receipt_or_an_approval(repo):
    mission = repo.ready()

    repo.ok("mode", "auto")
    settle(repo)
    assert mission["status"] == "completed"

    mission.approve()
    settle(repo)
    assert mission["status"] == "merged"


def test_a_run_goes_through_a_failed_check_and_an_objection_to_landing(repo):
    employ(repo, DELIVER, 'reviewer = "critic"')
    repo.agent(
        "critic",
        """if [ "$(wc -l < M1/work)" -ge 3 ]; then tower review M1 --verdict merge
        else tower review M1 --verdict fix-then-merge --item 'p1:M1/work:1:Needs a third'; fi""",
    )
    repo.check('[ ! -e M1 ] || [ "$(wc -l < M1/work)" -ge 2 ] || { echo Needs" a second"; exit 1; }')
    repo.configure("[review]\nrequire_review = true")
    repo.plan("M1")

    answer = repo.ok("run", "--merge")

    assert (answer["missions"][0]["status"], answer["mode"]) == ("merged", "manual")
    told = repo.said("M1.prompt")
    assert (told.count("Needs a second"), told.count("Needs a third")) == (1, 1)


def test_a_mission_is_paused_after_its_rounds_of_rework(repo):
    employ(repo, DELIVER)
    repo.check("[ ! -e M1 ]")
    repo.configure("[review]\nmax_rounds = 1")
    mission = repo.plan("M1")

    assert repo.tower("run")["stuck"] == ["M1"]

    assert (mission["status"], len(repo.events("rework"))) == ("paused", 1)
    assert "after 1 round" in inbox(repo)[-1][1]


def test_a_worker_that_stops_short_is_reminded_once(repo):
    employ(repo, LISTEN)
    repo.plan("M1")

    assert not repo.tower("run")["ok"]
    shown = repo.run("run")

    assert (shown.exit_code, len(turns(repo))) == (1, 2)
    assert "You are needed for M1." in shown.stdout


def test_a_run_is_ok_when_what_is_open_is_ready_or_waits_only_for_what_is(repo):
    ready = repo.ready()
    repo.plan("a", flags=["--dep", "M1"]), repo.plan("b", flags=["--dep", "M2"])
    repo.ok("run")

    repo.ok("review", ready, "--verdict", "hold")
    assert repo.tower("run")["stuck"] == ["M1", "M2", "M3"]


def test_what_cannot_be_started_is_reported_once_and_leaves_no_process(repo):
    repo.configure('[spawn]\nworker = "gone"\n[agents.gone]\ncommand = ["no-such-program"]')
    mission = repo.plan("M1")

    repo.ok("mode", "assist")
    settle(repo)
    repo.ok("mission", mission, "--note", "Try again")
    settle(repo)

    [(_, body)] = inbox(repo)
    assert "spawn-failed" in body and mission["status"] == "planned"


def test_killing_the_autopilot_and_a_supervisor_does_nothing_twice(repo):
    employ(repo, f'echo "$TOWER_AGENT" >> "$OUT/turns"\n{HOLD}{DELIVER}')
    repo.check("true")
    repo.plan("M1"), repo.plan("M2")
    repo.ok("mode", "auto")
    until(lambda: len(turns(repo)) == 2)

    kill(until(lambda: autopilot(repo)))
    kill(agent(repo)["supervisor_pid"])
    repo.ok("mode", "auto")
    until(lambda: len(turns(repo)) == 3)
    repo.go()
    settle(repo)

    assert sorted(turns(repo)) == ["worker-m1", "worker-m1", "worker-m2"]
    assert (statuses(repo), repo.landings()) == (["merged", "merged"], 2)


def test_an_autopilot_killed_again_and_again_still_does_everything_once(repo):
    employ(repo, f'echo "$TOWER_MISSION" >> "$OUT/turns"\n{DELIVER}')
    repo.check("true")
    repo.plan("M1"), repo.plan("M2", flags=["--dep", "M1"])
    log = repo.state / "activity.jsonl"

    for _ in range(16):
        size, run = log.stat().st_size, repo.start("run", "--merge")
        until(lambda: log.stat().st_size != size or run.poll() is not None)  # noqa: B023 (called at once)
        run.kill()
        assert run.wait() != 1
    repo.ok("run", "--merge")

    assert (turns(repo), repo.landings()) == (["M1", "M2"], 2)


def test_a_run_takes_over_from_the_autopilot_in_the_background(repo):
    employ(repo, LISTEN + HOLD + DELIVER)
    repo.check("true")
    repo.plan("M1")
    repo.ok("mode", "assist")
    background = until(lambda: turns(repo) and autopilot(repo))

    run = repo.start("run", "--merge")
    until(lambda: not alive(background))
    repo.go()

    assert repo.finish(run)["ok"] and statuses(repo) == ["merged"]


def test_a_worker_that_was_lost_after_completing_is_still_sent_its_failed_check(repo):
    employ(repo, f'{DELIVER}[ "$(wc -l < M1/work)" -ge 2 ] && exit\necho > "$OUT/delivered"\n{HOLD}')
    repo.check('[ ! -e M1 ] || [ "$(wc -l < M1/work)" -ge 2 ]')
    supervisor = repo.ok("spawn", repo.plan("M1"))["agent"]["supervisor_pid"]
    repo.said("delivered")
    kill(supervisor)

    repo.ok("run")

    assert len(repo.events("rework")) == 1


def test_after_a_rate_limit_nothing_starts_until_the_back_off_is_over(repo):
    script = employ_acp(repo)
    script.plays([("reply", error(429, "Too many requests"))], [], [])
    repo.ok("spawn", repo.plan("M1"), "--wait")
    assert agent(repo)["retry_at"]
    store = Project.open(repo.path).store

    def retry_at(moment):
        with store.write("test"):
            store.agents.update("worker-m1", retry_at=moment)

    retry_at(time.time() + 3600)
    repo.agent("bot", LISTEN)
    waiting = repo.plan("M2", flags=["--agent", "bot"])
    landing = repo.ready().approve()
    repo.ok("mode", "auto")
    until(lambda: landing["status"] == "merged")
    assert waiting["status"] == "planned"

    retry_at(time.time())
    settle(repo)
    assert "cut short" in script.prompts()[1] and waiting["status"] == "active"
