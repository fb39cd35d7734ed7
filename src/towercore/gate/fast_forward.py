"""Moves a branch together with a checkout of it, wholly or not at all."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from towercore.git import changes
from towercore.git.checkout import Checkout
from towercore.git.run import Guard, Reply, failure
from towercore.model.errors import Code, TowerError
from towercore.model.limits import KIB, MIB

_BLOCK_BYTES, _SPARE_BYTES, _AMPLE_BYTES = 4 * KIB, 16 * MIB, 4096 * MIB


def require_room(checkout: Checkout, old: str, new: str) -> None:
    """On a disk that fills up half way, the files could be neither finished nor put back."""
    if (free := shutil.disk_usage(checkout.path).free) > _AMPLE_BYTES:
        return
    blobs = [it.new_blob for it in changes.changes(checkout.git, old, new) if it.new_blob]
    sizes = checkout.git("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs).encode()).text
    needed = _SPARE_BYTES + sum(int(size) + _BLOCK_BYTES for size in sizes.split("\n") if size.isdigit())
    if free < needed:
        detail = f"{needed // MIB} MiB is needed in {checkout.path}, and {free // MIB} MiB is free."
        raise TowerError(Code.SYSTEM_ERROR, detail, "Free some space, then try again.")


def attempt(checkout: Checkout, branch: str, new: str, guard: Guard) -> Reply:
    return checkout.git.attempt(
        *("-c", f"branch.{branch}.mergeOptions=", "merge", "--quiet", "--ff-only", "--strategy=ort"),
        *("--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", new),
        guard=guard,
    )


def catch_up(others: Sequence[Checkout], old: str, new: str) -> None:
    for checkout in others:
        checkout.git.attempt("update-index", "-q", "--refresh")
        checkout.git.attempt("read-tree", "-m", "-u", old, new)


def refusal(reply: Reply) -> TowerError:
    if "would be overwritten" in reply.errors or "would lose untracked" in reply.errors:
        return TowerError(Code.BASE_DIRTY, reply.complaint)
    if "unmerged files" in reply.errors:
        hint = "Resolve the conflicts in your checkout, then merge again."
        return TowerError(Code.BASE_BUSY, "Your checkout of the base holds unresolved conflicts.", hint)
    if ".lock" in reply.errors:
        hint = "Wait for the other Git command, then merge again."
        return TowerError(Code.BASE_BUSY, reply.complaint, hint)
    if "aborted by" in reply.errors and "hook" in reply.errors:
        return TowerError(Code.MERGE_HOOK_FAILED, f"A hook stopped the merge: {reply.complaint}")
    return failure(["merge"], reply)


def take_back(checkout: Checkout, old: str, new: str) -> None:
    """Git writes the files before it moves the branch, and leaves them if that fails or a write does.

    The gate has just seen these paths clean, so one that is missing or as `new` has it is Git's doing.
    """
    with suppress(TowerError):  # the failure that brought us here is the one to report
        paths = set(changes.changed_paths(checkout.git, old, new))
        dirt = [item for item in checkout.dirt_near(paths) if item.path in paths]
        unlike_new = set(changes.changed_paths(checkout.git, checkout.tree_with(dirt), new))
        checkout.stage([item for item in dirt if item.path not in unlike_new])
        checkout.git("read-tree", "-m", "-u", new, old)
        checkout.restore([path for path in paths if not os.path.lexists(checkout.path / path)])
