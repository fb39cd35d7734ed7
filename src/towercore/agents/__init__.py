"""Runs agents: the supervisor, the protocols, briefings and the MCP server."""
