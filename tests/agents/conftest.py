import fcntl
import os
import socket
import struct

import psutil
import pytest

pytest.register_assert_rewrite("agents.crew")

from agents.crew import enlist  # noqa: E402 (its asserts are rewritten on import)
from agents.programs import PROGRAMS  # noqa: E402
from agents.scripted_model import ScriptedModel  # noqa: E402

ASKED_FOR = os.environ.get("TOWER_TEST_AGENTS")
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def pytest_generate_tests(metafunc):
    if "program" in metafunc.fixturenames:
        metafunc.parametrize("program", (ASKED_FOR or "").split() or PROGRAMS, indirect=True)


@pytest.fixture(autouse=True, scope="session")
def _sealed_in():
    if ASKED_FOR is None or any(interface.isup for interface in psutil.net_if_stats().values()):
        pytest.fail("Real agents run only through tests/agents/run, which cuts them off from the network.")
    # What `ip link set lo up` does, for machines without it.
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def hire(repo, model):
    """Makes a real program ready to be spawned, and gives its `Program`."""

    def hire(name):
        if ASKED_FOR.split() and name not in ASKED_FOR.split():
            pytest.skip(f"it needs {name}")
        enlist(PROGRAMS[name], model)
        return PROGRAMS[name]

    return hire


@pytest.fixture
def program(request, repo, hire):
    repo.configure(f'[spawn]\nworker = "{request.param}"')
    return hire(request.param)
