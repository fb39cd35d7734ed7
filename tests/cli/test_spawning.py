import json
import os
from pathlib import Path

from fleet import LISTEN, agent, employ, inbox, reaches, settle, turns
from sandbox import DELIVER, HOLD, codes, until, write


def assert_untouched(repo, mission):
    assert (mission["status"], mission["worktree"]) == ("planned", None)
    assert repo.ok("roster", "--all")["agents"] == []
    assert repo.git("branch", "--list", "tower/*") == ""
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_spawns_that_race_give_each_mission_one_worker_and_its_own_ports(repo):
    employ(repo, 'echo "$TOWER_PORT" > "$OUT/$TOWER_MISSION.port"', "max_live_workers = 10")
    missions = [repo.plan(f"part{number}") for number in range(10)]

    racers = [repo.start("spawn", mission) for mission in (*missions, missions[0], missions[0])]
    answers = [repo.finish(racer) for racer in racers]

    staffed = [it["agent"]["mission_id"] for it in answers if it["ok"]]
    assert sorted(staffed) == sorted(it.id for it in missions)
    assert set().union(*map(codes, answers)) <= {"worker-busy", "takeover-required"}
    ports = [int(repo.said(f"{mission}.port")) for mission in missions]
    assert len({port + offset for port in ports for offset in range(10)}) == 100


def test_a_second_worker_waits_for_the_first_to_rest_and_must_take_over(repo):
    employ(repo, LISTEN + HOLD)
    mission = repo.plan("docs")
    repo.ok("spawn", mission)
    repo.refused("worker-busy", "spawn", mission, "--takeover")
    repo.go()
    reaches(repo, "idle")

    repo.refused("takeover-required", "spawn", mission)
    assert repo.ok("spawn", mission, "--takeover", "--wait")["agent"]["name"] == "worker-m1-2"

    assert repo.agent_state("worker-m1") == "retired"
    assert "done here before you" in repo.said("turn")


def test_mail_that_comes_during_a_takeover_goes_to_the_successor_alone(repo):
    employ(repo, LISTEN)
    mission = repo.plan("docs")
    repo.ok("spawn", mission, "--wait")
    repo.configure('[tests]\nadmission = "spawn"')
    repo.check(HOLD)
    takeover = repo.start("spawn", mission, "--takeover", "--wait")
    until(repo.runs)

    repo.ok("send", mission, "Mind the gap")
    repo.go()

    assert repo.finish(takeover)["ok"]
    assert turns(repo) == ["worker-m1", "worker-m1-2"]
    assert "Mind the gap" in repo.said("turn")


def test_a_takeover_that_fails_leaves_the_old_worker_in_place(repo):
    employ(repo, "true")
    repo.configure('[agents.local]\nprotocol = "command"\ncommand = ["./not-here"]')
    repo.ok("spawn", repo.plan("docs"), "--wait")

    repo.refused("spawn-failed", "spawn", "M1", "--takeover", "--agent", "local")

    assert [(it["name"], it["state"]) for it in repo.ok("roster", "--all")["agents"]] == [
        ("worker-m1", "idle")
    ]


def test_a_new_reviewer_replaces_the_last_one_and_its_checkout(repo):
    employ(repo, "echo scribble >> README.md")
    mission = repo.ready()

    first, second = (repo.ok("spawn", mission, "--role", "reviewer", "--wait")["agent"] for _ in range(2))

    assert [Path(it["cwd"]).exists() for it in (first, second)] == [False, True]
    assert repo.ok("preflight", mission)["blockers"] == []


def test_a_spawn_past_the_limit_leaves_nothing_behind(repo):
    employ(repo, HOLD, "max_live_workers = 1")
    repo.ok("spawn", repo.plan("docs"))
    second = repo.plan("src")

    repo.refused("worker-limit", "spawn", second)

    assert (second["status"], second["worktree"], repo.agent_state("worker-m2")) == ("planned", None, None)


def test_a_program_that_cannot_be_run_leaves_nothing_behind(repo):
    write(repo.out, {"broken": "#!/no/such/interpreter\n"})
    (repo.out / "broken").chmod(0o755)
    programs = {"absent": "no-such-program", "local": "./not-here", "broken": str(repo.out / "broken")}
    mission = repo.plan("docs")

    for name, program in programs.items():
        repo.configure(f'[agents.{name}]\nprotocol = "command"\ncommand = [{json.dumps(program)}]')
        refusal = repo.refused("spawn-failed", "spawn", mission, "--agent", name)
        assert program.removeprefix("./") in refusal["error"]["message"]
        assert_untouched(repo, mission)
    repo.refused("preset-missing", "spawn", mission, "--agent", "nobody")


def test_a_failed_set_up_leaves_nothing_behind(repo):
    employ(repo, "true")
    repo.configure('[worktrees]\nsetup = "echo no network; exit 3"')
    mission = repo.plan("docs")

    assert "no network" in repo.refused("setup-failed", "spawn", mission)["error"]["message"]
    assert_untouched(repo, mission)


def test_a_crash_is_reported_in_the_agents_words_with_the_fix(repo):
    employ(repo, "echo 'Error: not logged in' >&2; exit 7")

    failed = repo.ok("spawn", repo.plan("docs"), "--wait")["agent"]

    assert failed["state"] == "failed"
    assert all(part in failed["reason"] for part in ("code 7", "not logged in", "Log in"))
    assert "not logged in" in inbox(repo)[0][1]
    assert "failed" in repo.run("status").stdout


def test_an_agent_starts_in_a_furnished_worktree_and_outside_the_operators_environment(repo):
    write(repo.out, {"venv/pyvenv.cfg": "", "venv/bin/python": ""})
    write(repo.path, {".env": "KEY=1\n"})
    employ(repo, 'cat .env build/made > "$OUT/files"; env > "$OUT/env"; tower --version > "$OUT/version"')
    repo.configure(
        """[worktrees]\ncopy = [".env"]\nsetup = 'mkdir build; echo "[$VIRTUAL_ENV]" > build/made'"""
    )
    venv = repo.out / "venv"
    active = {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{os.environ['PATH']}"}

    mission = repo.plan("docs")
    repo.ok("spawn", mission, "--wait", env=active)

    seen = dict(line.partition("=")[::2] for line in repo.said("env").splitlines())
    assert [seen[f"TOWER_{it}"] for it in ("AGENT", "MISSION", "ROLE")] == ["worker-m1", "M1", "worker"]
    assert seen["PWD"] == str(mission.tree) and str(venv) not in str(seen)
    assert repo.said("files") == "KEY=1\n[]\n" and repo.said("version").startswith("tower ")


def test_an_idle_agent_has_no_process_and_its_last_words_reach_the_inbox(repo):
    employ(repo, r"printf '\033[1mMetres or feet?\033[0m'")

    repo.ok("spawn", repo.plan("docs"))
    settle(repo)

    assert (agent(repo)["state"], agent(repo)["pid"]) == ("idle", None)
    assert inbox(repo) == [("question", "Metres or feet?")]


def test_a_delivery_asks_nothing_and_is_not_tested_when_admission_is_off(repo):
    employ(repo, DELIVER)
    repo.check("true")
    repo.configure('[tests]\nadmission = "off"')

    assert repo.ok("spawn", repo.plan("M1"), "--wait")["mission"]["status"] == "completed"
    assert (inbox(repo), repo.runs()) == ([], 0)
