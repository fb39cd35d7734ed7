"""Writes scripts for the fake ACP agent, and reads what it was sent."""

import json
import sys
from pathlib import Path

STEERABLE = {"initialize": {"result": {"protocolVersion": 1, "_meta": {"steering": {"supported": True}}}}}


class Script:
    def __init__(self, folder):
        self._path = folder / "script.json"
        self.command = [sys.executable, str(Path(__file__).with_name("fake_acp_agent.py")), str(self._path)]

    def plays(self, *prompts, **rest):
        self._path.write_text(json.dumps({"prompts": prompts, **rest}))

    def _messages(self):
        log = self._path.with_suffix(".log")
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    def methods(self):
        return [message["method"] for message in self._messages() if "method" in message]

    def received(self, method):
        return [message["params"] for message in self._messages() if message.get("method") == method]

    def prompts(self):
        return [params["prompt"][0]["text"] for params in self.received("session/prompt")]

    def answers(self):
        outcomes = [message["result"]["outcome"] for message in self._messages() if "result" in message]
        return [outcome.get("optionId", outcome["outcome"]) for outcome in outcomes]


def asks_to_run(command):
    return "ask", {"toolCallId": command, "kind": "execute", "rawInput": {"command": command}}


def costs(total):
    cost = {"amount": total, "currency": "USD"}
    return "update", {"sessionUpdate": "usage_update", "used": 10, "size": 100, "cost": cost}


def error(code, message):
    return {"error": {"code": code, "message": message}}
