"""Reads a shell command, accepting only the small part of the language whose meaning is plain."""

import re
import shlex

_QUOTED = r"""'[^']*'|"(?:[^"$`\\]|\\[^"$`\\\n])*\""""
# Braces are let through only as Git's `HEAD^{tree}` and `@{1}`, which no shell expands.
_BARE = r"[@^]\{\w*\}|[\w@%+=:,./^*?\[\]-]|(?<=[\w^}])~"
_WORD = re.compile(f"(?:{_QUOTED}|{_BARE})++")
_COMMAND = re.compile(rf"{_WORD.pattern}(?:[ \t]++{_WORD.pattern})*+")

_RUNNERS = {"run", "exec", "dlx", "-m"}
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*|-m")
# As a prefix, one of these alone would allow anything, or too much.
_TOO_WIDE = re.compile(
    r"(ba|z|da|fi)?sh|(python|node|ruby|perl|php)[\d.]*|deno|bun|env|eval|exec|command|sudo|doas|xargs|find"
    r"|time|timeout|nohup|nice|awk|sed|rm|mv|cp|ln|dd|chmod|chown|kill|pkill|curl|wget|ssh|git|docker"
    r"|npx|npm|pnpm|yarn|uvx?"
)


def simple_words(command: str) -> list[str] | None:
    """The words of one plain command. None if it chains, substitutes, redirects or is otherwise unclear."""
    command = command.strip(" \t\n")
    if not _COMMAND.fullmatch(command) or "\0" in command:
        return None
    words = []
    for spelt in _WORD.findall(command):
        word = shlex.split(spelt)[0]
        # A glob could match a file that is named like a flag.
        if has_glob(re.sub(_QUOTED, "", spelt)) and (word.startswith("-") or has_glob(word[0])):
            return None
        words.append(word)
    return words


def has_glob(word: str) -> bool:
    return any(character in word for character in "*?[")


def after_prefix(words: list[str], prefix: str) -> list[str] | None:
    """The words that follow the prefix, or None if the command does not start with it."""
    start = simple_words(prefix)
    return words[len(start) :] if start and words[: len(start)] == start else None


def suggested_prefix(words: list[str]) -> str:
    """The program and its subcommand, such as `npm install` or `uv run pytest`."""
    at = next((at for at, word in enumerate(words) if not re.match(r"\w+=", word)), 0)
    end = at + 1
    while end < len(words) and _SUBCOMMAND.fullmatch(words[end]):
        end += 1
        if words[end - 1] not in _RUNNERS:
            break
    last = words[end - 1].rpartition("/")[2]
    return shlex.join(words if last in _RUNNERS or _TOO_WIDE.fullmatch(last) else words[:end])
