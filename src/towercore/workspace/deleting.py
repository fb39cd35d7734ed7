"""Deletes a folder of any size. Links are removed, never followed."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

_THREADS = 16
_DEEPEST_SPLIT = 4


def delete_folder(path: Path) -> None:
    if path.is_symlink():
        path.unlink()
    # Deleting mostly waits for the disk, so it goes twice as fast side by side.
    with ThreadPoolExecutor(_THREADS) as pool:
        pool.map(partial(shutil.rmtree, ignore_errors=True), _branches(path))
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        _make_writable(path)
        shutil.rmtree(path)


def _branches(root: Path) -> list[str]:
    """The folders of the first level that has enough of them to share out."""
    level = [str(root)]
    for _ in range(_DEEPEST_SPLIT):
        level = [inner for folder in level for inner in _folders_in(folder)]
        if len(level) >= _THREADS:
            break
    return level


def _folders_in(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    return []


def _make_writable(path: Path) -> None:
    """Some tools, such as Go's, leave read-only folders."""
    path.chmod(stat.S_IRWXU)
    for parent, folders, _ in os.walk(path):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink():
                folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
