"""The files in a checkout that bringing in other commits would overwrite."""

import os
from collections.abc import Collection
from functools import cache, cached_property

from towercore.git import changes
from towercore.git.changes import SUBMODULE_MODE
from towercore.git.checkout import Checkout


def _folders_of(path: str) -> list[str]:
    """The innermost first."""
    parts = path.rstrip("/").split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) - 1, 0, -1)]


class Lookout:
    """One look at a checkout. Git is asked narrowly the first time, and after that once, about everything."""

    def __init__(self, checkout: Checkout, *, many: bool = False) -> None:
        """With `many` questions to come, the narrow one is left out."""
        self._checkout, self._asked = checkout, many
        self._is_no_folder = cache(lambda name: (it := checkout.path / name).is_symlink() or it.is_file())

    def collisions(self, paths: Collection[str], tree: str) -> list[str]:
        """What would be lost if these paths became as `tree` has them."""
        if not paths:
            return []
        root = self._checkout.path
        # Git refuses a pathspec that leads through a link, so such a path is asked about by the link.
        near = {(self._files_in_the_way(path) or [path])[-1] for path in paths}
        dirty, self._asked = self._all_dirty if self._asked else self._dirty(near), True
        changed = set(paths)
        found = {name for name in dirty if changed & {name.rstrip("/"), *_folders_of(name)}}
        for path in changed if dirty else ():
            folders = _folders_of(path)
            found |= dirty.intersection(folders)
            if any(f"{folder}/" in dirty for folder in folders):  # ignored whole, so Git did not look inside
                found.update([path] if os.path.lexists(root / path) else self._files_in_the_way(path))
        return sorted(found.union(self._doomed_submodules(paths, tree)))

    def _doomed_submodules(self, paths: Collection[str], tree: str) -> list[str]:
        """To make room for a file or a link, Git deletes a submodule's folder without looking inside."""
        root = self._checkout.path
        if not (
            folders := {path for path in paths if (root / path).is_dir() and any((root / path).iterdir())}
        ):
            return []
        found = changes.changes(self._checkout.git, "HEAD", tree, renames=False)
        files = {it.path for it in found if it.new_blob and it.new_mode != SUBMODULE_MODE}
        pointers = (it.path for it in found if it.old_mode == SUBMODULE_MODE and it.path in folders)
        return [f"{path}/" for path in pointers if files & {path, *_folders_of(path)}]

    def _files_in_the_way(self, path: str) -> list[str]:
        """Files or links that stand where the path needs a folder."""
        return [folder for folder in _folders_of(path) if self._is_no_folder(folder)]

    @cached_property
    def _all_dirty(self) -> set[str]:
        return self._dirty(())

    def _dirty(self, near: Collection[str]) -> set[str]:
        return {item.path for item in (*self._checkout.dirt_near(near), *self._checkout.hidden_edits(near))}
