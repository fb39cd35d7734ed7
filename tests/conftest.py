import os
from unittest import mock

import pytest

pytest.register_assert_rewrite("sandbox")

from sandbox import Repo, sealed_environment  # noqa: E402 (its asserts are rewritten on import)


@pytest.fixture
def blank(tmp_path):
    """A sealed home, and a `Repo` that is yet to be created."""
    root = tmp_path.resolve()
    with mock.patch.dict(os.environ, sealed_environment(root), clear=True):
        os.environ["PYTEST_CURRENT_TEST"] = ""  # pytest removes it after each phase
        repo = Repo(root)
        yield repo
        repo.close()


@pytest.fixture
def repo(blank):
    """A small repository with Tower set up. Nothing that Tower starts in it may crash."""
    yield blank.create().init()
    errors = blank.state / "logs" / "errors.log"
    assert not errors.exists() or "Traceback" not in errors.read_text(), errors.read_text()
