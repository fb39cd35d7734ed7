"""Finds the receipt that lets a tree go untested."""

from collections.abc import Collection

from towercore.model.receipt import SETUP, Receipt
from towercore.store.store import Store


def vouching(store: Store, tree: str, definition: str, names: Collection[str]) -> Receipt | None:
    """The latest run of these checks decides, and a run that skipped one says nothing about it."""
    for receipt in reversed(store.receipts.about(tree)):
        if receipt.definition != definition:
            continue
        if any(failure.name in (*names, SETUP) for failure in receipt.failures):
            return None
        if receipt.vouches_for(names):
            return receipt
    return None
