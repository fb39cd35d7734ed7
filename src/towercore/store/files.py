"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import threading
from functools import partial
from pathlib import Path


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}")


def replace(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    path = path.resolve()  # a config may be a link into someone's dotfiles
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_of(path)
    try:
        # Made and written in one opening, because `mode` may forbid writing.
        with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def tail_text(path: Path | str, size: int) -> str:
    """The end of a file, from the start of a line. Empty if the file is gone."""
    try:
        with Path(path).open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            end = file.read(size)
    except FileNotFoundError:
        return ""
    return (end.partition(b"\n")[2] or end if start else end).decode(errors="replace")
