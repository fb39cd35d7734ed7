import json
import tomllib

import pytest

from towercore.config import detect
from towercore.config.settings import Settings
from towercore.config.starter import starter_config

PROJECT = '[project]\nname = "atlas"\n'
TESTS = {"src/atlas/__init__.py": "", "tests/test_tiles.py": ""}
PACKAGE = {"package.json": json.dumps({"scripts": {"test": "vitest run"}})}
PYTEST = ".venv/bin/python -m pytest"


def written(files):
    found = detect.toolchains(files, lambda path: files.get(path, ""))
    return Settings.parse(tomllib.loads(starter_config(found, detect.lockfiles(files), "", [])))


def commands(files):
    return [check.command for check in written(files).checks]


def last_step(files):
    return written(TESTS | files).worktrees.setup.rpartition(" && ")[2]


def managed_by(tool):
    return {"package.json": json.dumps({"scripts": {"test": "jest"}, "packageManager": tool})}


@pytest.mark.parametrize(
    ("files", "check", "setup"),
    [
        (PACKAGE, "npm test", "npm install"),
        (PACKAGE | {"package-lock.json": ""}, "npm test", "npm ci"),
        (PACKAGE | {"pnpm-lock.yaml": ""}, "pnpm test", "pnpm install --frozen-lockfile"),
        (PACKAGE | {"yarn.lock": ""}, "yarn test", "yarn install --frozen-lockfile"),
        (PACKAGE | {"yarn.lock": "", ".yarnrc.yml": ""}, "yarn test", "yarn install --immutable"),
        (PACKAGE | {"bun.lock": ""}, "bun run test", "bun install --frozen-lockfile"),
        (PACKAGE | {"bun.lockb": "", "yarn.lock": ""}, "bun run test", "bun install --frozen-lockfile"),
        ({"package.json": "{}", "bun.lock": "", "tiles.test.ts": ""}, "bun test", "bun install"),
        (PACKAGE | {"pnpm-workspace.yaml": ""}, "pnpm test", "pnpm install --no-lockfile"),
        (managed_by("yarn@1.22.22"), "yarn test", "yarn install --no-lockfile"),
        (managed_by("yarn@4.5.0") | {"yarn.lock": ""}, "yarn test", "yarn install --immutable"),
        (managed_by("npm@11.0.0") | {"yarn.lock": "", "package-lock.json": ""}, "npm test", "npm ci"),
        (managed_by("unheard-of@1"), "npm test", "npm install"),
        ({"Cargo.toml": "[package]\n[workspace]"}, "cargo test --workspace", ""),
        ({"Cargo.toml": "", "Makefile": "test:\n"}, "cargo test", ""),
        ({"go.mod": ""}, "go test ./...", ""),
        ({"Makefile": "test := no\ncheck: all\n"}, "make check", ""),
        (TESTS | {"pyproject.toml": PROJECT}, PYTEST, "python3 -m venv .venv"),
        (TESTS | {"pyproject.toml": PROJECT, "poetry.lock": ""}, PYTEST, "POETRY_VIRTUALENVS_CREATE=true"),
        (TESTS | {"pyproject.toml": PROJECT, "pdm.lock": ""}, PYTEST, "PDM_USE_VENV=1 PDM_VENV_IN_PROJECT=1"),
        (TESTS | {"Pipfile": ""}, PYTEST, "PIPENV_VENV_IN_PROJECT=1"),
    ],
)
def test_each_kind_of_project_gets_a_check_that_its_worker_may_run(files, check, setup):
    settings = written(files)

    assert commands(files) == [check] and check.startswith(settings.permissions.allow)
    assert settings.worktrees.setup.startswith(setup)


@pytest.mark.parametrize(
    ("more", "check"),
    [
        ('[dependency-groups]\ndev = ["pytest>=8"]', "uv run python -m pytest"),
        ('[dependency-groups]\nqa = ["pytest"]\ndev = [{include-group = "qa"}]', "uv run python -m pytest"),
        ('[dependency-groups]\ntest = ["pytest"]', "uv run --group test python -m pytest"),
        (
            '[project.optional-dependencies]\ntest = ["mock"]\nci = ["pytest"]',
            "uv run --extra ci python -m pytest",
        ),
        ('[tool.uv]\ndev-dependencies = ["pytest"]', "uv run python -m pytest"),
        ('dependencies = ["pytest"]\n[tool.uv.workspace]', "uv run --all-packages python -m pytest"),
        ('[tool.pytest.ini_options]\naddopts = "-q"', "uv run --with pytest python -m pytest"),
    ],
)
def test_uv_never_falls_back_on_the_operators_pytest(more, check):
    assert commands(TESTS | {"uv.lock": "", "pyproject.toml": PROJECT + more}) == [check]


def test_pip_installs_the_tree_itself_into_an_environment_that_git_ignores():
    more = """[project.optional-dependencies]\ntest = ["pytest"]
[dependency-groups]\ndev = ["tomli; python_version<'3.11'"]"""

    setup = written(TESTS | {"pyproject.toml": PROJECT + more, "requirements-dev.txt": ""}).worktrees.setup

    assert "-r requirements-dev.txt && " in setup and "-e '.[test]' 'tomli; python_version<" in setup
    assert ".venv/.gitignore" in setup


@pytest.mark.parametrize(
    ("pyproject", "ending"),
    [
        ('[tool.poetry.group.qa.dependencies]\npytest = "*"', "poetry install --with qa"),
        ('[tool.poetry.dev-dependencies]\npytest = "*"', "poetry install --with dev"),
        ('[tool.poetry]\n[dependency-groups]\ntest = ["pytest"]', "poetry install --with test"),
        ('[tool.poetry.extras]\nci = ["pytest"]', "poetry install --extras ci"),
        ("[tool.poetry]", "pip install -q pytest"),
        (
            '[tool.pdm.dev-dependencies]\nqa = ["pytest"]\n[project.optional-dependencies]\ndev = []',
            "pdm install",
        ),
        ('[tool.pdm.dev-dependencies]\n[project.optional-dependencies]\nci = ["pytest"]', "--group ci"),
        (PROJECT + "[tool.pdm.build]", "pip install -q -e . pytest"),
    ],
)
def test_poetry_and_pdm_install_what_brings_pytest(pyproject, ending):
    assert last_step({"pyproject.toml": pyproject}).endswith(ending)


def test_pipenv_installs_its_dev_packages_and_writes_no_lockfile():
    pipfile = {"Pipfile": '[dev-packages]\npytest = "*"'}

    assert last_step(pipfile).endswith("pipenv install --dev --skip-lock")
    assert last_step(pipfile | {"Pipfile.lock": ""}).endswith("pipenv sync --dev")


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({"setup.py": 'setup(extras_require={"docs": ["sphinx"], "qa": ["pytest>=8"]})'}, "'.[qa]'"),
        (
            {"setup.py": 'QA = ["pytest"]\nALL = dict(dev=[], qa=QA + [])\nsetup(extras_require=ALL)'},
            "'.[qa]'",
        ),
        ({"setup.py": 'setup(extras_require={**more, "tests": read("tests.txt")})'}, "'.[tests]'"),
        ({"setup.py": "raise SystemExit('\\d')"}, "."),
        ({"setup.py": 'print "Python 2"', "setup.cfg": "no section"}, "."),
        ({"setup.py": "", "setup.cfg": "[options.extras_require]\nqa =\n  six\n  pytest # 100%"}, "'.[qa]'"),
        ({"pyproject.toml": PROJECT + "[tool.setuptools.dynamic.optional-dependencies.test]"}, "'.[test]'"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_extras_of_setuptools_are_read_and_never_run(files, target):
    assert last_step(files).endswith(f" -e {target} pytest")


@pytest.mark.parametrize(
    "path",
    ["dev-requirements.txt", "requirements_test.txt", "requirements/dev.txt", "tests/requirements.txt"],
)
def test_requirements_for_tests_are_installed_and_those_for_docs_are_not(path):
    setup = written(TESTS | {path: "", "docs/requirements.txt": ""}).worktrees.setup

    assert f"install -q -r {path} && " in setup and "docs" not in setup


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": PROJECT + 'scripts = { atlas = "atlas:main" }'},
        {"pyproject.toml": '[tool.poetry.scripts]\natlas = "atlas:main"'},
        {"setup.py": "setup(entry_points=POINTS)"},
        {"setup.py": "", "setup.cfg": "[options.entry_points]"},
    ],
)
def test_a_projects_own_commands_come_before_the_operators_on_path(files):
    assert commands(TESTS | files) == [f". .venv/bin/activate && {PYTEST}"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'},
        {"package.json": "[1"},
        {"pyproject.toml": "project = 1\ndependency-groups = { dev = 2 }"},
        {"pyproject.toml": "[project"},
        {"pyproject.toml": "tool.poetry = { group = { qa = 1 }, extras = 2 }", "Pipfile": "packages = 3"},
        {"package.json": "{}", "bun.lock": ""},
    ],
)
def test_a_project_without_tests_or_with_a_broken_manifest_gets_no_check(files):
    assert commands(files) == []
