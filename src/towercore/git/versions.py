"""A changed file's content before and after, or the reason why the two cannot be compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from towercore.git.blobs import blob_sizes, read_blobs
from towercore.git.changes import SUBMODULE_MODE, Change
from towercore.git.run import Git
from towercore.model.limits import KIB, MIB

# A comparison holds the interpreter's lock, for most of a second at these sizes in the worst case.
FILE_BYTES = 8 * MIB
FILE_LINES = 200_000

_BATCH_FILES = 500
_BATCH_BYTES = 4 * MIB
_SNIFFED_BYTES = 8000  # as far as Git looks for a NUL


@dataclass(frozen=True, slots=True)
class Versions:
    change: Change
    old: bytes = b""
    new: bytes = b""
    obstacle: str = ""
    """Why there is no content, as a sentence."""
    binary: bool = False


def versions(git: Git, changes: Sequence[Change]) -> Iterator[Versions]:
    """Reads a bounded batch at a time, and only as far as it is iterated."""
    for start in range(0, len(changes), _BATCH_FILES):
        some = changes[start : start + _BATCH_FILES]
        sizes = blob_sizes(git, (blob for change in some for blob in _blobs(change)))
        for batch in _batches(some, sizes):
            wanted = (blob for change in batch if _readable(change, sizes) for blob in _blobs(change))
            contents = read_blobs(git, wanted)
            yield from (_versions(change, sizes, contents) for change in batch)


def _sides(change: Change) -> list[tuple[str, str | None]]:
    return [(change.old_mode, change.old_blob), (change.new_mode, change.new_blob)]


def _blobs(change: Change) -> list[str]:
    if change.old_blob == change.new_blob:
        return []
    return [blob for mode, blob in _sides(change) if blob and mode != SUBMODULE_MODE]


def _readable(change: Change, sizes: Mapping[str, int]) -> bool:
    return all(blob in sizes and sizes[blob] <= FILE_BYTES for blob in _blobs(change))


def _batches(changes: Sequence[Change], sizes: Mapping[str, int]) -> Iterator[list[Change]]:
    batch: list[Change] = []
    total = 0
    for change in changes:
        size = sum(sizes[blob] for blob in _blobs(change)) if _readable(change, sizes) else 0
        if batch and total + size > _BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(change)
        total += size
    yield batch


def _versions(change: Change, sizes: Mapping[str, int], contents: Mapping[str, bytes]) -> Versions:
    if change.old_blob == change.new_blob:
        return Versions(change)
    blobs = _blobs(change)
    if missing := [blob for blob in blobs if blob not in sizes]:
        return Versions(change, obstacle=f"The repository does not have the blob {missing[0]}.")
    weights = " → ".join(_weight(sizes[blob]) for blob in blobs)
    if not _readable(change, sizes):
        return Versions(change, obstacle=f"Too large to compare: {weights}.")
    old, new = (_content(mode, blob, contents) for mode, blob in _sides(change))
    if b"\0" in old[:_SNIFFED_BYTES] or b"\0" in new[:_SNIFFED_BYTES]:
        return Versions(change, obstacle=f"Binary file: {weights}.", binary=True)
    if (lines := max(old.count(b"\n"), new.count(b"\n"))) > FILE_LINES:
        return Versions(change, obstacle=f"Too large to compare: {lines:,} lines.")
    return Versions(change, old, new)


def _content(mode: str, blob: str | None, contents: Mapping[str, bytes]) -> bytes:
    if blob is None:
        return b""
    return f"Subproject commit {blob}\n".encode() if mode == SUBMODULE_MODE else contents[blob]


def _weight(size: int) -> str:
    if size < KIB:
        return f"{size} B"
    return f"{size / KIB:.1f} KiB" if size < MIB else f"{size / MIB:.1f} MiB"
