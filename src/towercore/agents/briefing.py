"""What an agent is told: its briefing, and its mail."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from towercore.config import documents
from towercore.gate.checks.suite import Suite
from towercore.git import refs
from towercore.model.agent import AUTOPILOT, LEAD, OPERATOR, Agent, Role
from towercore.model.errors import Code
from towercore.model.message import Message
from towercore.model.mission import Mission, Status
from towercore.model.review import standing
from towercore.workspace.project import Project

_WAYS = {
    "tick": ("mission", "mission {id} --task-done N` (also `--note TEXT` and `--blocker TEXT`)"),
    "commit": ("commit", "commit {id} -m MESSAGE`"),
    "complete": ("complete", "complete {id} --report TEXT`"),
    "inbox": ("inbox", "inbox`"),
    "finding": ("finding_add", "finding add --title TEXT`"),
    "diff": ("diff", "diff {id}`"),
    "review": ("review", "review {id} --verdict VERDICT --summary TEXT [--item 'p1:PATH:LINE:TEXT']...`"),
    "propose": ("propose", "plan -`, with TOML `[[missions]]` tables or a JSON list on standard input"),
}
"""Each thing that an agent does: as a tool, and as a command."""


def template(project: Project, name: str) -> str:
    own = project.layout.briefings / f"{name}.md"
    path = own if own.exists() else Path(__file__).with_name("briefings") / own.name
    return documents.decode(documents.read_bytes(path, Code.CONFIG_INVALID), str(path), Code.CONFIG_INVALID)


def briefing(project: Project, agent: Agent, *, has_tools: bool) -> str:
    store = project.store
    mission = store.mission(agent.mission_id) if agent.mission_id else None
    values = {
        name: f"the tool `tower_{tool}`" if has_tools else f"`tower {command.format(id=agent.mission_id)}"
        for name, (tool, command) in _WAYS.items()
    }
    values |= {"name": agent.name, "base": store.base, "goal": agent.goal, "shown": (agent.commit or "")[:12]}
    values["mission"] = "\n\n".join(_contract(project, mission, agent)) if mission else ""
    values["history"] = "\n\n".join(_history(project, mission)) if mission else ""
    values["open_missions"] = _section(
        "Missions that are open",
        [f"- {it.id} {it.title}: {_globs(it.scope)}" for it in store.missions.live()],
    )
    name = "survey" if mission and mission.kind == "survey" else agent.role.value
    text = Template(template(project, name)).safe_substitute(values)
    return "\n\n".join(filter(None, (text.strip(), project.settings().spawn.instructions.strip())))


def letter(message: Message) -> str:
    attached = [f"Attached: {path}" for path in message.attachments]
    in_charge = message.sender in (OPERATOR.name, AUTOPILOT.name, LEAD.name)
    body = message.body if in_charge else _quoted(message.body)
    return "\n".join([f"## Message from {message.sender}", "", body, *attached])


def _globs(globs: Sequence[str]) -> str:
    return ", ".join(f"`{glob}`" for glob in globs)


def _section(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([f"### {heading}", "", *lines]) if lines else ""


def _quoted(text: str) -> str:
    """Another agent's words are set apart, so that they cannot pass for Tower's."""
    return "\n".join(f"> {line}" for line in text.splitlines())


def _contract(project: Project, mission: Mission, agent: Agent) -> Iterator[str]:
    settings = project.settings()
    builds = mission.kind == "build"
    scope = f"Scope: {_globs(mission.scope)}."
    if builds and settings.scope.shared:
        scope += f" Shared with every mission: {_globs(settings.scope.shared)}."
    tasks = [
        f"{number}. {task.text}{'' if task.status == 'open' else f' ({task.status})'}"
        for number, task in enumerate(mission.tasks, 1)
    ]
    delivered = [
        f"{dep.id} {dep.title} ({dep.status})\n{_quoted(dep.completion.report) if dep.completion else ''}"
        for dep in map(project.store.mission, mission.deps)
    ]
    checks = Suite.of(settings, project.git, project.base_tip()).checks if builds else ()
    parts = [
        f"## {mission.id}: {mission.title}",
        mission.context,
        scope if mission.scope else "",
        _section("Tasks", tasks),
        _section("Notes so far", [_quoted(note) for note in mission.notes]),
        _section("What it builds on", delivered),
        _section("Checks", [f"- {check.name}: `{check.command}`" for check in checks]),
    ]
    if agent.role is Role.WORKER:
        parts.append(
            f"Ports {mission.port} to {(mission.port or 0) + 9} are yours; the first is in TOWER_PORT."
        )
        replaces_another = len(project.store.agents.about(mission.id)) > 1
        if replaces_another or (mission.branch and refs.tip_of(project.git, mission.branch) != mission.fork):
            parts.append("Work may have been done here before you. Read `git log` and `git status` first.")
        parts.append(_section("Why it was sent back", _standing_rework(project, mission)))
    return filter(None, parts)


def _standing_rework(project: Project, mission: Mission) -> list[str]:
    """What an earlier turn was asked to put right, which this one cannot remember."""
    told = project.store.messages.get(mission.rework_message or "")
    return [told.body] if told and told.state == "read" and mission.phase is Status.ACTIVE else []


def _history(project: Project, mission: Mission) -> Iterator[str]:
    if mission.completion:
        yield _section("What its worker claims", [_quoted(mission.completion.report)])
    if (review := standing(project.store.reviews.about(mission.id))) and review.verdict != "merge":
        heading = f"The last review, of {review.commit[:7]}: see that each point was met"
        yield _section(heading, [_quoted(line) for line in (review.summary, *map(str, review.items)) if line])
