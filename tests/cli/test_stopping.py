import json
import os
import signal

from fleet import LISTEN, agent, employ, kill, reaches, settle, turns
from sandbox import HOLD, PROGRAM, alive, until, write

STUBBORN = """import os, signal, time
os.setsid()
signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open(os.environ["OUT"] + "/child", "w") as file:
    print(os.getpid(), file=file)
time.sleep(600)
"""


def leave_a_stubborn_child(repo):
    write(repo.out, {"stubborn.py": STUBBORN})
    return f"""({json.dumps(PROGRAM[0])} "$OUT/stubborn.py" &)
until [ -s "$OUT/child" ]; do sleep 0.02; done
"""


def test_an_interrupt_returns_once_every_process_is_gone_and_keeps_the_files(repo):
    employ(repo, f"echo half > docs/draft.md\n{leave_a_stubborn_child(repo)}{HOLD}")
    mission = repo.plan("docs")
    pid = repo.ok("spawn", mission)["agent"]["pid"]
    child = int(repo.said("child"))

    assert repo.ok("interrupt", "m1")["agents"][0]["state"] == "interrupted"

    assert not alive(pid) and not alive(child)
    assert (mission.tree / "docs/draft.md").read_text() == "half\n"


def test_no_child_outlives_a_turn(repo):
    employ(repo, leave_a_stubborn_child(repo))

    assert repo.ok("spawn", repo.plan("docs"), "--wait")["agent"]["state"] == "idle"
    assert not alive(int(repo.said("child")))


def test_an_agent_that_prints_without_end_can_be_interrupted(repo):
    employ(repo, "yes")
    repo.ok("spawn", repo.plan("docs"))
    until(lambda: agent(repo)["activity"] == "y")

    assert repo.ok("interrupt", "worker-m1")["agents"][0]["state"] == "interrupted"


def test_mail_from_before_an_interrupt_does_not_restart_the_agent_and_is_not_lost(repo):
    employ(repo, LISTEN + HOLD)
    repo.ok("spawn", repo.plan("docs"))
    until(lambda: turns(repo))
    repo.ok("send", "M1", "First")

    repo.ok("interrupt", "M1")
    settle(repo)
    assert len(turns(repo)) == 1

    repo.go()
    repo.ok("send", "M1", "Second")
    settle(repo)
    assert "First" in repo.said("turn") and "Second" in repo.said("turn")


def test_an_agent_outlives_the_terminal_that_started_it(repo):
    employ(repo, f"{LISTEN}{HOLD}echo Still here")
    terminal = repo.start("spawn", repo.plan("docs"), "--wait")
    until(lambda: turns(repo))
    follower = repo.start("tail", "M1", "--follow")

    os.killpg(terminal.pid, signal.SIGHUP)
    terminal.wait()
    repo.go()

    assert "Still here" in (json.loads(line)["text"] for line in follower.stdout)
    reaches(repo, "idle")


def test_abandoning_a_mission_stops_its_worker(repo):
    employ(repo, HOLD)
    pid = repo.ok("spawn", repo.plan("docs"))["agent"]["pid"]

    repo.ok("mission", "M1", "--abandon", "--reason", "No need")

    assert not alive(pid)


def test_an_agent_whose_supervisor_died_is_lost_until_it_is_adopted(repo):
    employ(repo, f'{LISTEN}[ -e "$OUT/go" ] && exit\n{leave_a_stubborn_child(repo)}{HOLD}')
    supervisor = repo.ok("spawn", repo.plan("docs"))["agent"]["supervisor_pid"]
    child = int(repo.said("child"))

    kill(supervisor)
    reaches(repo, "lost")
    repo.refused("worker-stale", "preflight", "M1")
    assert "tower adopt" in repo.run("doctor").stdout

    assert [it["state"] for it in repo.ok("adopt")["agents"]] == ["interrupted"]
    assert not alive(child)
    repo.go()
    repo.ok("send", "M1", "Go on")
    reaches(repo, "idle")


def test_a_silent_agent_is_flagged_and_left_running(repo):
    employ(repo, HOLD, "stale_after = 0.01")
    pid = repo.ok("spawn", repo.plan("docs"))["agent"]["pid"]

    until(lambda: "working (silent)" in repo.run("roster").stdout)

    assert alive(pid)
