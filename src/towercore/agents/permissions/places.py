"""Whether a path that an agent names is plainly inside a folder."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Place:
    roots: Sequence[Path]
    cwd: Path
    """What relative paths start from."""

    def holds(self, name: str) -> bool:
        """False for any path through `..`, a symbolic link or `.git`, wherever it would end."""
        if name.startswith("~") or "\0" in name:
            return False
        path = self.cwd / name
        # The root itself may lie behind a link, as the temporary folder does on macOS.
        for root in (*self.roots, *map(Path.resolve, self.roots)):
            if path.is_relative_to(root):
                parts = path.relative_to(root).parts
                steps = (root.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
                barred = any(part.lower() in ("..", ".git") for part in parts)
                return not barred and not any(map(os.path.islink, steps))
        return False

    def holds_argument(self, word: str) -> bool:
        """Takes any argument for a path, and a flag's value too, since we cannot know which are."""
        if word.startswith("--"):
            return self.holds(word.partition("=")[2])
        if word.startswith("-"):
            # A value may be joined to any letter of `-abc`.
            letters = len(re.split(r"[^A-Za-z]", word[1:])[0])
            return all(self.holds(word[start:]) for start in range(1, letters + 2))
        return self.holds(word)
