"""Imports a part of a package without the rest.

Each SDK's `__init__` imports all that it offers, which would add 40 MB and half a second to every agent.
"""

import sys
from importlib.util import find_spec, module_from_spec


def put_off(name: str) -> None:
    """Lets the package's modules be imported. Its `__init__` runs only if somebody asks it for a name."""
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def load(attribute: str) -> object:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load
