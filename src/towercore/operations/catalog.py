"""Every operation, for the doors that take them by name."""

import importlib
import pkgutil
from functools import cache
from typing import Any

import towercore.operations
from towercore.operations.operation import Operation


@cache
def operations() -> dict[str, Operation[Any, Any]]:
    modules = (
        importlib.import_module(module.name)
        for module in pkgutil.iter_modules(towercore.operations.__path__, "towercore.operations.")
    )
    return {it.name: it for module in modules for it in vars(module).values() if isinstance(it, Operation)}
