"""Messages: each is stored first, and delivered after."""

import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field, field_validator

from towercore.config import documents, layers
from towercore.model import limits
from towercore.model.agent import AUTOPILOT, OPERATOR, AgentState, Role
from towercore.model.errors import Code, TowerError
from towercore.model.message import TOWER, Answer, Message, MessageKind
from towercore.model.record import Id, Many, Words
from towercore.model.text import encodable
from towercore.operations.follow_up import queued_for
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.process import doorbell
from towercore.store import files
from towercore.workspace.project import worker_of

_LEAD = "lead"


class Send(Request):
    to: Words = Field(description="`tower` (the operator), an agent's name, a mission's id, or `all`.")
    text: Words
    attach: Many[str] = Field(default=(), description="Paths of files to attach.")
    interrupt: bool = Field(default=False, description="End the agent's turn first.")

    @field_validator("to")
    @classmethod
    def _address(cls, to: str) -> str:
        """A reply goes to whoever signed the message, so those names reach the operator too."""
        return TOWER if to.lower() in (OPERATOR.name, AUTOPILOT.name) else to.lower()

    @classmethod
    def guarded(cls) -> list[str]:
        return ["interrupt"]

    def flags(self) -> list[str]:
        return super().flags() if self.to == TOWER else [*super().flags(), "to"]


class Sent(Result):
    message: Message
    messages: Sequence[Message]
    """One for each recipient."""


class Inbox(Request):
    all: bool = Field(default=False, description="Also the latest 200 that were read.")


class Messages(Result):
    messages: Sequence[Message]


class Dismiss(Request):
    ids: Many[Id]


class GiveAnswer(Request):
    id: Id
    answer: Answer
    prefix: Words | None = None


class Answered(Result):
    message: Message


def post(session: Session, to: str, body: str, mission_id: str | None, **extras: object) -> Message:
    """Stores a message, as part of the caller's write if there is one. It does not wake anybody."""
    with session.write() as log:
        fields = {"id": session.store.new_id(""), "from": session.actor.name, "to": to, "at": time.time()}
        message = Message.model_validate(
            fields | {"body": encodable(body), "mission_id": mission_id} | extras
        )
        log("message-sent", mission_id, message=message.id, to=to, kind=message.kind)
        return session.store.messages.put(message)


def notify(session: Session, body: str, mission_id: str | None = None, kind: MessageKind = "notice") -> None:
    post(session, TOWER, body, mission_id, kind=kind)


def _recipients(session: Session, to: str) -> list[tuple[str, str | None]]:
    """Each mailbox, with the mission that it concerns."""
    roster = [agent for agent in session.project.roster() if agent.hired]
    if to in (TOWER, _LEAD):
        return [(to, session.actor.mission_id)]
    if to == "all":
        running = [(it.name, it.mission_id) for it in roster if it.running and it.name != session.actor.name]
        if not running:
            raise TowerError(
                Code.INVALID_ARGUMENT, "No agent is running.", "Name an agent or a mission instead."
            )
        return running
    if agent := next((agent for agent in roster if agent.name == to), None):
        if agent.mission_id:
            session.store.mission(agent.mission_id).require_open()
        return [(agent.name, agent.mission_id)]
    if not to[1:].isdigit():
        raise TowerError(
            Code.INVALID_ARGUMENT, f"Nobody is called `{to}`.", "Run `tower roster` to see who is here."
        )
    mission = session.store.mission(to.upper()).require_open()
    worker = worker_of(mission.id, roster)
    return [(worker.name if worker else mission.id, mission.id)]


def _attach(session: Session, name: str) -> str:
    """Keeps a copy, so that the recipient sees the file as it was when sent."""
    import hashlib

    source = documents.typed_path(name)
    if session.actor.spawned:  # attaching must not read what the agent would have to ask for
        cwd = Path(session.store.agents.require(session.actor.name).cwd).resolve()
        if not (source := (cwd / source).resolve()).is_relative_to(cwd):
            raise TowerError(Code.NOT_AUTHORIZED, "An agent may attach only files in its own worktree.")
    content = documents.read_bytes(source, Code.INVALID_ARGUMENT, limits.ATTACHMENT_BYTES)
    copy = (
        session.project.layout.attachments / hashlib.sha256(content).hexdigest()[:16] / encodable(source.name)
    )
    files.replace(copy, content)
    return str(copy)


def _count_against_limit(session: Session) -> None:
    key, now = f"sent:{session.actor.name}", time.time()
    recent = [at for at in session.store.value(key).split() if now - float(at) < 60]
    if len(recent) >= (most := session.project.settings().send.max_per_minute):
        raise TowerError(Code.RATE_LIMITED, f"{session.actor.name} may send {most} messages a minute.")
    session.store.set_value(key, " ".join([*recent, f"{now:.1f}"]))


@operation("send")
def send(session: Session, request: Send) -> Sent:
    """Send a message to the operator (`tower`), to an agent, or to a mission's worker."""
    store = session.store
    attachments = [_attach(session, name) for name in request.attach]
    with session.write():
        if session.actor.role not in (Role.OPERATOR, Role.AUTOPILOT):
            _count_against_limit(session)
        recipients = _recipients(session, request.to)
        sent = [
            post(session, to, request.text, mission_id, attachments=attachments)
            for to, mission_id in recipients
        ]
        for to, _ in recipients:
            if request.interrupt and (agent := store.agents.get(to)) and agent.running:
                store.agents.put(agent.but(stop=agent.stop or "restart"))
        if session.actor.role is Role.OPERATOR:  # a reply deals with the question
            names = {to for to, _ in recipients}
            store.mark_read(lambda it: it.sender in names and it.to == TOWER)
    for to, _ in recipients:
        doorbell.ring(session.project.layout.doorbell(to))
    return Sent(message=sent[0], messages=sent)


@operation("inbox", changes=False)
def inbox(session: Session, request: Inbox) -> Messages:
    """Read your new messages. They are marked as read."""
    store, actor = session.store, session.actor
    with session.write():
        if actor.spawned:
            agent = store.agents.require(actor.name)
            boxes, fresh = agent.mailboxes, queued_for(session.project, agent)
        else:
            boxes = (TOWER, _LEAD) if actor.role is Role.LEAD else (TOWER,)
            fresh = [message for message in store.messages.live() if message.to in boxes]
        # A lead sees the operator's mail, and leaves it unread for the operator.
        taken = {it.id for it in fresh if actor.role is not Role.LEAD or it.to == _LEAD}
        store.mark_read(lambda it: it.id in taken)
        older = [it for box in boxes for it in store.messages.about(box, last=200)] if request.all else []
    listed = {message.id: message for message in (*older, *fresh)}
    return Messages(messages=sorted(listed.values(), key=lambda message: int(message.id)))


@operation("dismiss", changes=False)
def dismiss(session: Session, request: Dismiss) -> Result:
    """Mark some of the operator's messages as read."""
    with session.write():
        session.store.mark_read(lambda it: it.id in request.ids and it.to == TOWER)
    return Result()


@operation("answer")
def answer(session: Session, request: GiveAnswer) -> Answered:
    """Answer a permission request."""
    project, store = session.project, session.store
    with session.write() as log:
        message = store.messages.require(request.id, hint="Run `tower inbox` to see what waits.")
        asker = store.agents.get(message.sender)
        if not message.awaits_answer or not asker or project.as_it_is(asker).state is AgentState.LOST:
            hint = "Run `tower inbox` to see what waits, and reply to anything else with `tower send`."
            raise TowerError(Code.INVALID_TRANSITION, f"Message {message.id} does not await an answer.", hint)
        prefix = request.prefix or message.prefix
        if request.answer == "always":
            if not prefix:
                hint = "Answer `allow` for this once."
                raise TowerError(Code.INVALID_ARGUMENT, "Only a simple command can be allowed always.", hint)
            allowed = list(dict.fromkeys([*project.settings().permissions.allow, prefix]))
            files.replace(
                project.layout.config,
                layers.with_setting(project.layout.config, "permissions", "allow", allowed),
            )
        message = store.messages.put(message.but(answer=request.answer, state="read", prefix=prefix))
        log("permission-answered", message.mission_id, message=message.id, answer=request.answer)
    doorbell.ring(project.layout.doorbell(message.sender))
    return Answered(message=message)
