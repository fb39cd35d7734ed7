"""Reads the TOML and JSON that people write."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from towercore.model import limits
from towercore.model.errors import Code, TowerError

# A TOML table header also starts with a bracket, but never goes on with a brace or closes at once.
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")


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
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TowerError(code, f"{source} is not UTF-8 text (at line {line}).", "Save it as UTF-8.") from None


def parse(text: str, source: str, code: Code) -> Any:
    if "\0" in text:
        raise TowerError(code, f"{source} is not UTF-8 text: it holds NUL bytes.", "Save it as UTF-8.")
    is_json = source.endswith(".json") or bool(_JSON_START.match(text))
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise TowerError(code, f"{source} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None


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
