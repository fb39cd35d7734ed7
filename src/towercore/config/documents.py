"""Reads the TOML and JSON that people write."""

import io
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from towercore.model import limits
from towercore.model.errors import Code, TowerError

# A TOML table header also starts with a bracket, but never goes on with a brace or closes at once.
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")


def typed_path(text: str) -> Path:
    """With `~` expanded. One that names no user stays as it is, where `Path.expanduser` would raise."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def read_bytes(path: Path, code: Code, limit: int = limits.DOCUMENT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise TowerError(code, f"{path}: {error.strerror}.", "Check the path.") from None
    limits.refuse_past(limit, len(content), str(path), code)
    return content


def decode(content: bytes, source: str, code: Code) -> str:
    limits.refuse_past(limits.IMPORT_BYTES, len(content), source, code)
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TowerError(code, f"{source} is not UTF-8 text (at line {line}).", "Save it as UTF-8.") from None


def parse(text: str, source: str, code: Code) -> Any:
    if "\0" in text:
        raise TowerError(code, f"{source} is not UTF-8 text: it holds NUL bytes.", "Save it as UTF-8.")
    is_json = source.endswith(".json") or bool(_JSON_START.match(text))
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        problem = _in_place(str(error), text)
        raise TowerError(code, f"{source} is not valid {'JSON' if is_json else 'TOML'}: {problem}") from None


def _in_place(problem: str, text: str) -> str:
    """Quotes the line, with what cannot be seen spelt out: that is often the cause."""
    last_line = text.rstrip().count("\n") + 1
    problem = problem.replace("at end of document", f"at line {last_line}, column 1 or after")
    if not (place := re.search(r"line (\d+),? column (\d+)", problem)):
        return problem
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2])
    return f"{problem}\n  {line[max(0, column - 60) : column + 60]!r}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key `{key}` is given twice")
        table[key] = value
    return table


def read(path: Path, code: Code) -> Any:
    return parse(decode(read_bytes(path, code), str(path), code), str(path), code)


def as_toml(table: dict[str, Any]) -> str:
    import tomlkit

    return tomlkit.dumps(table)
