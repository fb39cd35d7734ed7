import json
import tomllib

import pytest

from towercore.config import detect
from towercore.config.settings import Settings
from towercore.config.starter import starter_config

PROJECT = '[project]\nname = "atlas"\n'
TESTS = {"src/atlas/__init__.py": "", "tests/test_tiles.py": ""}
PACKAGE = {"package.json": json.dumps({"scripts": {"test": "vitest run"}})}


def written(files):
    found = detect.toolchains(files, lambda path: files.get(path, ""))
    return Settings.parse(tomllib.loads(starter_config(found, detect.lockfiles(files), "", [])))


def commands(files):
    return [check.command for check in written(files).checks]


@pytest.mark.parametrize(
    ("files", "check", "setup"),
    [
        (PACKAGE, "npm test", "npm install"),
        (PACKAGE | {"package-lock.json": ""}, "npm test", "npm ci"),
        (PACKAGE | {"pnpm-lock.yaml": ""}, "pnpm test", "pnpm install --frozen-lockfile"),
        (PACKAGE | {"yarn.lock": ""}, "yarn test", "yarn install --frozen-lockfile"),
        (PACKAGE | {"yarn.lock": "", ".yarnrc.yml": ""}, "yarn test", "yarn install --immutable"),
        ({"Cargo.toml": "", "Makefile": "test:\n"}, "cargo test", ""),
        ({"go.mod": ""}, "go test ./...", ""),
        ({"Makefile": "test := no\ncheck: all\n"}, "make check", ""),
        (TESTS | {"pyproject.toml": PROJECT}, ".venv/bin/python -m pytest", "python3 -m venv .venv"),
    ],
)
def test_each_kind_of_project_gets_a_check_that_its_worker_may_run(files, check, setup):
    settings = written(files)

    assert commands(files) == [check] and check.startswith(settings.permissions.allow)
    assert settings.worktrees.setup.startswith(setup)


@pytest.mark.parametrize(
    ("more", "check"),
    [
        ('[dependency-groups]\ndev = ["pytest>=8"]', "uv run pytest"),
        ('[dependency-groups]\nqa = ["pytest"]\ndev = [{include-group = "qa"}]', "uv run pytest"),
        ('[dependency-groups]\ntest = ["pytest"]', "uv run --group test pytest"),
        ('[project.optional-dependencies]\ntest = ["mock"]\nci = ["pytest"]', "uv run --extra ci pytest"),
        ('[tool.pytest.ini_options]\naddopts = "-q"', "uv run --with pytest pytest"),
    ],
)
def test_uv_never_falls_back_on_the_operators_pytest(more, check):
    assert commands(TESTS | {"uv.lock": "", "pyproject.toml": PROJECT + more}) == [check]


def test_pip_installs_the_tree_itself_into_an_environment_that_git_ignores():
    more = """[project.optional-dependencies]\ntest = ["pytest"]
[dependency-groups]\ndev = ["tomli; python_version<'3.11'"]"""

    setup = written(TESTS | {"pyproject.toml": PROJECT + more, "requirements-dev.txt": ""}).worktrees.setup

    assert "-r requirements-dev.txt -e '.[test]' 'tomli; python_version<" in setup
    assert ".venv/.gitignore" in setup


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'},
        {"package.json": "[1"},
        {"pyproject.toml": "project = 1\ndependency-groups = { dev = 2 }"},
        {"pyproject.toml": "[project"},
    ],
)
def test_a_project_without_tests_or_with_a_broken_manifest_gets_no_check(files):
    assert commands(files) == []
