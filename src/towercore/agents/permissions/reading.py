"""The commands that only read, judged by their flags and paths as well as their names."""

import re
from dataclasses import replace

from towercore.agents.permissions.places import Place
from towercore.agents.permissions.shell import has_glob

_GIT_READS = {
    *("blame", "cat-file", "describe", "diff", "diff-tree", "grep", "log", "ls-files", "ls-tree"),
    *("merge-base", "rev-list", "rev-parse", "shortlog", "show", "show-ref", "status"),
}
_GIT_QUIET_OPTIONS = {"--no-pager", "-P", "--no-optional-locks"}
_BRANCH_LISTING = {"--show-current", "--list", "--all", "--remotes", "-a", "-r", "-v", "-vv"}
# These write a file, run a program, or read outside the repository.
_GIT_UNSAFE_FLAGS = (
    *("--output", "--ext-diff", "--textconv", "--filters", "--open-files-in-pager"),
    *("--no-index", "--help", "--show-signature"),
)
_FILE_READERS = {"cat", "grep", "head", "ls", "pwd", "tail", "wc"}
_FOLLOWS_LINKS = re.compile(r"-[A-Za-z]*[RLS]|--der|--files0")


def is_read_only_git(words: list[str], place: Place) -> bool:
    program, *rest = words
    while rest and rest[0].startswith("-"):
        option = rest.pop(0)
        if option == "-C" and rest and place.holds(rest[0]) and not has_glob(rest[0]):
            place = replace(place, cwd=place.cwd / rest.pop(0))
        elif option not in _GIT_QUIET_OPTIONS:
            return False
    if program != "git" or not rest:
        return False
    subcommand, *arguments = rest
    if subcommand == "branch":
        return set(arguments) <= _BRANCH_LISTING
    return subcommand in _GIT_READS and all(
        place.holds_argument(word) and not _is_unsafe_git_flag(word, subcommand) for word in arguments
    )


def _is_unsafe_git_flag(word: str, subcommand: str) -> bool:
    if word.startswith("--") and word != "--":
        # Git takes any abbreviation that is not ambiguous.
        return any(flag.startswith(word.partition("=")[0]) for flag in _GIT_UNSAFE_FLAGS)
    return subcommand == "grep" and word.startswith("-") and "O" in word


def only_reads_files(words: list[str], place: Place) -> bool:
    program, *arguments = words
    return program in _FILE_READERS and all(
        place.holds_argument(word) and not has_glob(word) and not _FOLLOWS_LINKS.match(word)
        for word in arguments
    )
