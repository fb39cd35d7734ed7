"""The loop: look, decide, act, and end when nothing more can happen."""

import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from towercore.autopilot.act import act
from towercore.autopilot.decide import QUEUE, Step, back_off_ends, decide
from towercore.model.agent import LEAD, OPERATOR, Mode
from towercore.model.errors import Code, TowerError
from towercore.model.mission import Status
from towercore.model.text import listing
from towercore.operations import roster
from towercore.operations.board import Board, BoardReader
from towercore.operations.follow_up import start_what_is_due
from towercore.operations.mail import notify
from towercore.operations.session import Session
from towercore.process.locks import wait_until
from towercore.store.events import Event

_PROBE_SECONDS = 2
"""A supervisor that dies writes nothing, so locks are looked at this often."""
_OVERTAKEN = {
    Code.WORKER_LIMIT,
    Code.WORKER_BUSY,
    Code.WORKSPACE_BUSY,
    Code.TAKEOVER_REQUIRED,
    Code.MISSION_CLOSED,
    Code.INVALID_TRANSITION,
    Code.TIP_MOVED,
}
"""Refusals that only mean that somebody else acted first."""
_MENDED_UNSEEN = {Code.BASE_DIRTY, Code.WORKTREE_DIRTY, Code.WORKTREE_INVALID}
"""Blockers that can go with no ref moving and nothing stored, so that only another look shows it."""


def _could_not(step: Step) -> str:
    return f"Could not {step.action} {step.subject}: "


class Pilot:
    def __init__(self, session: Session, mode: Callable[[], Mode]) -> None:
        self._session, self._mode = session, mode
        self._reader = BoardReader(session.project)
        self._underway: dict[Future[bool], Step] = {}
        self._done: set[Step] = set()
        """Each was tried. It is not tried again until the operator does something, or the config changes."""
        self._overtaken: set[Step] = set()
        self._announced = {it.id for it in session.store.messages.live() if not it.awaits_answer}
        self._dirty: list[str] = []
        self._settings: object = None
        self.seen = session.store.events.last()
        """The last event that was taken into account."""

    def fly(self) -> Board:
        pool = ThreadPoolExecutor(16)
        while not (board := self._round(pool)):
            pass
        return board

    def _round(self, pool: ThreadPoolExecutor) -> Board | None:
        """The last board, once there is nothing to do or to wait for."""
        project, mode = self._session.project, self._mode()
        self._collect()
        pulse, busy = project.store.pulse(), self._busy()
        # Events first: one that counts as seen must be on the board.
        events = project.store.events.read(after=self.seen)
        # There is nothing to decide about a mission while an agent is at work on it.
        board = self._reader.read(self._dirty, leave_out=set(busy.values()))
        completed = (row for row in board.rows if row.mission.phase is Status.COMPLETED)
        self._dirty = [row.mission.id for row in completed if row.ruling.codes & _MENDED_UNSEEN]
        self._forget_what_may_work_now(board, events)
        self._announce_mail(board)
        now, skipped = time.time(), self._done | self._overtaken
        for step in decide(board, mode, now, busy | self._busy(), [*self._underway.values()], skipped):
            self._session.progress(f"{step.action.capitalize()} {listing(step.missions) or step.subject}")
            self._underway[pool.submit(self._attempt, step)] = step

        expecting = (
            mode is not Mode.MANUAL
            and not board.problem
            and (busy or board.jobs or back_off_ends(board, now))
        )
        if not (self._underway or expecting or project.store.pulse() != pulse):
            return board
        if not wait_until(
            lambda: project.store.pulse() != pulse or any(it.done() for it in self._underway), _PROBE_SECONDS
        ):
            start_what_is_due(project)  # whoever should have may have died
        return None

    def _busy(self) -> dict[str, str | None]:
        """Agents by name, each with its mission."""
        project = self._session.project
        return {agent.name: agent.mission_id for agent in project.roster() if roster.is_busy(project, agent)}

    def _collect(self) -> None:
        for future in [future for future in self._underway if future.done()]:
            step = self._underway.pop(future)
            if step.subject == QUEUE:  # only the latest attempt at the queue can come up again
                self._done = {it for it in self._done if it.subject != QUEUE}
            (self._done if future.result() else self._overtaken).add(step)

    def _forget_what_may_work_now(self, board: Board, events: Sequence[Event]) -> None:
        if events:
            self.seen = events[-1]["seq"]
            self._overtaken.clear()
        steered = any(event["actor"] in (OPERATOR.name, LEAD.name) for event in events)
        if steered or board.settings is not self._settings:
            self._done.clear()
        self._settings = board.settings

    def _announce_mail(self, board: Board) -> None:
        """Or `tower run` would wait in silence for an answer that nobody knows is wanted."""
        for message in (it for it in board.inbox if it.id not in self._announced):
            self._announced.add(message.id)
            reply = f"\nAnswer with `tower answer {message.id} allow|deny`." if message.awaits_answer else ""
            self._session.progress(f"{message.sender}: {message.body}{reply}")

    def _attempt(self, step: Step) -> bool:
        """False if it was overtaken."""
        try:
            act(self._session, step, self._mode)
        except Exception as error:
            refusal = TowerError.wrapping(error)
            if refusal.code is Code.INTERNAL_ERROR:
                traceback.print_exc()
            if refusal.code in _OVERTAKEN:
                return False
            if refusal.code is not Code.CANCELLED:
                self._tell(step, refusal)
        else:
            with self._session.write():
                self._session.store.outdate(self._mission_of(step), "notice", starting=_could_not(step))
        return True

    def _mission_of(self, step: Step) -> str | None:
        return step.subject if self._session.store.missions.get(step.subject) else None

    def _tell(self, step: Step, refusal: TowerError) -> None:
        session, body = self._session, f"{_could_not(step)}{refusal}\n{refusal.hint}"
        with session.write():
            if body not in (message.body for message in session.store.messages.live()):
                notify(session, body, self._mission_of(step))
            else:  # no new mail will announce it
                session.progress(body)
