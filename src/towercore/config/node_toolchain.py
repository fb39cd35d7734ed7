"""The commands that set a JavaScript project up and test it."""

import json
import re
from collections.abc import Collection, Iterator

from towercore.config.toolchain import Read, Toolchain

_NPM_CI = "npm ci --no-audit --no-fund --prefer-offline"
_LOCKED = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "package-lock.json": _NPM_CI,
    "npm-shrinkwrap.json": _NPM_CI,
}
_UNLOCKED = {
    "pnpm": "pnpm install --no-lockfile",
    "bun": "bun install --no-save",
    "yarn": "yarn install --no-lockfile",
    "npm": "npm install --no-audit --no-fund --no-package-lock",
}
_SIGNS = {"pnpm-workspace.yaml": "pnpm", "bunfig.toml": "bun", ".yarnrc.yml": "yarn"}
_BUN_TEST = re.compile(r"[._](test|spec)\.[jt]sx?$")


def node(files: Collection[str], read: Read) -> Iterator[Toolchain]:
    try:
        package = json.loads(read("package.json"))
        scripts = dict(package.get("scripts") or {})
    except (ValueError, AttributeError, TypeError):
        return
    declared, _, version = str(package.get("packageManager")).partition("@")
    locked = {setup.split()[0]: setup for name, setup in _LOCKED.items() if name in files}
    signs = [declared, *locked, *(tool for name, tool in _SIGNS.items() if name in files), "npm"]
    tool = next(name for name in signs if name in _UNLOCKED)
    setup = locked.get(tool, _UNLOCKED[tool])
    if tool == "yarn" and (".yarnrc.yml" in files or (version and not version.startswith("1."))):
        setup = "yarn install --immutable" if tool in locked else "yarn install"  # Yarn 2 changed its flags
    test: str | None = None
    if "test" in scripts and "no test specified" not in str(scripts["test"]):
        test = "bun run test" if tool == "bun" else f"{tool} test"  # `bun test` ignores the script
    elif tool == "bun" and any(_BUN_TEST.search(path) for path in files):
        test = "bun test"
    others = [f"{tool} run {name}" for name in ("test", "lint", "build", "typecheck") if name in scripts]
    yield Toolchain(tool, test, setup, ("node_modules",), (f"{tool} test", *others))
