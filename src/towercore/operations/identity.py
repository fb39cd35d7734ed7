"""Who is calling. An agent cannot become the operator by unsetting a variable."""

import os

from towercore.model.agent import OPERATOR, Actor, AgentState
from towercore.model.errors import Code, TowerError
from towercore.process import environment
from towercore.workspace.project import Project


def claimed_name() -> str | None:
    return os.environ.get("TOWER_AGENT") or None


def identify(project: Project, otherwise: Actor = OPERATOR) -> Actor:
    from towercore.process.tree import inherited_marks

    ours = environment.mark("", project.layout.root)
    owner = next((mark.removesuffix(ours) for mark in inherited_marks() if mark.endswith(ours)), None)
    claimed = claimed_name()
    if owner and owner.startswith("@"):
        hint = "Run it from your own terminal."
        raise TowerError(Code.NOT_AUTHORIZED, "A check, hook or set-up command may only read.", hint)
    if owner and claimed and owner != claimed:
        raise TowerError(Code.NOT_AUTHORIZED, f"This process belongs to {owner}, not to {claimed}.")
    return agent_called(project, name) if (name := owner or claimed) else otherwise


def agent_called(project: Project, name: str) -> Actor:
    agent = project.store.agents.get(name) if project.initialised else None
    if not agent or agent.state is AgentState.RETIRED:
        hint = "If you are the operator, unset TOWER_AGENT."
        raise TowerError(Code.NOT_AUTHORIZED, f"`{name}` is not an agent here, or was replaced.", hint)
    return Actor(agent.name, agent.role, agent.mission_id)
