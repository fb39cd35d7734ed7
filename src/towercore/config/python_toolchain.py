"""The commands that set a Python project up and test it.

Each tree gets its own `.venv`, or the tests would import the operator's editable install.
"""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence

from towercore.config.python_project import PythonProject
from towercore.config.toolchain import Read, Toolchain

_MANIFESTS = ("pyproject.toml", "setup.py", "Pipfile")
_FOR_TESTS = "(dev|development|tests?|testing)"
_REQUIREMENTS = re.compile(
    rf"(requirements|requirements[-_./]{_FOR_TESTS}|{_FOR_TESTS}[-_/]requirements|requirements/(base|local))\.txt"
)
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")

# Left to the user's settings, these may install into an environment that other trees share.
_OWN_VENV = {
    "poetry": "POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true",
    "pdm": "PDM_USE_VENV=1 PDM_VENV_IN_PROJECT=1 PDM_VENV_WITH_PIP=1 PDM_IGNORE_ACTIVE_VENV=1",
    "pipenv": "PIPENV_VENV_IN_PROJECT=1",
}
_PIP = ".venv/bin/python -m pip install -q"
_PYTEST = ".venv/bin/python -m pytest"


def python(files: Collection[str], read: Read) -> Iterator[Toolchain]:
    requirements = [path for path in files if _REQUIREMENTS.fullmatch(path)]
    if not requirements and not any(name in files for name in _MANIFESTS):
        return
    project = PythonProject.read(files, read)
    if project.manager == "uv":
        setup, test = _with_uv(project)
        allow = [test, "uv run pytest", "uv sync"]
    else:
        allow = [_PYTEST, ".venv/bin/pytest"]
        if project.manager == "pip":
            setup = _with_pip(project, requirements)
        else:
            setup = _with_manager(project, files)
            allow.append(f"{project.manager} run pytest")
        # A test that runs the project's command by name would find the operator's on PATH.
        test = f". .venv/bin/activate && {_PYTEST}" if project.has_commands else _PYTEST
    has_tests = any(_TEST_FILE.search(path) for path in files)
    yield Toolchain("pytest", test if has_tests else None, setup, (".venv",), tuple(allow))


def _option(flag: str, value: str | None) -> list[str]:
    return [flag, value] if value else []


def _with_uv(project: PythonProject) -> tuple[str, str]:
    flags = ["--all-packages"] if project.is_workspace else []
    flags += _option("--extra", project.extra)
    if project.group != "dev":
        flags += _option("--group", project.group)
    borrowed = [] if project.brings_pytest else ["--with", "pytest"]
    # Plain `pytest` cannot import a project that is not a package, and may be the one on PATH.
    run = ["uv", "run", *flags, *borrowed, "python", "-m", "pytest"]
    return shlex.join(["uv", "sync", *flags]), shlex.join(run)


def _with_manager(project: PythonProject, files: Collection[str]) -> str:
    arguments = {
        "poetry": ["install", *_option("--with", project.group), *_option("--extras", project.extra)],
        "pdm": ["install", *_option("--group", project.extra)],
        "pipenv": ["sync", "--dev"] if "Pipfile.lock" in files else ["install", "--dev", "--skip-lock"],
    }[project.manager]
    install = f"{_OWN_VENV[project.manager]} {project.manager} {shlex.join(arguments)}"
    return install if project.brings_pytest else f"{install} && {_PIP} pytest"


def _with_pip(project: PythonProject, requirements: Sequence[str]) -> str:
    # Before Python 3.13 a new environment does not hide itself from Git.
    steps = ["python3 -m venv .venv", "echo '*' > .venv/.gitignore"]
    if requirements:  # apart, because pip refuses to mix hashed requirements with others
        steps.append(f"{_PIP} -r {' -r '.join(requirements)}")
    itself = ["-e", f".[{project.extra}]" if project.extra else "."] if project.installable else []
    steps.append(f"{_PIP} {shlex.join([*itself, *dict.fromkeys([*project.group_members, 'pytest'])])}")
    return " && ".join(steps)
