"""Guesses how a project is set up and tested, for the config that `init` writes."""

import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

Read = Callable[[str], str]
"""The text of a tracked file, or nothing."""

_LOCKFILES = {
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "Cargo.lock",
    "go.sum",
    "Gemfile.lock",
    "composer.lock",
}
_TEST_GROUPS = ("test", "tests", "testing", "dev")


@dataclass(frozen=True)
class Toolchain:
    name: str
    test: str | None
    setup: str | None = None
    keep: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()


def lockfiles(files: Collection[str]) -> list[str]:
    return [path for path in files if path.rpartition("/")[2] in _LOCKFILES and "node_modules/" not in path]


def toolchains(files: Collection[str], read: Read) -> list[Toolchain]:
    found = [*_python(files, read), *_node(files, read)]
    if "Cargo.toml" in files:
        allow = ("cargo test", "cargo build", "cargo check", "cargo clippy", "cargo fmt")
        found.append(Toolchain("cargo", "cargo test", keep=("/target",), allow=allow))
    if "go.mod" in files:
        found.append(Toolchain("go", "go test ./...", allow=("go test", "go build", "go vet")))
    if not any(toolchain.test for toolchain in found):
        makefile = read("Makefile") or read("GNUmakefile")
        if target := next(
            (name for name in ("test", "check") if re.search(rf"(?m)^{name}\s*:", makefile)), None
        ):
            found.append(Toolchain("make", f"make {target}", allow=(f"make {target}",)))
    return found


def _python(files: Collection[str], read: Read) -> Iterator[Toolchain]:
    """Each tree gets its own environment, or the tests would import the operator's editable install."""
    requirements = [path for path in files if re.fullmatch(r"requirements([-_](dev|tests?))?\.txt", path)]
    if not requirements and not {"pyproject.toml", "setup.py"} & set(files):
        return
    try:
        project = tomllib.loads(read("pyproject.toml"))
    except tomllib.TOMLDecodeError:
        project = {}
    extras = project.get("project", {}).get("optional-dependencies", {})
    extra = next((name for name in _TEST_GROUPS if name in extras), None)
    group = next((name for name in _TEST_GROUPS if name in project.get("dependency-groups", {})), None)
    has_tests = any(re.search(r"(^|/)(test_[^/]*|[^/]*_test)\.py$", path) for path in files)

    if "uv.lock" in files or "uv" in project.get("tool", {}):
        flags = f" --extra {extra}" * bool(extra) + f" --group {group}" * (group not in (None, "dev"))
        declared = "pytest" in read("pyproject.toml")
        setup, test = f"uv sync{flags}", f"uv run{flags}{'' if declared else ' --with pytest'} pytest"
        allow: tuple[str, ...] = (test, "uv run pytest", "uv sync")
    else:
        wanted = [f"-r {path}" for path in requirements]
        if "setup.py" in files or {"project", "build-system"} & project.keys():
            wanted.append(f"-e '.[{extra}]'" if extra else "-e .")
        members = project["dependency-groups"][group] if group else ()
        wanted += [f"'{member}'" for member in members if isinstance(member, str) and "'" not in member]
        setup = f"python3 -m venv .venv && .venv/bin/python -m pip install -q {' '.join([*wanted, 'pytest'])}"
        test = ".venv/bin/python -m pytest"
        allow = (test, ".venv/bin/pytest")
    yield Toolchain("pytest", test if has_tests else None, setup, (".venv",), tuple(dict.fromkeys(allow)))


def _node(files: Collection[str], read: Read) -> Iterator[Toolchain]:
    try:
        package = json.loads(read("package.json"))
        scripts = dict(package.get("scripts") or {})
    except (ValueError, AttributeError, TypeError):
        return
    if "pnpm-lock.yaml" in files:
        tool, setup = "pnpm", "pnpm install --frozen-lockfile"
    elif "yarn.lock" in files:
        tool, setup = (
            "yarn",
            f"yarn install {'--immutable' if '.yarnrc.yml' in files else '--frozen-lockfile'}",
        )
    elif "package-lock.json" in files:
        tool, setup = "npm", "npm ci --no-audit --no-fund --prefer-offline"
    else:
        tool, setup = "npm", "npm install --no-audit --no-fund --no-package-lock"
    tested = "test" in scripts and "no test specified" not in str(scripts["test"])
    others = [f"{tool} run {name}" for name in ("test", "lint", "build", "typecheck") if name in scripts]
    yield Toolchain(
        tool, f"{tool} test" if tested else None, setup, ("node_modules",), (f"{tool} test", *others)
    )
