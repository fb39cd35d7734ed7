"""A model server on loopback that plays scenes, so that real agent programs do known things."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agents.wire_formats import BY_PATH, Responses, server_sent


@dataclass
class Scene:
    """Starts when a prompt holds every cue. A step is a `Call`, closing words, or a function giving one."""

    cues: tuple
    steps: tuple
    results: list = field(default_factory=list)
    """What each call gave back to the model."""
    prompts: str = ""
    """All that the model had been told, in this turn and before."""
    model: str = ""


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scenes = []
        self.refusal = None
        """An HTTP status and a message, to give in place of every reply."""
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def on(self, *cues, play):
        self.scenes.append(Scene(cues, tuple(play)))
        return self.scenes[-1]

    def reply_to(self, heard, model):
        """The step follows from the conversation alone, because agents repeat requests and add their own."""
        for at, (kind, text) in reversed(list(enumerate(heard))):
            cued = [scene for scene in self.scenes if all(cue in text for cue in scene.cues)]
            if kind == "user" and cued:
                scene = cued[-1]
                results = [text for kind, text in heard[at:] if kind == "result"]
                if len(results) >= len(scene.results):
                    scene.results, scene.model = results, model
                    scene.prompts = "\n".join(text for kind, text in heard if kind == "user")
                step = scene.steps[len(results)] if len(results) < len(scene.steps) else "That is all."
                return step() if callable(step) else step
        return "Nothing is scripted for that."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        wire = next((wire for ending, wire in BY_PATH.items() if path.endswith(ending)), None)
        if refusal := self.server.refusal or (not wire and (404, "No such endpoint")):
            status, message = refusal
            error = {"type": "error", "error": {"code": status, "message": message}}
            return self._send(status, "application/json", json.dumps(error).encode())
        # Requests for a title and the like offer no tools or, from Codex, ask for a format.
        aside = request.get("text", {}).get("format") if wire is Responses else not request.get("tools")
        heard = list(wire.heard(request))
        reply = "An aside" if aside else self.server.reply_to(heard, request.get("model", path))
        return self._send(200, "text/event-stream", b"".join(map(server_sent, wire.events(reply))))

    def _send(self, status, content_type, body):
        with suppress(ConnectionError):  # the agent was interrupted
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
