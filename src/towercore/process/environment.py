"""The environment that agents, checks, set-up and hooks run in."""

import os
from pathlib import Path

MARK = "TOWER_RUN"
"""Set for a kept command, and so for all that it starts. See `mark`."""

# Git sets these for hooks and aliases; inherited, they would point every git call at the wrong place.
_GIT_LOCATION = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
}
_IDENTITY = {MARK, "TOWER_AGENT", "TOWER_MISSION", "TOWER_ROLE", "TOWER_PORT"}
_PYTHON_INSTALL = {"VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH", "PYTHONHOME"}
_CONDA = {"CONDA_PREFIX", "CONDA_DEFAULT_ENV"}


def mark(owner: str, state_dir: Path) -> str:
    """Names the agent that a process belongs to. `owner` is `@` and a word for checks, set-up and hooks."""
    return f"{owner}:{state_dir}"


def inherited() -> dict[str, str]:
    """Our own environment, less what ties it to one checkout or one agent."""
    return {name: value for name, value in os.environ.items() if name not in _GIT_LOCATION | _IDENTITY}


def isolated() -> dict[str, str]:
    """Also leaves the operator's Python environment, whose editable install is of another tree."""
    env = inherited()
    dropped = _PYTHON_INSTALL | (_CONDA if env.get("CONDA_DEFAULT_ENV", "base") != "base" else set())
    active = {Path(env[name], "bin") for name in dropped & {"VIRTUAL_ENV", "CONDA_PREFIX"} if env.get(name)}

    def is_virtual(folder: Path) -> bool:
        return folder in active or os.access(folder.parent / "pyvenv.cfg", os.F_OK)

    folders = [folder for folder in os.get_exec_path(env) if not is_virtual(Path(folder))]
    return {name: env[name] for name in env.keys() - dropped} | {"PATH": os.pathsep.join(folders)}
