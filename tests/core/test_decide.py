from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from towercore.autopilot.decide import Action, decide
from towercore.config.settings import Check, Settings
from towercore.gate import rules
from towercore.gate.checks.suite import Suite
from towercore.gate.facts import Facts
from towercore.gate.prospect import Prospect
from towercore.git.merging import Merged
from towercore.model.agent import Agent, AgentState, Mode, Role
from towercore.model.mission import Completion, Mission, Status
from towercore.model.review import Review
from towercore.operations.board import Board, Row
from towercore.operations.rework import fingerprint
from towercore.operations.stages import NEEDS_YOU

NOW = 1000.0
SETTINGS = Settings.parse({"spawn": {"max_live_workers": 2}, "review": {"max_rounds": 2}})
SUITE = Suite((Check(name="unit", command="true"),), SETTINGS.worktrees)
CLEAN = Prospect(("tip",), False, "base", False, Merged("tree"), ("a",), True)
CONFLICTING = replace(CLEAN, merged=Merged("tree", ("a",)))
TESTABLE = frozenset({"unit"})


def planned(id_="M1", waits_for=(), **fields):
    mission = Mission(id=id_, title="A change", deps=tuple(it.mission.id for it in waits_for), **fields)
    return Facts(mission, SETTINGS, SUITE, "main", "base", waits_for=tuple(it.mission for it in waits_for))


def active(id_="M1", state="idle", worker=(), **fields):
    facts = planned(id_, **{"phase": Status.ACTIVE, "fork": "base"} | fields)
    agent = state and agent_of(id_, Role.WORKER, state, **dict(worker))
    return replace(facts, worker=agent, tip="tip", prospect=CLEAN)


def completed(id_="M1", at=0, **fields):
    return active(id_, phase=Status.COMPLETED, completion=Completion(report="", tip="tip", at=at), **fields)


def agent_of(id_, role, state, **fields):
    name = f"{role}-{id_.lower()}"
    return Agent(name=name, role=role, preset="bot", mission_id=id_, state=AgentState(state), **fields)


def reviewed(facts, verdict, commit="tip", by="reviewer-m1"):
    review = Review(id="R1", mission_id="M1", commit=commit, verdict=verdict, reviewer=by, at=0)
    return replace(facts, review=review)


def straying(facts):
    return replace(facts, strays=("elsewhere",))


def checked(facts):
    return replace(facts, needed_checks=TESTABLE)


def board_of(missions, others=()):
    rows = tuple(Row(it.mission, NEEDS_YOU, it, rules.judge(it)) for it in missions)
    agents = (*(it.worker for it in missions if it.worker), *others)
    return Board("atlas", "main", Mode.MANUAL, rows, agents, (), (), (), None, settings=SETTINGS)


def steps_for(board, mode=Mode.ASSIST, underway=(), done=()):
    return decide(board, mode, NOW, {it.name for it in board.agents if it.running}, underway, done)


def said(steps):
    return "; ".join(f"{it.action} {' '.join(it.missions) or it.subject}" for it in steps)


NEEDS_REVIEW = completed(review_policy="required")
SENT_BACK = straying(completed(sent_back_for=fingerprint(straying(completed()))))
ASSIST = {
    "a planned mission starts": ([planned()], "start M1"),
    "a dependent waits": ([planned(), planned("M2", [planned()])], "start M1"),
    "paused and blocked ones wait": ([planned(paused="Later"), planned("M2", blockers=("No key",))], ""),
    "only free slots are filled": ([active(state="working"), planned("M2"), planned("M3")], "start M2"),
    "work in hand goes first": ([planned(), active("M2"), straying(completed("M3"))], "remind M2; rework M3"),
    "a spawn that was cut short is redone": ([active(state=None)], "start M1"),
    "work by hand is left alone": ([active(state=None, by_hand=True)], ""),
    "a worker is reminded once": ([active(), active("M2", reminded=True)], "remind M1"),
    "an interrupted worker stays so": ([active(state="interrupted")], ""),
    "a lost worker is adopted": ([active(state="lost")], "adopt worker-m1"),
    "one that keeps crashing is not": ([active(state="lost", worker={"crashes": 5})], ""),
    "a rate limit holds all starts": (
        [active(state="failed", worker={"retry_at": NOW + 1}), planned("M2")],
        "",
    ),
    "and then it is retried": (
        [active(state="failed", worker={"retry_at": NOW}), planned("M2")],
        "retry worker-m1; start M2",
    ),
    "a conflict goes back": ([replace(completed(), prospect=CONFLICTING)], "rework M1"),
    "the same faults go back once": ([SENT_BACK], ""),
    "and again on a new tip": ([replace(SENT_BACK, tip="newer")], "rework M1"),
    "too many rounds pause it": ([straying(completed(rounds=2))], "pause M1"),
    "faults with no worker wait": ([straying(completed(state=None))], ""),
    "a stale branch is rebased": ([replace(completed(), stale=True)], "rebase M1"),
    "a required review starts": ([NEEDS_REVIEW], "review M1"),
    "an optional one does not": ([completed()], ""),
    "nor one of a missing branch": ([replace(NEEDS_REVIEW, tip=None, prospect=None)], ""),
    "faults come before a review": ([straying(NEEDS_REVIEW)], "rework M1"),
    "an old approval needs a new one": ([reviewed(NEEDS_REVIEW, "merge", "older")], "review M1"),
    "an objection goes back": ([reviewed(completed(), "fix-then-merge")], "rework M1"),
    "its answer is reviewed": ([reviewed(completed(), "fix-then-merge", "older")], "review M1"),
    "but not for the operator": ([reviewed(NEEDS_REVIEW, "fix-then-merge", "older", "operator")], ""),
    "a hold waits": ([reviewed(straying(completed()), "hold", "older")], ""),
    "the queue is tested in order": (
        [checked(completed(at=2)), checked(completed("M2", at=1))],
        "test M2 M1",
    ),
    "not while its worker runs": ([checked(completed(state="working"))], ""),
}
AUTO = {
    "no evidence, no landing": ([completed()], ""),
    "a check is evidence": ([checked(completed())], "land M1"),
    "so is an approval": ([reviewed(completed(), "merge")], "land M1"),
    "but not of an older tip": ([reviewed(completed(), "merge", "older")], ""),
    "a paused one stays": ([checked(completed(paused="Later"))], ""),
    "a dependency lands first": (
        [checked(completed(at=2)), checked(completed("M2", at=1, waits_for=[completed()]))],
        "land M1 M2",
    ),
    "or holds its dependent": ([completed(), checked(completed("M2", waits_for=[completed()]))], ""),
}


@pytest.mark.parametrize(("missions", "expected"), ASSIST.values(), ids=ASSIST)
def test_in_assist_mode(missions, expected):
    assert said(steps_for(board_of(missions))) == expected


@pytest.mark.parametrize(("missions", "expected"), AUTO.values(), ids=AUTO)
def test_in_auto_mode(missions, expected):
    assert said(steps_for(board_of(missions), Mode.AUTO)) == expected


def test_a_tip_gets_one_reviewer_even_if_that_gave_no_verdict():
    reviewer = agent_of("M1", Role.REVIEWER, "idle", commit="tip")

    assert steps_for(board_of([NEEDS_REVIEW], [reviewer])) == []


def test_a_broken_config_stops_everything():
    assert steps_for(replace(board_of([planned()]), settings=None)) == []


def numbered(facts, number):
    id_ = f"M{number}"
    worker = facts.worker and facts.worker.but(name=f"worker-m{number}", mission_id=id_)
    return replace(facts, mission=facts.mission.but(id=id_), worker=worker)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([it[0][0] for it in (*ASSIST.values(), *AUTO.values())]), max_size=8))
def test_on_any_board_the_mode_and_the_limit_hold_and_nothing_under_way_is_repeated(missions):
    board = board_of([numbered(facts, number) for number, facts in enumerate(missions, 1)])
    steps = steps_for(board, Mode.AUTO)

    assert steps_for(board, Mode.MANUAL) == []
    assert Action.LAND not in {it.action for it in steps_for(board, Mode.ASSIST)}
    assert len({it.subject for it in steps}) == len(steps)
    free = max(0, 2 - sum(it.running for it in board.agents))
    assert sum(it.action in (Action.START, Action.REWORK, Action.REMIND) for it in steps) <= free
    assert steps_for(board, Mode.AUTO, underway=steps) == []
    assert not set(steps) & set(steps_for(board, Mode.AUTO, done=steps))
