"""The files in a checkout that bringing in other commits would overwrite."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path, PurePosixPath

from towercore.git.checkout import Checkout


def _folders_of(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents][:-1]


def _files_in_the_way(root: Path, path: str) -> list[str]:
    """Files or links that stand where the path needs a folder."""
    places = ((folder, root / folder) for folder in _folders_of(path))
    return [folder for folder, place in places if place.is_symlink() or place.is_file()]


class Lookout:
    """One look at a checkout. Git is asked narrowly the first time, and after that once, about everything."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._asked = checkout, False

    def collisions(self, paths: Collection[str]) -> list[str]:
        if not paths:
            return []
        root = self._checkout.path
        # Git refuses a pathspec that leads through a link, so such a path is asked about by the link.
        near = {(_files_in_the_way(root, path) or [path])[-1] for path in paths}
        dirty, self._asked = self._all_dirty if self._asked else self._dirty(near), True
        changed = set(paths)
        found = {name for name in dirty if changed & {name.rstrip("/"), *_folders_of(name)}}
        for path in changed if dirty else ():
            folders = _folders_of(path)
            found |= dirty.intersection(folders)
            if any(f"{folder}/" in dirty for folder in folders):  # ignored whole, so Git did not look inside
                found.update([path] if os.path.lexists(root / path) else _files_in_the_way(root, path))
        return sorted(found)

    @cached_property
    def _all_dirty(self) -> set[str]:
        return self._dirty(())

    def _dirty(self, near: Collection[str]) -> set[str]:
        return {item.path for item in (*self._checkout.dirt_near(near), *self._checkout.hidden_edits(near))}
