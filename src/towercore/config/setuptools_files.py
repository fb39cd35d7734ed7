"""What `setup.py` and `setup.cfg` declare, in the shape of a `[project]` table. Neither is ever run."""

import ast
import configparser
import warnings
from typing import Any


def from_setup_cfg(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    sections = {name: dict(parser[name]) for name in parser.sections()}
    extras = sections.get("options.extras_require", {})
    return {
        "optional-dependencies": {
            name: value.replace(";", "\n").split("\n") for name, value in extras.items()
        },
        "scripts": "options.entry_points" in sections,
    }


def from_setup_py(text: str) -> dict[str, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about the project's escapes, on our terminal
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):
        return {}
    arguments = {node.arg: node.value for node in nodes if isinstance(node, ast.keyword)}
    assigned = [(it, node.value) for node in nodes if isinstance(node, ast.Assign) for it in node.targets]
    variables = {target.id: value for target, value in assigned if isinstance(target, ast.Name)}

    def resolved(node: ast.AST) -> ast.AST:
        return variables.get(node.id, node) if isinstance(node, ast.Name) else node

    extras = _entries(resolved(arguments["extras_require"])) if "extras_require" in arguments else {}
    return {
        "optional-dependencies": {
            name: [word for part in ast.walk(value) for word in _literals(resolved(part))]
            for name, value in extras.items()
        },
        "scripts": "entry_points" in arguments or "scripts" in arguments,
    }


def _entries(node: ast.AST) -> dict[str, ast.expr]:
    """Of `{"test": …}` or `dict(test=…)`."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}
    return {it.arg: it.value for it in node.keywords if it.arg} if isinstance(node, ast.Call) else {}


def _literals(node: ast.AST) -> list[str]:
    return [it.value for it in ast.walk(node) if isinstance(it, ast.Constant) and isinstance(it.value, str)]
