"""The operator's files that a landing would overwrite."""

import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from towercore.git.checkout import Checkout


def _folders_of(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents][:-1]


def _files_in_the_way(root: Path, path: str) -> list[str]:
    """Files or links that stand where the path needs a folder."""
    places = ((folder, root / folder) for folder in _folders_of(path))
    return [folder for folder, place in places if place.is_symlink() or place.is_file()]


def find(checkout: Checkout, paths: Collection[str]) -> list[str]:
    root = checkout.path
    # Git refuses a pathspec that leads through a link, so such a path is asked about by the link.
    asked = {(_files_in_the_way(root, path) or [path])[-1] for path in paths}
    if not asked or not (dirt := (*checkout.dirt_near(asked), *checkout.hidden_edits(asked))):
        return []
    changed = set(paths)
    dirty = {item.path for item in dirt}
    found = {name for name in dirty if changed & {name.rstrip("/"), *_folders_of(name)}}
    for path in changed:
        folders = _folders_of(path)
        found |= dirty.intersection(folders)
        if any(f"{folder}/" in dirty for folder in folders):  # ignored whole, so Git did not look inside
            found.update([path] if os.path.lexists(root / path) else _files_in_the_way(root, path))
    return sorted(found)
