"""Plans: taking one, proposing one, and approving a proposal."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field

from towercore.config import documents
from towercore.config.presets import agent_settings
from towercore.git import changes
from towercore.model import limits
from towercore.model.agent import Role
from towercore.model.errors import Code, TowerError
from towercore.model.file_index import FileIndex
from towercore.model.mission import Mission
from towercore.model.plan import Outline, Plan, Proposal, materialise, reference_problems
from towercore.model.record import Blocker, Record, Text
from towercore.model.text import counted
from towercore.operations.mail import notify
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.store.store import ONLY


class TakePlan(Request):
    plan: Any
    dry_run: bool = False
    replaces_proposal: bool = False


class Propose(Request):
    missions: list[Any] = Field(
        json_schema_extra=lambda schema: schema.update(items=Outline.model_json_schema())
    )
    summary: Text = Field(default="", description="Why the work is split this way.")
    dry_run: bool = Field(default=False, description="Only check the plan.")


class Approve(Request):
    dry_run: bool = False


class Match(Record):
    mission_id: str
    glob: str
    files: int


class Planned(Result):
    missions: Sequence[Mission]
    matches: Sequence[Match] = ()
    warnings: Sequence[Blocker] = ()


class Proposed(Result):
    author: str
    summary: str
    plan: str
    """As TOML."""


def parse_plan(text: str, source: str) -> Any:
    limits.refuse_past(limits.DOCUMENT_BYTES, len(text), source, Code.PLAN_INVALID)
    return documents.parse(text, source, Code.PLAN_INVALID)


def plan_as_toml(plan: Plan) -> str:
    return documents.as_toml(plan.model_dump(mode="json", exclude_defaults=True))


def _validated(session: Session, given: Any) -> Plan:
    given = {"missions": given} if isinstance(given, list | tuple) else given
    entries = given.get("missions") if isinstance(given, dict) else None
    problems: list[str] = []
    if isinstance(entries, list | tuple) and len(entries) <= limits.PLAN_MISSIONS:
        tables = [entry if isinstance(entry, dict) else {} for entry in entries]
        problems += [
            *reference_problems(tables, session.store.missions.get),
            *_unknown_names(session, tables),
        ]
    try:
        plan = Plan.parse(given, Code.PLAN_INVALID)
    except TowerError as error:
        raise TowerError(error.code, "\n".join([error.message, *problems]), error.hint) from None
    if problems:
        raise TowerError(Code.PLAN_INVALID, "\n".join(problems))
    return plan


def _unknown_names(session: Session, entries: Sequence[dict[str, Any]]) -> Iterator[str]:
    settings = session.project.settings()
    for number, entry in enumerate(entries, 1):
        try:
            if isinstance(agent := entry.get("agent"), str):
                agent_settings(settings, agent.strip())
        except TowerError as error:
            yield f"missions[{number}].agent: {error.message}"


def match_counts(session: Session, missions: Sequence[Mission]) -> tuple[list[Match], list[Blocker]]:
    project = session.project
    index = FileIndex(changes.tracked_files(project.git, project.base_tip()), project.ignores_case)
    matches = [
        Match(mission_id=mission.id, glob=glob, files=index.count([glob.removeprefix("!")]))
        for mission in missions
        for glob in mission.scope
    ]
    detail = "{0.mission_id}: `{0.glob}` matches no tracked file."
    return matches, [Blocker.of(Code.SCOPE_UNMATCHED, detail.format(it)) for it in matches if not it.files]


def foresee_missions(session: Session, plan: Plan) -> tuple[list[Mission], list[Blocker]]:
    store = session.store
    return materialise(plan, store.last_number("M") + 1, store.missions.live(), session.project.scope)


@operation("plan")
def take_plan(session: Session, request: TakePlan) -> Planned:
    """Turn a plan into missions."""
    store, plan = session.store, _validated(session, request.plan)
    open_then = store.last_number("M"), store.missions.live()
    missions, warnings = foresee_missions(session, plan)
    matches, unmatched = match_counts(session, missions)
    if not request.dry_run:
        with session.write() as log:
            if request.replaces_proposal:
                _withdraw_proposal(session)
            foreseen = missions
            if open_then != (store.last_number("M"), store.missions.live()):
                missions, warnings = foresee_missions(session, plan)
            for mission in missions:
                store.use_number("M", store.missions.put(mission).number)
                log(
                    "mission-planned",
                    mission.id,
                    **mission.model_dump(include={"title", "kind", "scope", "deps"}),
                )
        if missions[0].id != foreseen[0].id:
            matches, unmatched = match_counts(session, missions)
    return Planned(missions=missions, matches=matches, warnings=[*warnings, *unmatched])


@operation("propose")
def propose(session: Session, request: Propose) -> Planned:
    """Propose missions for the operator to edit and approve. Nothing starts until then.
    A refusal lists every problem: mend them and propose again."""
    plan = _validated(session, request.missions)
    result = take_plan.perform(session, TakePlan(plan=request.missions, dry_run=True))
    if request.dry_run:
        return result
    with session.write() as log:
        session.store.proposals.put(Proposal(author=session.actor.name, plan=plan, summary=request.summary))
        log("plan-proposed", missions=len(plan.missions))
        notify(session, f"Proposes {counted(len(plan.missions), 'mission')}. {request.summary}".strip())
    return result


def proposal(session: Session) -> Proposal:
    if found := session.store.proposals.get(ONLY):
        return found
    planning = any(it.role is Role.PLANNER and it.running for it in session.project.roster())
    hint = "The planner is still at work." if planning else "Ask for one with `tower plan --goal TEXT`."
    raise TowerError(Code.INVALID_TRANSITION, "No plan is proposed.", hint)


@operation("proposal", changes=False)
def read_proposal(session: Session, request: Request) -> Proposed:
    """Show the plan that waits for the operator."""
    found = proposal(session)
    return Proposed(author=found.author, summary=found.summary, plan=plan_as_toml(found.plan))


def _withdraw_proposal(session: Session) -> None:
    author = proposal(session).author
    session.store.proposals.delete(ONLY)
    session.store.mark_read(lambda it: it.sender == author and it.kind == "notice")


@operation("approve")
def approve(session: Session, request: Approve) -> Planned:
    """Take the proposed plan as it stands."""
    plan = proposal(session).plan.model_dump()
    return take_plan.perform(session, TakePlan(plan=plan, dry_run=request.dry_run, replaces_proposal=True))


@operation("discard")
def discard(session: Session, request: Request) -> Result:
    """Drop the proposed plan."""
    with session.write() as log:
        _withdraw_proposal(session)
        log("plan-discarded")
    return Result()
