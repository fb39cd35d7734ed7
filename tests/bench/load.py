"""32 noisy agents in `auto` mode, with agents and supervisors killed at random: load.py [SECONDS]"""

import json
import os
import random
import re
import signal
import sys
import time
from collections import Counter
from contextlib import suppress

import psutil
from rig import TOWER, Terminal, ms, sealed_repo, show
from sandbox import processes_under, until, write

from towercore.workspace.project import Project

AGENTS = 32
AGENT = """import os, random, subprocess, sys, time
mission, out = os.environ["TOWER_MISSION"], os.environ["OUT"]
def heard(text):
    with open(f"{out}/heard", "a") as file:
        file.write("".join(f"{word}\\n" for word in text.split() if word.startswith("letter-")))
heard(sys.stdin.read())
os.makedirs(mission, exist_ok=True)
lock = subprocess.check_output(["git", "rev-parse", "--git-path", "index.lock"], text=True).strip()
for stale in (lock, lock.replace("index", "HEAD")):
    os.path.exists(stale) and os.remove(stale)
end = time.time() + random.uniform(60, 180)
while True:
    with open(f"{mission}/work", "a") as file:
        file.write("more\\n")
    subprocess.run("git add -A && git commit -qm Work", shell=True)
    if time.time() > end or os.path.exists(f"{out}/go"):
        break
    for tick in range(random.randint(30, 70)):
        print("\\n".join(f"step {tick}.{line} of the work is done" for line in range(10)), flush=True)
        time.sleep(0.1)
subprocess.run(["tower", "complete", mission, "--report", "Done."])
"""


def measure(seconds=600):
    random.seed(1)
    with sealed_repo(2000) as repo:
        write(repo.out, {"agent.py": AGENT, "heard": ""})
        command = json.dumps([sys.executable, "-IS", str(repo.out / "agent.py")])
        repo.configure(f'[spawn]\nworker = "bot"\nmax_live_workers = {AGENTS}\n[ui]\nnotify = false')
        repo.configure(f'[agents.bot]\nprotocol = "command"\ncommand = {command}')
        repo.check("true")
        operator = Operator(repo)
        operator.keep_busy()
        repo.ok("mode", "auto")
        with Terminal([TOWER], repo.path) as terminal:
            until(lambda: len(operator.running()) >= AGENTS - 2, 300)
            keys, memory, running = operator.watch(terminal, seconds)
            repo.go()
            until(operator.wind_down, 900)
        until(lambda: not processes_under(repo.out))
        repo.ok("mode", "manual")
        repo.ok("teardown")
        return [
            ("Agents running, at the median", f"{sorted(running)[len(running) // 2]}", "32"),
            (
                "Key to paint: median, 95th percentile",
                f"{ms(keys[len(keys) // 2])}, {ms(keys[len(keys) * 95 // 100])}",
                "50 ms",
            ),
            ("The control room's memory at each fifth of the run", f"{', '.join(memory)} MB", "levels off"),
            *operator.account(),
        ]


class Operator:
    def __init__(self, repo):
        self.repo, self.project = repo, Project.open(repo.path)
        self.letters = self.kills = 0

    def running(self):
        return [agent for agent in self.project.roster() if agent.state == "working"]

    def keep_busy(self):
        """Plans missions as others land, and tells agents that have stopped to go on."""
        store = self.project.store
        unfinished = [mission for mission in store.missions.live() if mission.phase != "completed"]
        for _ in range(AGENTS + 2 - len(unfinished)):
            self.repo.plan(f"M{store.last_number('M') + 1}/**")
        self.wake_the_stopped()

    def wake_the_stopped(self):
        active = {it.id for it in self.project.store.missions.live() if it.phase == "active"}
        mailed = {message.to for message in self.project.store.messages.live() if message.wakes}
        for agent in self.project.roster():
            if agent.state == "lost" and agent.crashes >= 5:  # the autopilot has given it up
                self.repo.tower("adopt")
            if agent.mission_id in active and not agent.running and agent.name not in mailed:
                self.repo.tower("send", agent.name, "Go on.")

    def disturb(self):
        if agent := random.choice(self.running() or [None]):
            if self.repo.tower("send", agent.name, f"letter-{self.letters + 1}")["ok"]:
                self.letters += 1
            if random.random() < 0.5:
                with suppress(ProcessLookupError):
                    os.kill(random.choice([agent.pid, agent.supervisor_pid]), signal.SIGKILL)
                    self.kills += 1

    def watch(self, terminal, seconds):
        def cursor():
            return re.findall(r"(?m)^│▌[^M│]*(M\d+|finished)", terminal.screen())[:1]

        terminal.press("7")
        terminal.press("1")
        process, started = psutil.Process(terminal.pid), time.monotonic()
        keys, memory, running = [], {}, []
        while (elapsed := time.monotonic() - started) < seconds:
            self.keep_busy()
            self.disturb()
            running.append(len(self.running()))
            memory[int(5 * elapsed / seconds)] = f"{process.memory_info().rss / 1e6:.0f}"
            terminal.press("g")
            for key in "jjjjjk":
                time.sleep(0.6)
                keys.append(terminal.seconds_to_paint(key, cursor))
        return sorted(keys), memory.values(), running

    def wind_down(self):
        self.wake_the_stopped()
        time.sleep(1)
        return not self.project.store.missions.live()

    def account(self):
        repo, store = self.repo, self.project.store
        heard = Counter((repo.out / "heard").read_text().split())
        lost, doubled = self.letters - len(heard), sum(count > 1 for count in heard.values())
        whole = [event["seq"] for event in repo.events()] == list(range(1, store.events.last() + 1))
        worktrees = len(repo.git("worktree", "list").splitlines()) - 1
        errors = (repo.state / "logs/errors.log").read_text().count("Traceback")
        return [
            (
                "Missions planned, landed; kills; crashes",
                f"{store.last_number('M')}, {repo.landings()}; {self.kills}; {errors}",
                "all landed",
            ),
            ("Messages sent, lost, doubled", f"{self.letters}, {lost}, {doubled}", "none lost or doubled"),
            (
                "Events",
                f"{store.events.last():,}, {'each' if whole else 'NOT each'} once and in order",
                "each once",
            ),
            ("Processes, worktrees left over", f"{len(processes_under(repo.out))}, {worktrees}", "none"),
        ]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
