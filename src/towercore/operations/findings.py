"""Findings: what somebody noticed outside their mission."""

from collections.abc import Sequence

from pydantic import Field

from towercore.model.errors import Code, TowerError
from towercore.model.ledger import Finding, FindingStatus, FindingType, Severity
from towercore.model.record import Id, Many, Text, Title
from towercore.model.scope import Glob
from towercore.operations.operation import Request, Result, operation
from towercore.operations.planning import Planned, TakePlan, take_plan
from towercore.operations.session import Session

_HINT = "Run `tower finding list` to see them."


class Add(Request):
    title: Title
    type: FindingType = "bug"
    severity: Severity = "medium"
    body: Text = Field(default="", description="Where it is, and how to see it.")
    mission: Id | None = Field(default=None, description="Where it was found; unset, your own mission.")


class Filter(Request):
    id: Id | None = None
    status: FindingStatus | None = None
    type: FindingType | None = None
    severity: Severity | None = None
    mission: Id | None = None


class SetStatus(Request):
    id: Id
    status: FindingStatus


class PlanFinding(Request):
    id: Id
    scope: Many[Glob]


class Found(Result):
    finding: Finding


class Findings(Result):
    findings: Sequence[Finding]


class FindingPlanned(Planned):
    finding: Finding


@operation("finding-add")
def add(session: Session, request: Add) -> Found:
    """File a finding: a problem or an idea that is outside your mission."""
    store = session.store
    mission_id = store.mission(request.mission).id if request.mission else session.actor.mission_id
    with session.write() as log:
        fields = request.model_dump(exclude={"mission"})
        finding = Finding(id=store.new_id("F"), author=session.actor.name, mission_id=mission_id, **fields)
        log("finding-added", mission_id, finding=finding.id, title=finding.title)
        return Found(finding=store.findings.put(finding))


@operation("finding-list", changes=False)
def list_findings(session: Session, request: Filter) -> Findings:
    """List the findings that match every filter given."""
    wanted = request.model_dump(exclude_none=True, exclude={"mission"})
    if request.id:
        session.store.findings.require(request.id, hint=_HINT)
    if request.mission:
        wanted["mission_id"] = session.store.mission(request.mission).id
    return Findings(
        findings=[it for it in session.store.findings.all() if wanted.items() <= dict(it).items()]
    )


@operation("finding-set")
def set_status(session: Session, request: SetStatus) -> Found:
    """Change a finding's status."""
    with session.write() as log:
        finding = session.store.findings.require(request.id, hint=_HINT).moved_to(request.status)
        log("finding-set", finding.mission_id, finding=finding.id, status=finding.status)
        return Found(finding=session.store.findings.put(finding))


@operation("finding-plan")
def plan_finding(session: Session, request: PlanFinding) -> FindingPlanned:
    """Make a mission of a finding. The finding is marked fixed when that lands."""
    store = session.store
    finding = store.findings.require(request.id, hint=_HINT).moved_to("triaged")
    if finding.planned_as and not store.mission(finding.planned_as).closed:
        message = f"{finding.id} is already planned, as {finding.planned_as}."
        raise TowerError(Code.INVALID_TRANSITION, message, mission_id=finding.planned_as)
    context = (
        f"From {finding.id}, a {finding.severity} {finding.type} filed by {finding.author}.\n\n{finding.body}"
    )
    outline = {"title": finding.title, "scope": request.scope, "context": context.strip()}
    planned = take_plan.perform(session, TakePlan(plan=[outline]))
    with session.write() as log:
        finding = store.findings.put(finding.but(planned_as=planned.missions[0].id))
        log("finding-set", finding.planned_as, finding=finding.id, status=finding.status)
    return FindingPlanned(**dict(planned), finding=finding)
