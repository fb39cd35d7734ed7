"""Reads many blobs with one run of git."""

from collections.abc import Iterable

from towercore.git.run import Git


def blob_sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """Leaves out any blob that the repository does not have."""
    rows = (row.split() for row in _ask(git, "--batch-check", blobs).decode().splitlines())
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}


def read_blobs(git: Git, blobs: Iterable[str]) -> dict[str, bytes]:
    """Leaves out any blob that the repository does not have."""
    output = _ask(git, "--batch", blobs)
    contents = {}
    start = 0
    while start < len(output):
        end = output.index(b"\n", start)
        blob, _kind, *size = output[start:end].split()
        start = end + 1
        if size:
            contents[blob.decode()] = output[start : start + int(size[0])]
            start += int(size[0]) + 1
    return contents


def _ask(git: Git, option: str, blobs: Iterable[str]) -> bytes:
    asked = "".join(f"{blob}\n" for blob in dict.fromkeys(blobs))
    return git("cat-file", option, "--buffer", stdin=asked.encode()).output if asked else b""
