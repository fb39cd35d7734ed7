"""A small ACP agent that does as a JSON script says: `fake_acp_agent.py SCRIPT`.

The script's `prompts` holds a list of steps for each prompt, counted across runs; `replies` overrides the
reply to a method, and `replay` holds the updates for a load. What it is sent is logged beside the script.
"""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(sys.argv[1])
LOG = SCRIPT.with_suffix(".log")
OPTIONS = [
    {"optionId": name, "name": name, "kind": kind}
    for name, kind in [("for-good", "allow_always"), ("no", "reject_once"), ("yes", "allow_once")]
]
REPLIES = {
    "initialize": {"result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}},
    "session/new": {"result": {"sessionId": f"conversation-{os.getpid()}"}},
}


def send(to=sys.stdout, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=to, flush=True)


def update(change):
    send(method="session/update", params={"sessionId": "any", "update": change})


def receive():
    line = sys.stdin.readline() or sys.exit()
    with LOG.open("a") as log:
        log.write(line)
    return json.loads(line)


def serve_until(wanted):
    while True:
        message, script = receive(), json.loads(SCRIPT.read_text())
        method = message.get("method")
        if method == "session/load":
            for change in script.get("replay", []):
                update(change)
        reply = (REPLIES | script.get("replies", {})).get(method, {"result": {}})
        if method == "session/prompt":
            number = LOG.read_text().count('"method":"session/prompt"') - 1
            send(id=message["id"], **play(script["prompts"][number]))
        elif method and "id" in message and reply:
            send(id=message["id"], **reply)
        if wanted(message):
            return message


@functools.cache
def tools():
    """Starts the MCP server that the client named, and gives a function that makes a request of it."""
    sent = (json.loads(line).get("params", {}) for line in LOG.read_text().splitlines())
    (given,) = [params["mcpServers"] for params in sent if "mcpServers" in params][-1]
    env = os.environ | {variable["name"]: variable["value"] for variable in given["env"]}
    pipe = subprocess.PIPE
    server = subprocess.Popen([given["command"], *given["args"]], env=env, stdin=pipe, stdout=pipe, text=True)

    def request(method, params):
        send(server.stdin, id=method, method=method, params=params)
        return json.loads(server.stdout.readline())["result"]

    client = {"name": "fake", "version": "1"}
    request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
    send(server.stdin, method="notifications/initialized")
    request("tools/list", {})
    return request


def play(steps):
    for action, value in steps:
        match action:
            case "say":
                update({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": value}})
            case "update":
                update(value)
            case "ask":
                params = {"sessionId": "any", "toolCall": value, "options": OPTIONS}
                send(id="asking", method="session/request_permission", params=params)
                serve_until(lambda message: message.get("id") == "asking")
            case "wait for":
                serve_until(lambda message, method=value: message.get("method") == method)
            case "use":
                result = tools()("tools/call", {"name": value[0], "arguments": value[1]})
                assert not result["isError"], result
            case "shell":
                subprocess.run(value, shell=True, check=False, stdin=subprocess.DEVNULL)
            case "exit":
                sys.exit(value)
            case "reply":
                return value
    return {"result": {"stopReason": "end_turn"}}


serve_until(lambda _: False)
