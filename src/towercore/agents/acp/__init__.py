"""The Agent Client Protocol: one driver for every agent that speaks it."""

from typing import Any

Json = dict[str, Any]
"""A message as it came. Agents bend the schema, and put what we need in `_meta`."""
