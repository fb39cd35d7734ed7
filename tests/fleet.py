"""What the tests of agents and of the autopilot share."""

import json
import os
import signal

from acp_script import Script
from sandbox import alive, processes_under, until

LISTEN = 'cat > "$OUT/turn"; cat "$OUT/turn" >> "$OUT/heard"; echo "$TOWER_AGENT" >> "$OUT/turns"\n'
"""Shell that keeps its prompt: the latest in `turn`, and all of them in `heard`."""


def employ(repo, script, settings=""):
    """Makes a shell script the agent for every role. `settings` goes in `[spawn]`."""
    repo.agent("bot", script)
    repo.configure(f'[spawn]\nworker = "bot"\n{settings}')


def employ_acp(repo, settings=""):
    script = Script(repo.out)
    repo.configure(
        f'[agents.fake]\ncommand = {json.dumps(script.command)}\n[spawn]\nworker = "fake"\n{settings}'
    )
    return script


def agent(repo, name="worker-m1"):
    return next(it for it in repo.ok("roster", "--all")["agents"] if it["name"] == name)


def reaches(repo, state, name="worker-m1"):
    until(lambda: repo.agent_state(name) == state)


def turns(repo):
    """Who has had a turn of `LISTEN`, in order."""
    path = repo.out / "turns"
    return path.read_text().split() if path.exists() else []


def inbox(repo):
    return [(it["kind"], it["body"]) for it in repo.ok("inbox")["messages"]]


def settle(repo):
    """Waits until no process is left, so that nothing more can happen."""

    def none_left():
        # A process may start its successor and end while the list is being read.
        return not any(processes_under(repo.out) for _ in range(3))

    until(none_left, seconds=120)


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    until(lambda: not alive(pid))
