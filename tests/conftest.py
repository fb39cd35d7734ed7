import os

import pytest

pytest.register_assert_rewrite("sandbox")

from sandbox import sealed  # noqa: E402 (its asserts are rewritten on import)


@pytest.fixture
def blank(tmp_path):
    """A sealed home, and a `Repo` that is yet to be created."""
    with sealed(tmp_path) as repo:
        os.environ["PYTEST_CURRENT_TEST"] = ""  # pytest removes it after each phase
        yield repo


@pytest.fixture
def repo(blank):
    """A small repository with Tower set up. Nothing that Tower starts in it may crash."""
    yield blank.create().init()
    errors = blank.state / "logs" / "errors.log"
    assert not errors.exists() or "Traceback" not in errors.read_text(), errors.read_text()
