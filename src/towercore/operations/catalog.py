"""Finds an operation by its name, and imports no more than it needs."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from towercore.operations.operation import Operation

_MODULES = {
    "batches": "batch-create batch-status batch-close batch-abandon",
    "diffs": "diff",
    "doctor": "doctor",
    "findings": "finding-add finding-list finding-set finding-plan",
    "imports": "import-add import-plan import-map import-list",
    "landing": "preflight test merge cancel",
    "leases": "lease-acquire lease-release lease-list",
    "mail": "send inbox dismiss answer",
    "missions": "mission",
    "planning": "plan propose proposal approve discard",
    "rebasing": "rebase",
    "restoring": "restore",
    "reverting": "revert",
    "reviews": "review draft",
    "rework": "rework",
    "roster": "roster tail",
    "settings": "config mode theme",
    "setup": "init base",
    "spawning": "spawn goal",
    "status": "status log",
    "stopping": "interrupt adopt",
    "teardown": "teardown",
    "work": "commit complete",
}
NAMES = {name: module for module, names in _MODULES.items() for name in names.split()}


def find(name: str) -> "Operation[Any, Any]":
    from towercore.operations.operation import Operation

    members = vars(importlib.import_module(f"towercore.operations.{NAMES[name]}")).values()
    return next(member for member in members if isinstance(member, Operation) and member.name == name)
