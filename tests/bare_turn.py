"""A turn with no supervisor behind it."""

import os

from towercore.agents.turn import Turn
from towercore.config.settings import AgentSettings
from towercore.model.agent import Role


def bare_turn(folder, **changes):
    for name in ("worktree", "attachments"):
        (folder / name).mkdir(exist_ok=True)
    fields = {
        "role": Role.WORKER,
        "agent": AgentSettings(command=("fake",)),
        "command": ["fake"],
        "cwd": folder / "worktree",
        "env": {"PATH": os.defpath, "HOME": str(folder)},
        "prompt": "The briefing",
        "session_id": None,
        "tools_command": ["/bin/tools", "serve"],
        "tools_env": {"TOWER_AGENT": "worker-m1"},
        "tool_names": frozenset({"tower_commit"}),
        "attachments_dir": folder / "attachments",
    }
    return Turn(**fields | changes)
