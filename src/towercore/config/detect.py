"""Guesses how a project is set up and tested, for the config that `init` writes."""

import re
from collections.abc import Collection, Iterator

from towercore.config.node_toolchain import node
from towercore.config.python_toolchain import python
from towercore.config.toolchain import Read, Toolchain

_LOCKFILES = {
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    "Cargo.lock",
    "go.sum",
    "Gemfile.lock",
    "composer.lock",
}


def lockfiles(files: Collection[str]) -> list[str]:
    return [path for path in files if path.rpartition("/")[2] in _LOCKFILES and "node_modules/" not in path]


def toolchains(files: Collection[str], read: Read) -> list[Toolchain]:
    found = [*python(files, read), *node(files, read)]
    if "Cargo.toml" in files:
        allow = ("cargo test", "cargo build", "cargo check", "cargo clippy", "cargo fmt")
        # Where the root is a package too, plain `cargo test` leaves the other members out.
        test = "cargo test --workspace" if "[workspace" in read("Cargo.toml") else "cargo test"
        found.append(Toolchain("cargo", test, keep=("/target",), allow=allow))
    if "go.mod" in files:
        found.append(Toolchain("go", "go test ./...", allow=("go test", "go build", "go vet")))
    if not any(toolchain.test for toolchain in found):
        found += _make(read)
    return found


def _make(read: Read) -> Iterator[Toolchain]:
    makefile = read("GNUmakefile") or read("makefile") or read("Makefile")
    for target in ("test", "check"):
        if re.search(rf"(?m)^{target}[ \t]*:(?!:?=)", makefile):
            yield Toolchain("make", f"make {target}", allow=(f"make {target}",))
            return
