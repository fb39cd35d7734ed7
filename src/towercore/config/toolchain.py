"""What detection is given, and what it finds."""

from collections.abc import Callable
from dataclasses import dataclass

Read = Callable[[str], str]
"""The text of a tracked file, or nothing."""


@dataclass(frozen=True)
class Toolchain:
    name: str
    test: str | None
    setup: str | None = None
    keep: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
