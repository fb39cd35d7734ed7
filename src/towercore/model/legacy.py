"""The state files of dsh-tower and Kimi Code, as far as a plan needs them. Unknown keys are ignored."""

from collections.abc import Collection
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from towercore.model import limits
from towercore.model.record import Input, Many, Text, Words
from towercore.model.text import one_line


class _Foreign(Input):
    model_config = ConfigDict(extra="ignore")


class _Task(_Foreign):
    text: Text
    status: str = "open"
    done: bool = False


class _Worktree(_Foreign):
    branch: Text = ""


class OldMission(_Foreign):
    id: Words
    title: Text = ""
    kind: str = "build"
    status: str = "planned"
    scope: Many[Text] = ()
    tasks: tuple[Text | _Task, ...] = ()
    deps: Many[Text] = ()
    context: Text = ""
    notes: tuple[Any, ...] = ()
    blockers: tuple[Any, ...] = ()
    branch: Text = ""
    worktree: Text | _Worktree = ""
    review_policy: str = ""

    @property
    def old_branch(self) -> str:
        return self.worktree.branch if isinstance(self.worktree, _Worktree) else self.branch

    def outline(self, peers: Collection[str], branches: Collection[str]) -> dict[str, Any]:
        """`peers` are the old ids that the plan holds, and `branches` the old ones that exist here."""
        title = one_line(" ".join(self.title.split())) or self.id
        tasks = [_Task(text=task) if isinstance(task, str) else task for task in self.tasks]
        context = [
            title if len(title) > limits.TITLE_CHARACTERS else "",
            self.context,
            f"Imported from {self.id}, which was {self.status}.",
            f"Its old branch is {self.old_branch}." if self.old_branch else "",
            *(f"Note: {note}" for note in self.notes),
            *(f"Blocker: {blocker}" for blocker in self.blockers),
        ]
        outline = {
            "key": self.id,
            "title": title[: limits.TITLE_CHARACTERS],
            "kind": "survey" if self.kind == "survey" else None,
            "scope": list(self.scope),
            "tasks": [
                it.text
                for it in tasks
                if it.text.strip() and not it.done and it.status not in ("done", "dropped")
            ],
            "deps": [dep for dep in self.deps if dep in peers],
            "context": "\n".join(filter(None, context)),
            "review_policy": "required" if self.review_policy.startswith("required") else None,
            "start_from": self.old_branch if self.old_branch in branches and self.kind != "survey" else None,
        }
        return {key: value for key, value in outline.items() if value}


class OldState(_Foreign):
    schema_version: Literal[1, 2, 3, 4, 5] | None = None
    version: Any = None
    missions: tuple[OldMission, ...] = Field(max_length=100_000)

    @model_validator(mode="after")
    def _is_of_a_known_tool(self) -> Self:
        if self.schema_version is None and self.version != 1:
            raise ValueError("it has neither dsh-tower's `schemaVersion` nor Kimi Code's `version` 1")
        if len({mission.id for mission in self.missions}) < len(self.missions):
            raise ValueError("two missions have the same id")
        return self

    @property
    def format(self) -> Literal["dsh-tower", "kimi"]:
        return "dsh-tower" if self.schema_version else "kimi"

    @property
    def unfinished(self) -> list[OldMission]:
        return [mission for mission in self.missions if mission.status not in ("merged", "abandoned")]
