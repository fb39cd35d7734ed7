"""One tool call, pieced together from its updates, and what it would really do.

Titles are for people, and in most agents the model can choose them. So a tool is known by the fields
that the agent's program fills in, which differ from one agent to the next.
"""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path

from towercore.agents.acp import Json
from towercore.agents.permissions.rules import Action, Request
from towercore.agents.turn import Turn
from towercore.model import limits
from towercore.model.transcript import Edit, Entry

SERVER = "tower"

_ACTIONS: dict[str, Action] = {
    "think": "think",
    "read": "read",
    "search": "read",
    "edit": "edit",
    "delete": "edit",
    "move": "edit",
}
_PATH_KEYS = ("path", "file_path", "filePath", "notebook_path", "source", "destination")
_FOLDER_KEYS = ("cwd", "workdir", "directory", "dir_path")
_MORE_THAN_A_COMMAND = {"additionalPermissions", "url", "env"}
_GEMINI_FOLDER = re.compile(r"\[(?:current working directory .*?|in (.*?))\](?: \(| \[|$)")
_FENCED = re.compile(r"```\w*\n(.*)\n```\s*", re.DOTALL)
_OUTPUT_CHARACTERS = 16 * limits.KIB
_EDIT_CHARACTERS = 512 * limits.KIB


class ToolCall:
    def __init__(self, call_id: str, turn: Turn) -> None:
        self.id, self._turn = call_id, turn
        self.status = "pending"
        self._kind = "other"
        self._name = ""
        self._first_title = self._title = ""
        self._meta: Json = {}
        self._arguments: Json = {}
        self._paths: dict[str, None] = {}
        self._edits: list[Edit] = []
        self._text = self._output = ""

    def absorb(self, update: Json) -> None:
        meta, content = update.get("_meta") or {}, update.get("content") or []
        self._meta |= meta
        self.status = update.get("status") or self.status
        self._name = update.get("name") or meta.get("toolName") or self._name
        self._title = update.get("title") or self._title
        self._first_title = self._first_title or self._title
        if update.get("kind") not in (None, "other"):
            self._kind = update["kind"]

        self._text = _text_in(content) or self._text
        if isinstance(arguments := update.get("rawInput"), dict):
            self._arguments |= arguments
        elif self._turn.agent.tool_title and "sessionUpdate" in update and self.status == "pending":
            with suppress(ValueError, TypeError):  # Kimi streams the arguments as text
                self._arguments = dict(json.loads(self._text))

        diffs = [part for part in content if part.get("type") == "diff"]
        named = [place["path"] for place in (*(update.get("locations") or []), *diffs)]
        self._paths |= dict.fromkeys(named)
        if diffs:
            self._edits = [
                Edit(path=self._relative(diff["path"]), old=diff.get("oldText"), new=diff["newText"])
                for diff in diffs
                if len(diff.get("oldText") or "") + len(diff["newText"]) <= _EDIT_CHARACTERS
            ]

        self._output += (meta.get("terminal_output_delta") or {}).get("data", "")
        if self.ended:
            self._output = _text_in(content) or self._output or _raw_text(update.get("rawOutput"))
        self._output = self._output[-_OUTPUT_CHARACTERS:]

    @property
    def ended(self) -> bool:
        return self.status in ("completed", "failed")

    @property
    def taking_shape(self) -> bool:
        """The model is still writing the arguments, and the title is a placeholder."""
        return self.status == "pending" and not self._arguments

    def request(self) -> Request:
        if server_and_tool := self._mcp_tool():
            server, tool = server_and_tool
            return Request("tower", tool) if server == SERVER else Request("other", f"{server}: {tool}")
        if self._kind == "execute":
            return self._command() or Request("other", self._description())
        given = (self._arguments.get(key) for key in _PATH_KEYS)
        paths = [*self._paths, *(path for path in given if path and isinstance(path, str))]
        action = _ACTIONS.get(self._kind, "other")
        return Request(action, self._description(), tuple(dict.fromkeys(map(self._relative, paths))))

    def entry(self) -> Entry:
        request = self.request()
        title = self._title.replace(f"{self._turn.cwd}/", "")
        if request.action in ("tower", "run"):
            title = request.subject
        elif request.action == "edit" and request.paths:
            title = f"Edit {', '.join(request.paths)}"
        entry = Entry(kind="tool", id=self.id, text=title[: limits.KIB], status="running")
        if self.ended:
            entry["status"] = "completed" if self.status == "completed" else "failed"
            fenced = _FENCED.fullmatch(self._output)
            if output := (fenced[1] if fenced else self._output).rstrip():
                entry["output"] = output
            if self._edits and self.status == "completed":
                entry["edits"] = self._edits
        return entry

    def _mcp_tool(self) -> tuple[str, str] | None:
        if gemini := (self._meta.get("gemini-cli") or {}).get("mcp"):
            return gemini["server_name"], gemini["tool_name"]
        if self._meta.get("is_mcp_tool_call"):  # Codex
            return self._arguments["server"], self._arguments["tool"]
        if named := re.fullmatch(r"mcp__(.+?)__(.+)", self._name):
            return named[1], named[2]
        pattern = self._turn.agent.tool_title
        if pattern and self._kind == "other" and not self._name:
            for tool in self._turn.tool_names:
                if self._first_title == self._title == pattern.replace("{tool}", tool):
                    return SERVER, tool
        return None

    def _command(self) -> Request | None:
        command = self._arguments.get("command")
        folder = next(filter(None, map(self._arguments.get, _FOLDER_KEYS)), ".")
        if isinstance(command, list):
            command = shlex.join(map(str, command))
        elif self.id.startswith("run_shell_command") and not self._arguments:
            # Gemini gives the command only as the title, and the folder only in the text.
            where = _GEMINI_FOLDER.match(self._text)
            command, folder = self._title, (where and where[1]) or "."
        if not isinstance(command, str) or any(map(self._arguments.get, _MORE_THAN_A_COMMAND)):
            return None
        return Request("run", command, folder=self._relative(str(folder)))

    def _description(self) -> str:
        """All that is known, since the operator may have to judge by it."""
        name = self._name if self._name not in self._title else ""
        arguments = json.dumps(self._arguments, ensure_ascii=False) if self._arguments else ""
        return " ".join(filter(None, (name, self._title, arguments)))[: 4 * limits.KIB] or "an unnamed tool"

    def _relative(self, name: str) -> str:
        path = Path(name)
        return str(path.relative_to(self._turn.cwd)) if path.is_relative_to(self._turn.cwd) else name


def _text_in(content: list[Json]) -> str:
    blocks = (part.get("content", part) for part in content)
    return "\n".join(block["text"] for block in blocks if block.get("type") == "text")


def _raw_text(output: object) -> str:
    if isinstance(output, dict):  # the result of an MCP call, as Codex gives it
        error = output.get("error")
        return str(error) if error else _text_in((output.get("result") or {}).get("content") or [])
    return output if isinstance(output, str) else ""
