"""Verdicts on commits, and which of them stands."""

import re
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, computed_field

from towercore.model.errors import Code, TowerError
from towercore.model.record import Input, Record, Text, Words

Verdict = Literal["merge", "fix-then-merge", "hold"]

_ITEM = re.compile(r"\s*(p[12]):(?:([^\n]+?):(\d+):|::|([^\s:]+)::)?(.*)", re.DOTALL | re.IGNORECASE)


class Item(Input):
    priority: Literal["p1", "p2"] = Field(description="p1 must be fixed; p2 should be.")
    text: Words
    path: Text | None = None
    line: int | None = Field(default=None, ge=1, description="A line of the file in the reviewed commit.")

    @classmethod
    def from_spec(cls, spec: str) -> Self:
        """Reads `p1:PATH:LINE:TEXT`, `p1:PATH::TEXT` or `p1:TEXT`."""
        if not (match := _ITEM.fullmatch(spec)):
            hint = "Write `p1:PATH:LINE:TEXT` or `p2:TEXT`."
            raise TowerError(Code.INVALID_ARGUMENT, f"`{spec}` is not a review item.", hint)
        priority, path, line, whole_file, text = match.groups()
        return cls.parse(
            {"priority": priority.lower(), "path": path or whole_file, "line": line, "text": text}
        )

    @property
    def place(self) -> str:
        """Follows the priority."""
        if not self.path:
            return ""
        return f" {self.path}:{self.line}" if self.line else f" {self.path}"

    def __str__(self) -> str:
        return f"{self.priority}{self.place}: {self.text}"


class Review(Record):
    id: str
    mission_id: str
    commit: str
    verdict: Verdict
    reviewer: str
    at: float
    items: tuple[Item, ...] = ()
    summary: str = ""
    carried_to: tuple[str, ...] = ()
    """Tips that `tower rebase` made from the reviewed one."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> str:
        if not self.items:
            return "clean"
        return f"{min(item.priority for item in self.items)}-{len(self.items)}items"

    @property
    def by_operator(self) -> bool:
        return self.reviewer == "operator"

    def covers(self, tip: str | None) -> bool:
        return tip == self.commit or tip in self.carried_to

    def approves(self, tip: str | None) -> bool:
        return self.verdict == "merge" and self.covers(tip)


def standing(reviews: Sequence[Review]) -> Review | None:
    """The latest verdict, except that only the operator lifts the operator's objection."""
    operators = next((review for review in reversed(reviews) if review.by_operator), None)
    if operators and operators.verdict != "merge":
        return operators
    return reviews[-1] if reviews else None


class Comment(Record):
    """An item that the operator has drafted on a line of `commit`."""

    commit: str
    item: Item


class Draft(Record):
    """The operator's review in progress. A verdict sends its comments and keeps the marks."""

    mission_id: str
    comments: tuple[Comment, ...] = ()
    viewed: dict[str, str] = {}
    """For each path marked as viewed, the blob that was on screen."""
