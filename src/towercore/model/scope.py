"""Scopes: which paths a mission may change, and whether two missions could meet.

A glob is anchored at the root. One with no wildcard in its last part names a file or a whole folder.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

from towercore.model import limits
from towercore.model.record import Words

Parts = tuple[str, ...]

_INNERMOST_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_LONGEST_GLOB = 1000
_MOST_WILDCARDS = 12


def normalise(glob: str) -> str:
    """The one spelling of a glob. Raises `ValueError` for one that could not mean what was intended."""
    sign, path = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    path = path.strip().replace("\\", "/")
    if not path or len(path) > _LONGEST_GLOB:
        raise ValueError(f"a glob has between 1 and {_LONGEST_GLOB} characters")
    for choice in _expand(path):
        if re.match(r"/|~/|[A-Za-z]:/", choice):
            raise ValueError(f"`{glob}` is absolute; write it from the repository's root")
        if ".." in choice.split("/"):
            raise ValueError(f"`{glob}` holds `..`")
        if len(re.findall(r"\*+", choice)) > _MOST_WILDCARDS:
            raise ValueError(f"`{glob}` has more than {_MOST_WILDCARDS} wildcards")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if parts and path.endswith("/") and parts[-1] != "**":
        parts.append("**")
    tidy = "/".join(parts) or "**"
    return f"./{tidy}" if not sign and tidy.startswith("!") else sign + tidy


Glob = Annotated[Words, AfterValidator(normalise)]


def _expand(glob: str) -> list[str]:
    done, pending = [], [glob]
    while pending:
        current = pending.pop()
        if braces := _INNERMOST_BRACES.search(current):
            before, after = current[: braces.start()], current[braces.end() :]
            pending += [before + choice.strip() + after for choice in reversed(braces[1].split(","))]
        else:
            done.append(current)
        if len(done) + len(pending) > limits.SCOPE_PATTERNS:
            raise ValueError(f"`{glob}` expands to more than {limits.SCOPE_PATTERNS} patterns")
    return list(dict.fromkeys(done))


def _fold(text: str, ignore_case: bool) -> str:
    composed = unicodedata.normalize("NFC", text)
    return composed.lower() if ignore_case else composed


@lru_cache(maxsize=4096)
def _patterns(glob: str, ignore_case: bool) -> tuple[Parts, ...]:
    """Brace-free patterns in which `**` is zero or more whole parts and nothing else spans a slash."""
    patterns: list[Parts] = []
    for choice in _expand(_fold(glob.removeprefix("!"), ignore_case)):
        named = [part for part in choice.split("/") if part not in ("", ".")] or ["**"]
        parts = tuple(part if part == "**" else re.sub(r"\*+", "*", part) for part in named)
        if len(parts) > 1 and parts[-1] == "**" and not {"*", "?"} & set(parts[-2]):
            parts = parts[:-1]  # the same as its bare name, which may be that of a submodule
        if parts[-1] == "**":
            patterns.append((*parts, "*"))
        elif {"*", "?"} & set(parts[-1]):
            patterns.append(parts)
        else:
            patterns += [parts, (*parts, "**", "*")]
    return tuple(patterns)


def _matcher(patterns: Iterable[Parts]) -> Callable[[str], object]:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    def regex(parts: Parts) -> str:
        # A gitignore pattern also takes in all below what it matches. The closing part, which no real
        # path can hold, pins it to the end instead.
        escaped = re.sub(r"[\[\]!# ]", r"\\\g<0>", "/".join(parts))
        return str(GitIgnoreBasicPattern.pattern_to_regex(f"/{escaped}/\0")[0])

    either = re.compile("|".join(map(regex, patterns)) or "(?!)", re.DOTALL)
    return lambda path: either.match(f"{path}/\0")


@lru_cache(maxsize=512)
def _compiled(globs: tuple[str, ...], ignore_case: bool) -> Callable[[str], object]:
    return _matcher(parts for glob in globs for parts in _patterns(glob, ignore_case))


class Scope:
    """Normalised `globs`, and the `shared` files that are open to every build."""

    def __init__(self, globs: Sequence[str], shared: Sequence[str] = (), ignore_case: bool = False) -> None:
        self.includes = tuple(glob for glob in globs if not glob.startswith("!"))
        self.excludes = tuple(glob for glob in globs if glob.startswith("!"))
        self.shared = Scope(shared, (), ignore_case) if shared else None
        self.ignore_case = ignore_case

    def __contains__(self, path: str) -> bool:
        folded = _fold(path, self.ignore_case)
        if self.excludes and _compiled(self.excludes, self.ignore_case)(folded):
            return False
        included = _compiled(self.includes, self.ignore_case)(folded)
        return bool(included) or (self.shared is not None and path in self.shared)

    def strays(self, paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(path for path in paths if path not in self)

    def overlap(self, other: "Scope") -> tuple[str, str] | None:
        """A glob from each scope that may match one path. When in doubt, they overlap."""
        closed = [*self.excludes, *other.excludes]
        if self.shared and not self.shared.excludes:
            closed += self.shared.includes
        fences = [parts for glob in closed for parts in _patterns(glob, self.ignore_case)]

        def contested(glob: str) -> list[Parts]:
            patterns = _patterns(glob, self.ignore_case)
            return [parts for parts in patterns if not any(_covers(fence, parts) for fence in fences)]

        theirs = [(glob, parts) for glob in other.includes for parts in contested(glob)]
        for glob in self.includes:
            for parts in contested(glob):
                if met := next((their for their, others in theirs if _may_meet(parts, others)), None):
                    return glob, met
        return None


def _covers(outer: Parts, inner: Parts) -> bool:
    """True only if `outer` surely matches every path that `inner` does."""
    if outer[-2:] == ("**", "*"):
        folder = outer[:-2]
        if inner[: len(folder)] == folder and len(inner) > len(folder):
            return True
    literal = "/".join(inner)
    return outer == inner or (not {"*", "?"} & set(literal) and bool(_matcher([outer])(literal)))


def _may_meet(first: Parts, second: Parts) -> bool:
    for one, other in zip(first, second, strict=False):  # most pairs part ways in a leading folder
        if {"*", "?"} & set(one + other):
            break
        if one != other:
            return False
    return _intersect(first, second, "**", lambda one, other: _intersect(one, other, "*", _same_character))


def _same_character(one: str, other: str) -> bool:
    return one == other or "?" in (one, other)


def _intersect(
    first: Sequence[str], second: Sequence[str], star: str, meet: Callable[[str, str], bool]
) -> bool:
    """Whether some sequence fits both patterns, where `star` stands for any run of items."""

    def step(i: int, j: int) -> tuple[tuple[int, int], ...]:
        one, other = first[i] if i < len(first) else None, second[j] if j < len(second) else None
        if star in (one, other):
            return ((i + 1, j),) * (one is not None) + ((i, j + 1),) * (other is not None)
        return ((i + 1, j + 1),) if one and other and meet(one, other) else ()

    seen, pending = {(0, 0)}, [(0, 0)]
    while pending:
        fresh = set(step(*pending.pop())) - seen
        seen |= fresh
        pending += fresh
    return (len(first), len(second)) in seen
