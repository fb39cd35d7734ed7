"""Guesses how a project is set up and tested, for the config that `init` writes."""

import json
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from towercore.config.python_project import PythonProject

Read = Callable[[str], str]
"""The text of a tracked file, or nothing."""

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
    "Cargo.lock",
    "go.sum",
    "Gemfile.lock",
    "composer.lock",
}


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
        found += _make(read)
    return found


def _make(read: Read) -> Iterator[Toolchain]:
    makefile = read("GNUmakefile") or read("makefile") or read("Makefile")
    for target in ("test", "check"):
        if re.search(rf"(?m)^{target}[ \t]*:(?!:?=)", makefile):
            yield Toolchain("make", f"make {target}", allow=(f"make {target}",))
            return


def _python(files: Collection[str], read: Read) -> Iterator[Toolchain]:
    """Each tree gets its own environment, or the tests would import the operator's editable install."""
    requirements = [path for path in files if re.fullmatch(r"requirements([-_](dev|tests?))?\.txt", path)]
    if not requirements and not {"pyproject.toml", "setup.py"} & set(files):
        return
    project = PythonProject.read(read("pyproject.toml"))
    if "uv.lock" in files or project.uses_uv:
        setup, test = _with_uv(project)
        allow = [test, "uv run pytest", "uv sync"]
    else:
        setup, test = _with_pip(project, requirements, "setup.py" in files), ".venv/bin/python -m pytest"
        allow = [test, ".venv/bin/pytest"]
    has_tests = any(re.search(r"(^|/)(test_[^/]*|[^/]*_test)\.py$", path) for path in files)
    yield Toolchain("pytest", test if has_tests else None, setup, (".venv",), tuple(dict.fromkeys(allow)))


def _with_uv(project: PythonProject) -> tuple[str, str]:
    flags = ["--extra", project.extra] if project.extra else []
    if project.group and project.group != "dev":
        flags += ["--group", project.group]
    # Where the environment lacks pytest, `uv run` would take the one on PATH, with that one's packages.
    borrowed = [] if project.brings_pytest else ["--with", "pytest"]
    return shlex.join(["uv", "sync", *flags]), shlex.join(["uv", "run", *flags, *borrowed, "pytest"])


def _with_pip(project: PythonProject, requirements: Sequence[str], has_setup_py: bool) -> str:
    wanted = [argument for path in requirements for argument in ("-r", path)]
    if project.installable or has_setup_py:
        wanted += ["-e", f".[{project.extra}]" if project.extra else "."]
    wanted += dict.fromkeys([*project.group_members, "pytest"])
    # Before Python 3.13 a new environment does not hide itself from Git.
    create = "python3 -m venv .venv && echo '*' > .venv/.gitignore"
    return f"{create} && .venv/bin/python -m pip install -q {shlex.join(wanted)}"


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
    elif "package-lock.json" in files or "npm-shrinkwrap.json" in files:
        tool, setup = "npm", "npm ci --no-audit --no-fund --prefer-offline"
    else:
        tool, setup = "npm", "npm install --no-audit --no-fund --no-package-lock"
    tested = "test" in scripts and "no test specified" not in str(scripts["test"])
    others = [f"{tool} run {name}" for name in ("test", "lint", "build", "typecheck") if name in scripts]
    yield Toolchain(
        tool, f"{tool} test" if tested else None, setup, ("node_modules",), (f"{tool} test", *others)
    )
