"""Defaults, under the user's config, under the repository's."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from towercore.config import documents
from towercore.config.settings import Settings
from towercore.model.errors import Code

Table = dict[str, Any]


def _layer(path: Path) -> Table:
    if not os.path.lexists(path):
        return {}
    settings = Settings.parse(documents.read(path, Code.CONFIG_INVALID), Code.CONFIG_INVALID, f"{path}: ")
    return settings.model_dump(exclude_unset=True)


def _laid_over(lower: Table, upper: Table) -> Table:
    """Tables merge; lists and values replace."""
    return lower | {
        key: _laid_over(lower[key], value) if isinstance(value, dict) and key in lower else value
        for key, value in upper.items()
    }


def load(files: Sequence[Path]) -> Settings:
    merged: Table = {}
    for path in files:
        merged = _laid_over(merged, _layer(path))
    return Settings.parse(merged, Code.CONFIG_INVALID)


def flattened(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def origins(files: Sequence[Path]) -> dict[str, Path]:
    """For each dotted key that a file sets, the file that wins."""
    return {key: path for path in files for key, _ in flattened(_layer(path))}


def with_setting(path: Path, table: str, key: str, value: object) -> str:
    """The file's text with one value changed, and its comments as they were."""
    import tomlkit

    content = documents.read_bytes(path, Code.CONFIG_INVALID) if path.exists() else b""
    document = tomlkit.parse(documents.decode(content, str(path), Code.CONFIG_INVALID))
    document.setdefault(table, tomlkit.table())[key] = value
    return tomlkit.dumps(document)
