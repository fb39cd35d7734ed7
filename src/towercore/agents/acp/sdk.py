"""What Tower takes from the ACP SDK: its JSON-RPC connection, and none of its models."""

from towercore.agents.lean import put_off

put_off("acp")

from acp.connection import Connection  # noqa: E402
from acp.exceptions import RequestError  # noqa: E402

__all__ = ["Connection", "RequestError"]
