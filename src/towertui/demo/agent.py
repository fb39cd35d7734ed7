"""The demo's scripted agent. No model is involved: it plays `missions.toml`, with real files and commands."""

import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from typing import Any

_DIM, _GREEN, _BOLD, _PLAIN = "\x1b[2m", "\x1b[32m", "\x1b[1m", "\x1b[0m"
MISSION = os.environ.get("TOWER_MISSION", "")


def say(text: str, look: str = "") -> None:
    sys.stdout.write(f"{look}{text}{_PLAIN}\n")
    sys.stdout.flush()
    time.sleep(0.5 * float(sys.argv[1]))


def tower(*arguments: str, stdin: str = "") -> None:
    say(f"$ tower {' '.join(arguments)[:56]}", _DIM)
    done = subprocess.run(["tower", *arguments], input=stdin, text=True, capture_output=True)
    if done.returncode:
        say(done.stdout + done.stderr)


def play(turn: dict[str, Any], tasks: int) -> None:
    for line in turn.get("say", ()):
        say(line)
    for name, text in turn.get("write", {}).items():
        Path(name).write_text(text)
        say(f"wrote {name}", _GREEN)
    if turn.get("log"):
        with Path("CHANGELOG.md").open("a") as changelog:
            changelog.write(f"- {turn['log']}\n")
    if turn.get("commit"):
        deliver(turn["commit"], turn["report"], tasks)


def deliver(subject: str, report: str, tasks: int = 0) -> None:
    say("$ python -m unittest", _DIM)
    subprocess.run([sys.executable, "-m", "unittest"])
    # With Git itself, as an agent may: `tower commit` would refuse a file that is out of scope.
    say(f"$ git commit -m '{subject}'", _DIM)
    subprocess.run(["git", "add", "--all"])
    subprocess.run(["git", "commit", "--quiet", "--message", subject], stdout=subprocess.DEVNULL)
    if tasks:
        tower("mission", MISSION, *(f"--task-done={number + 1}" for number in range(tasks)))
    subprocess.run(["tower", "inbox"], stdout=subprocess.DEVNULL)
    tower("complete", MISSION, "--report", report)
    say(report, _BOLD)


def resolve_conflict() -> bool:
    lines = (changelog := Path("CHANGELOG.md")).read_text().splitlines(keepends=True)
    kept = [line for line in lines if not line.startswith(("<<<<<<<", "=======", ">>>>>>>"))]
    if kept != lines:
        say("Both sides added a line to the changelog. I will keep both.")
        changelog.write_text("".join(kept))
    return kept != lines


def work(script: dict[str, Any], mail: str) -> None:
    resolved = resolve_conflict()
    turns = (it for it in script.get("turns", ()) if not ("unless" in it and Path(it["unless"]).exists()))
    if turn := next((turn for turn in turns if turn.get("when", "") in mail), None):
        play(turn, len(script["tasks"]))
    elif resolved:
        deliver("Merge main, keeping both changelog lines", "The conflict is resolved.")
    else:
        say("I am only a script, and I have no lines for that.")


def review(script: dict[str, Any]) -> None:
    say("Reading the diff against the mission's tasks.")
    objection = script.get("objection")
    if objection and objection["until"] not in Path(objection["path"]).read_text():
        item = f"p1:{objection['path']}:{objection['line']}:{objection['text']}"
        tower("review", MISSION, "--verdict", "fix-then-merge", "--item", item)
    else:
        tower("review", MISSION, "--verdict", "merge", "--summary", "It does what was asked, and is tested.")


def main() -> None:
    scripts = tomllib.loads(Path(__file__).with_name("missions.toml").read_text())["missions"]
    script = dict(enumerate(scripts, 1)).get(int(MISSION[1:] or 0), {})
    mail = "".join(sys.stdin.read().partition("## Message from")[1:])
    say("(a scripted agent: no model is involved)", _DIM)
    if os.environ["TOWER_ROLE"] == "planner":
        say("A real planner would read the code. This one always proposes the same.")
        tower("plan", "-", stdin='[{"title": "Describe the bakery", "scope": ["README.md"]}]')
    elif os.environ["TOWER_ROLE"] == "reviewer":
        review(script)
    else:
        work(script, mail)


if __name__ == "__main__":
    main()
