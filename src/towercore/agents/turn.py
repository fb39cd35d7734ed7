"""What the supervisor and a protocol driver promise each other for one turn."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from towercore.config.settings import AgentSettings, Settings
from towercore.model.agent import Role
from towercore.model.transcript import Entry


@dataclass(frozen=True)
class Turn:
    role: Role
    agent: AgentSettings
    """The preset with the operator's overrides laid over it."""
    command: list[str]
    cwd: Path
    env: Mapping[str, str]
    prompt: str
    session_id: str | None
    """The conversation to go on with, if there is one."""
    tools_command: list[str]
    """Starts Tower's MCP server."""
    tools_env: Mapping[str, str]
    """Carries the agent's identity to that server."""
    tool_names: frozenset[str]
    """The tools that it offers this role, such as `tower_commit`."""
    attachments_dir: Path
    """Holds files sent to the agent, which it may read."""
    session_cost_usd: float = 0
    """The conversation's cost as the agent last gave it."""


@dataclass(frozen=True)
class Outcome:
    failure: str | None = None
    """The agent's own words for what went wrong, and the fix."""
    rate_limited: bool = False
    last_words: str = ""


class Host(Protocol):
    """The supervisor, as a driver sees it."""

    def started(self, pid: int) -> None:
        """The agent's process exists."""

    def prompted(self, session_id: str | None) -> None:
        """The agent is being given the prompt, in this conversation."""

    def record(self, entry: Entry) -> None: ...

    def used(
        self, *, cost_usd: float = 0, context: tuple[int, int] | None = None, session_cost_usd: float = 0
    ) -> None:
        """`cost_usd` is what was spent since the last call; `context` is tokens used and available.

        `session_cost_usd`, unless it is zero, is to be kept for the next `Turn`.
        """

    def settings(self) -> Settings | None:
        """The config as it is now, or None while it is broken."""

    async def ask(self, question: str, prefix: str | None) -> bool:
        """Puts a permission request in the inbox and waits. Cancelling withdraws it."""


class Driver(Protocol):
    """Made as `Driver(turn, host)`, and used once."""

    async def run(self) -> Outcome:
        """Returns once every process of the turn is gone. Raises `OSError` if the program cannot be run."""

    async def steer(self, text: str) -> bool:
        """Adds text to the running turn. False if the agent did not take it."""

    def stop(self) -> None:
        """Makes `run` return within a few seconds, at whatever stage it is."""
