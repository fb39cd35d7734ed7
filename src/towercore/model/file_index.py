"""Tracked files, sorted so that a glob looks only at those under its leading folder."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from towercore.model.scope import Scope


class FileIndex:
    def __init__(self, paths: Iterable[str], ignore_case: bool = False) -> None:
        self._paths = sorted(paths)
        self._ignore_case = ignore_case

    def _starting_with(self, prefix: str) -> Sequence[str]:
        return self._paths[bisect_left(self._paths, prefix) : bisect_left(self._paths, f"{prefix}\U0010ffff")]

    def count(self, globs: Sequence[str]) -> int:
        scope = Scope(globs, (), self._ignore_case)
        # Beyond ASCII a path has several spellings, so the prefix stops there too.
        prefixes = {
            "" if self._ignore_case else re.split(r"[*?{]|^\./|[^ -~]", glob)[0] for glob in scope.includes
        }
        return sum(
            path in scope for path in {path for prefix in prefixes for path in self._starting_with(prefix)}
        )

    def complete(self, typed: str) -> str | None:
        """The first file, or folder as a glob, that starts as typed."""
        if not typed or not (found := self._starting_with(typed)):
            return None
        part, slash, _ = found[0][len(typed) :].partition("/")
        return f"{typed}{part}{'/**' if slash else ''}"
