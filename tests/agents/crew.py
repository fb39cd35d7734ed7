"""Real agent programs at work in a test repository, as their operator sees them."""

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import sandbox
from agents import installs

PATIENCE = 600
"""Seconds. A real agent may take a minute just to start, on a loaded machine."""
until = partial(sandbox.until, seconds=PATIENCE)


def enlist(program, model):
    """Puts the fresh install first on PATH, and points it at the model."""
    assert installs.is_installed(program.name)
    folders = (installs.program(program.name).parent, installs.node_folder(), os.environ["PATH"])
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    os.environ.update(program.connect(Path(os.environ["HOME"]), model.url))


class Agent:
    def __init__(self, repo, name):
        self.repo, self.name = repo, name

    def __getitem__(self, field):
        # A process of its own, because the model's threads ask too.
        agents = self.repo.finish(self.repo.start("roster", "--all"))["agents"]
        return next(agent[field] for agent in agents if agent["name"] == self.name)

    def writes(self, program, path, content):
        """A step for the model. Some programs want a whole path, which is unknown until the agent starts."""
        return lambda: program.write(Path(self["cwd"], path), content)

    def transcript(self, *kinds):
        entries = map(json.loads, self.repo.run("tail", self.name, "--json").stdout.splitlines())
        return [entry for entry in entries if not kinds or entry["kind"] in kinds]

    def story(self):
        return self.repo.run("tail", self.name).stdout

    def works_until(self, condition):
        """Fails at once, with the transcript, if the agent stops or asks first."""

        def holds():
            state, value = self.repo.agent_state(self.name), condition()
            assert value or state in ("starting", "working"), f"{state}\n{self.story()}"
            return value

        return until(holds)

    def becomes(self, *states):
        self.works_until(lambda: self.repo.agent_state(self.name) in states)

    def asks(self):
        self.becomes("waiting")
        messages = self.repo.ok("inbox")["messages"]
        (question,) = (it for it in messages if it["kind"] == "permission" and not it["answer"])
        return question

    def is_answered(self, question, answer):
        self.repo.ok("answer", question["id"], answer)
        until(lambda: self.repo.agent_state(self.name) != "waiting")

    def is_woken(self, text):
        turns = self.turns()
        self.repo.ok("send", self.name, text)
        until(lambda: self.turns() > turns)

    def turns(self):
        return sum(event["actor"] == self.name for event in self.repo.events("turn-started"))


def running(repo, word=""):
    """The test's processes that have `word` as an argument, or all of them."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # Not by `OUT`, which Codex withholds from its MCP servers.
            ours = process.environ().get("HOME") == str(repo.out / "home") and process.pid != os.getpid()
            if ours and (not word or word in process.cmdline()):
                found.append(process)
    return found
