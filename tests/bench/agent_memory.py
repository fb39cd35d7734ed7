"""The memory of Tower's own processes for each agent."""

import json
from collections import Counter
from contextlib import suppress

import psutil
from rig import sealed_repo, show

# isort: split
from acp_script import Script
from sandbox import HOLD, processes_under, until

PARTS = {"supervisor": "agents.supervisor", "keeper": "keeper.py", "MCP server": "agents.mcp_server"}
FLEET = 4


def measure():
    with sealed_repo(200) as repo:
        return _measure(repo)


def _measure(repo):
    _start_worker(repo, 1)
    alone = _pss(repo, agents=1)
    for number in range(2, FLEET + 1):
        _start_worker(repo, number)
    together = _pss(repo, agents=FLEET)

    repo.go()
    until(lambda: {agent["state"] for agent in repo.ok("roster")["agents"]} == {"idle"})
    left = processes_under(repo.out)
    return [
        ("Tower's PSS for one running agent", alone, "120 MB"),
        (f"Tower's PSS for each of {FLEET} agents", together, "120 MB"),
        ("Processes left for idle agents", str(len(psutil.wait_procs(left, timeout=30)[1])), "0"),
    ]


def _start_worker(repo, number):
    """Returns when it has used the tools that a worker does, and so has loaded all that they need."""
    folder = repo.out / f"script-{number}"
    folder.mkdir()
    script = Script(folder)
    steps = [
        ("shell", f"mkdir part-{number} && seq 1000 > part-{number}/work"),
        ("use", ["tower_status", {}]),
        ("use", ["tower_commit", {"message": "Do the work"}]),
        ("use", ["tower_diff", {}]),
        ("use", ["tower_complete", {"report": "Done."}]),
        ("shell", HOLD),
    ]
    script.plays(steps)
    repo.configure(f"[agents.fake-{number}]\ncommand = {json.dumps(script.command)}")
    mission = repo.plan(f"part-{number}/**")
    repo.ok("spawn", mission, "--agent", f"fake-{number}")
    until(lambda: mission["status"] == "completed")


def _pss(repo, agents):
    megabytes = Counter()
    for process in processes_under(repo.out):
        with suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            for part in (part for part, word in PARTS.items() if word in command):
                megabytes[part] += process.memory_full_info().pss / 1e6 / agents
    assert megabytes.keys() == PARTS.keys()
    return f"{megabytes.total():.0f} MB ({', '.join(f'{part} {megabytes[part]:.0f}' for part in PARTS)})"


if __name__ == "__main__":
    show(measure())
