"""Serves Tower's tools over MCP on standard input and output: to an agent of Tower's, or to a lead."""

import asyncio
import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp_types import (
    CallToolRequestParams,
    CallToolResult,
    ListToolsResult,
    TextContent,
    Tool,
    ToolAnnotations,
)

from towercore.agents.briefing import template
from towercore.agents.lean import put_off
from towercore.agents.tools import Toolbox
from towercore.model import limits
from towercore.model.agent import LEAD
from towercore.model.errors import Code, TowerError
from towercore.operations.session import Session
from towercore.workspace.project import Project


def _result(answer: dict[str, Any], read_only: bool) -> CallToolResult:
    text = json.dumps(answer, ensure_ascii=False)
    if read_only and len(text) > limits.TOOL_ANSWER_CHARACTERS:
        message = (
            f"The answer has {len(text):,} characters, and the limit is {limits.TOOL_ANSWER_CHARACTERS:,}."
        )
        hint = "Ask for less, with this tool's `stat`, `paths`, `open` or `last`."
        return _result(
            {"ok": False, "error": TowerError(Code.INVALID_ARGUMENT, message, hint).as_json()}, False
        )
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=not answer["ok"])


async def _serve(session: Session) -> None:
    put_off("mcp")
    put_off("mcp.server")
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    toolbox = Toolbox(session)
    offered = toolbox.offered()
    repeatable = {tool.name for tool in offered if tool.read_only} - {"tower_wait"}

    async def list_tools(*_: object) -> ListToolsResult:
        return ListToolsResult(
            tools=[
                Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=ToolAnnotations(read_only_hint=tool.read_only),
                )
                for tool in offered
            ]
        )

    async def call_tool(_: object, call: CallToolRequestParams) -> CallToolResult:
        answer = await asyncio.to_thread(toolbox.call, call.name, call.arguments or {})
        return _result(answer, call.name in repeatable)

    server = Server(
        "tower",
        version=version("towertui"),
        instructions=None if session.actor.spawned else template(session.project, "lead"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def serve(project: Project) -> None:
    asyncio.run(_serve(Session(project, otherwise=LEAD)))


if __name__ == "__main__":
    serve(Project(Path(sys.argv[1])))
