"""Blocks of ten ports, so that servers started side by side do not collide."""

from collections.abc import Collection
from itertools import count

from towercore.workspace.project import Project

_BLOCK = 10
_CHECK_BLOCKS = 64


def _first(project: Project) -> int:
    # Repositories are spread over the range, which stays below the kernel's ephemeral ports.
    return 10_000 + project.fingerprint % 10 * 2000


def for_check(project: Project, slot: int) -> int:
    return _first(project) + slot * _BLOCK


def for_planner(project: Project) -> int:
    return for_check(project, _CHECK_BLOCKS)


def for_mission(project: Project, taken: Collection[int | None]) -> int:
    return next(port for port in count(for_planner(project) + _BLOCK, _BLOCK) if port not in taken)
