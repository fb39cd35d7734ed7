"""Every command and MCP tool, on a small repository and on one of 200,000 files."""

import asyncio
import json
import os
import re
import shlex
import statistics
import time
from collections import defaultdict

from mcp import ClientSession, StdioServerParameters, stdio_client
from rig import TOWER, Terminal, ms, sealed_repo, show, timed
from sandbox import HOLD, write

SIZES = (200, 200_000)
ROUNDS = 3
COMMANDS = """\
--help
plan --title Change --scope new{n}/** --task Do
spawn {m} --manual
mission {m} --task-done 1
commit {m} -m Change
spawn {m} --agent bot
roster
tail {m}
send {m} Hello
interrupt {m}
complete {m} --report Done
status --json
status
diff {m}
review {m} --verdict merge
preflight {m}
rebase {m}
test {m}
batch create {m}
merge {m}
batch close B{n}
teardown {m}
inbox
log
mode
config
doctor
finding add --title Noticed
finding list
lease acquire L{n}
lease list
import add ../state.json
"""
TOOLS = {
    "status": {},
    "diff": {"mission": "M4"},
    "preflight": {"mission": "M4"},
    "roster": {},
    "log": {},
    "inbox": {},
    "send": {"to": "tower", "text": "Hello"},
    "finding_add": {"title": "Noticed"},
    "finding_list": {},
    "propose": {"missions": [{"title": "More", "scope": ["more/**"]}]},
    "config": {},
    "doctor": {},
}


def measure():
    small, large = map(_times, SIZES)
    return [(what, f"{ms(small[what])}, {ms(large[what])}", "") for what in small]


def _times(files):
    times = defaultdict(list)
    with sealed_repo(files) as repo:
        repo.check("true")
        repo.agent("bot", HOLD)
        write(repo.out, {"state.json": json.dumps({"version": 1, "missions": []})})
        for n in range(1, ROUNDS + 1):
            for line in COMMANDS.splitlines():
                if line.startswith("commit"):
                    write(repo.ok("status", f"M{n}")["mission"]["worktree"], {f"new{n}/a.py": "A = 1\n"})
                elif line.startswith("rebase"):
                    repo.commit({f"moved{n}": ""})
                words = shlex.split(line.format(n=n, m=f"M{n}"))
                name = re.match(r"[a-z-]+( [a-z]+\b| --json| --manual)?", line.replace(" {m}", ""))[0]
                times[f"`tower {name}`"].append(timed([TOWER, *words], repo.path))
        repo.ready("last/**", {"last/a.py": "A = 1\n"})
        asyncio.run(_call_tools(repo, times))
        for _ in range(ROUNDS):
            with Terminal([TOWER], repo.path) as terminal:
                times["Control room: start to missions listed"].append(
                    terminal.seconds_to_show("A change", terminal.started)
                )
                terminal.seconds_to_show("untested")
                for what, key, text in (("the diff", "5", "A = 1"), ("the form for a mission", "n", "Scope")):
                    time.sleep(2)
                    terminal.press(key)
                    times[f"Control room: open {what}"].append(terminal.seconds_to_show(text))
    return {what: statistics.median(seconds) for what, seconds in times.items()}


async def _call_tools(repo, times):
    server = StdioServerParameters(command=TOWER, args=["mcp"], cwd=repo.path, env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        for name, arguments in [*TOOLS.items()] * ROUNDS:
            started = time.perf_counter()
            assert not (answer := await session.call_tool(f"tower_{name}", arguments)).is_error, answer
            times[f"MCP `tower_{name}`"].append(time.perf_counter() - started)


if __name__ == "__main__":
    show(measure())
