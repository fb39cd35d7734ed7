"""What a transcript holds: one JSON object a line. These are plain dicts, because there are very many."""

from typing import Literal, NotRequired, TypedDict


class Edit(TypedDict):
    path: str
    old: str | None
    new: str


class PlanStep(TypedDict):
    text: str
    status: str
    """`pending`, `in_progress` or `completed`."""


class Entry(TypedDict):
    """
    - `output`: whole lines that a `command` agent printed, without the last newline; may hold colour.
    - `text`, `thought`: whole lines of the agent's prose or reasoning, likewise.
    - `briefing`: the first prompt. `message`: mail as it was given to the agent, with its `sender`.
    - `tool`: a tool call, titled `text`. It is written when the call starts, and again, whole, under the
      same `id` when it ends.
    - `plan`: the agent's whole plan, as `steps`.
    - `state`: a word from Tower, such as the end of a turn.
    """

    kind: Literal["output", "text", "thought", "briefing", "message", "tool", "plan", "state"]
    text: str
    at: NotRequired[float]
    sender: NotRequired[str]
    id: NotRequired[str]
    status: NotRequired[Literal["running", "completed", "failed"]]
    output: NotRequired[str]
    edits: NotRequired[list[Edit]]
    steps: NotRequired[list[PlanStep]]
