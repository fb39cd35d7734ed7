"""Says why a turn failed, in the agent's own words, and what to do about it."""

import re

from towercore.agents.turn import Outcome, Turn
from towercore.model import limits

_LOGIN_CODES = {-32000, 401}
_LIMIT_CODES = {-32003, -32004, 429, 529}
_LOGIN = re.compile(
    r"\b401\b|unauthori[sz]ed|unauthenticated|authentication|not logged in|/login|api.?key|invalid key",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"\b[45]29\b|rate.?limit|usage.?limit|too many requests|quota|overloaded|resource.exhausted",
    re.IGNORECASE,
)
_ANY_FIX = "Mend the cause, then send it a message to go on."


class Refusal(Exception):
    """The agent answered a request with an error, or cannot do what the turn needs."""

    def __init__(self, words: str, *, code: int = 0, data: object = None, fix: str = "") -> None:
        details = data.values() if isinstance(data, dict) else [data]
        more = [detail for detail in details if isinstance(detail, str) and detail not in words]
        super().__init__(": ".join([words, *more])[: 2 * limits.KIB])
        self.code, self.fix = code, fix


def refused(refusal: Refusal, turn: Turn) -> Outcome:
    words = str(refusal)
    # Where the request itself explains the failure, a word in some path or model name should not.
    clues = "" if refusal.fix else words
    if refusal.code in _LIMIT_CODES or _LIMIT.search(clues):
        fix = "The provider is limiting requests. Wait, then send the agent a message to go on."
        return Outcome(failure=f"{words}\n{fix}", rate_limited=True)
    needs_login = refusal.code in _LOGIN_CODES or _LOGIN.search(clues)
    return Outcome(failure=f"{words}\n{_login_fix(turn) if needs_login else refusal.fix or _ANY_FIX}")


def died(exit_code: int, last_errors: str, turn: Turn) -> Outcome:
    # What it printed may be a stack trace, in which a number or a name proves little.
    last_line = last_errors.rpartition("\n")[2]
    words = f"`{turn.agent.command[0]}` exited with code {exit_code} before its turn was over."
    fix = _login_fix(turn) if _LOGIN.search(last_line) else _ANY_FIX
    failure = "\n".join(filter(None, (words, last_errors, fix)))
    return Outcome(failure=failure, rate_limited=bool(_LIMIT.search(last_line)))


def _login_fix(turn: Turn) -> str:
    how = f"Run `{turn.agent.login}` to log in" if turn.agent.login else "Log in with the agent's own program"
    return f"{how}, then send it a message to go on."
