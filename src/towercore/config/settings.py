"""Every setting, with its default and its meaning. The reference page is generated from here."""

import shlex
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from towercore.model.record import Input, Many, Words
from towercore.model.scope import Glob

Seconds = Annotated[float, Field(gt=0)]
Arguments = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: shlex.split(value) if isinstance(value, str) else value)
]


class Spawn(Input):
    worker: Words = Field(default="claude", description="The agent that works on missions.")
    reviewer: Words | None = Field(default=None, description="The agent that reviews; unset, the worker's.")
    planner: Words | None = Field(default=None, description="The agent that plans; unset, the worker's.")
    max_live_workers: int = Field(default=4, ge=1, description="How many workers may run at once.")
    stale_after: Seconds = Field(default=300, description="A running agent silent for so long is flagged.")
    budget_usd: float | None = Field(default=None, gt=0, description="A mission is paused at this cost.")
    require_lease: Words | None = Field(default=None, description="A lease that must be held to spawn.")
    instructions: str = Field(default="", description="Added to every briefing.")


class Permissions(Input):
    allow: Many[Words] = Field(default=(), description="Command prefixes that a worker may run unasked.")
    allow_all: bool = Field(default=False, description="Grant a worker's every request.")


class ScopeSettings(Input):
    shared: Many[Glob] = Field(default=(), description="Files open to every build, such as lockfiles.")


class AgentSettings(Input):
    protocol: Literal["acp", "command"] = Field(default="acp", description="How Tower talks to the program.")
    command: Arguments = Field(
        default=(), description="The program and its arguments; one string is split as a shell would."
    )
    env: dict[str, str] = Field(default={}, description="Added to its environment.")
    model: Words | None = Field(default=None, description="The model to ask for; unset, the agent's own.")
    package: Words | None = Field(default=None, description="What `npx` runs if the program is not on PATH.")
    min_node: str = Field(default="0", pattern=r"^\d+(\.\d+)*$", description="The oldest Node it runs on.")
    worker_mode: Words | None = Field(default=None, description="The ACP session mode for a worker.")
    read_only_mode: Words | None = Field(default=None, description="The mode for a reviewer or a planner.")
    tool_title: Words | None = Field(
        default=None,
        description="For an agent that names a tool only in its title: the title of Tower's `{tool}`.",
    )
    cost_restarts: bool = Field(default=False, description="It counts cost from zero when it is resumed.")
    login: Words | None = Field(default=None, description="The command that logs in, for Tower's hints.")


class Check(Input):
    name: Words = Field(description="Names the check in receipts.")
    command: Words = Field(description="A shell command, run at the root of the merged tree.")
    format: Literal["exit-code", "tap", "json-array", "junit"] = Field(
        default="exit-code", description="How its result is read."
    )
    report: Words | None = Field(default=None, description="For `junit`: the file that the command writes.")
    timeout: Seconds = Field(default=900, description="Ends the whole process tree, and fails the check.")
    retries: int = Field(default=0, ge=0, description="Further tries; a pass on one is marked flaky.")
    min_count: int = Field(default=1, ge=1, description="The fewest tests that must pass.")
    required: Many[Words] = Field(default=(), description="Tests that must pass, by name.")
    paths: Many[Glob] = Field(default=(), description="If set, it runs only when the merge changes these.")

    @model_validator(mode="after")
    def _fits_its_format(self) -> Self:
        if (self.format == "junit") != (self.report is not None):
            raise ValueError('`report` and `format = "junit"` go together')
        if self.report and (self.report.startswith("/") or ".." in self.report.split("/")):
            raise ValueError("`report` must be a path inside the tree")
        if self.format == "exit-code" and (self.required or self.min_count > 1):
            raise ValueError("`min_count` and `required` need a format that counts tests")
        return self


def _distinct(checks: tuple[Check, ...]) -> tuple[Check, ...]:
    names = [check.name for check in checks]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"two checks are called `{twice}`")
    return checks


class Tests(Input):
    admission: Literal["complete", "spawn", "off"] = Field(
        default="complete",
        description="`complete` tests a mission when its worker is done. `spawn` also needs a passing base "
        "before a worker starts. `off` leaves testing to the merge.",
    )
    allow_package_discovery: bool = Field(
        default=True, description="Also run `tower.testDiscovery` from the base's `package.json`."
    )
    parallel: int = Field(default=1, ge=1, le=64, description="Scratch worktrees testing at once.")
    cluster: Words | None = Field(default=None, description="A Dask scheduler to run the checks on.")


class ReviewSettings(Input):
    require_review: bool = Field(default=False, description="Every build needs an approval of its tip.")
    max_rounds: int = Field(default=5, ge=0, description="Reworks before the autopilot pauses a mission.")


class Gates(Input):
    require_tests: bool = Field(default=False, description="Refuse to merge with no check configured.")
    require_checks: bool = Field(default=False, description="The same, unless the worker reported a pass.")
    require_fresh_base: bool = Field(default=False, description="Refuse a branch that is behind the base.")
    allow_review_exemption: bool = Field(default=False, description='Honour `review_policy = "none"`.')


class Worktrees(Input):
    root: str = Field(default="", description="Where worktrees go; empty means `$XDG_DATA_HOME/tower`.")
    copy_files: Many[Glob] = Field(default=(), alias="copy", description="Ignored files to copy into each.")
    setup: str = Field(default="", description="A shell command, run in each before use.")
    setup_timeout: Seconds = Field(default=1800, description="The time limit of `setup`.")
    keep: Many[Words] = Field(default=(), description="Gitignore patterns kept between runs of the checks.")


class Merge(Input):
    timeout: Seconds = Field(default=900, description="The time limit for Git and its hooks.")


class Send(Input):
    max_per_minute: int = Field(default=120, ge=1, description="Messages that one agent may send.")


class ModeSettings(Input):
    allow_agent_control: bool = Field(default=False, description="A lead may set the mode, with a reason.")


class Ui(Input):
    theme: Words = Field(default="textual-dark", description="The control room's theme.")
    notify: bool = Field(default=True, description="Ring and notify when the operator is needed.")
    keys_by_id: dict[str, str] = Field(default={}, alias="keys", description="Keys, by binding id.")


class Settings(Input):
    spawn: Spawn = Field(default_factory=Spawn)
    permissions: Permissions = Field(default_factory=Permissions)
    scope: ScopeSettings = Field(default_factory=ScopeSettings)
    agents: dict[str, AgentSettings] = {}
    checks: Annotated[tuple[Check, ...], AfterValidator(_distinct)] = ()
    tests: Tests = Field(default_factory=Tests)
    review: ReviewSettings = Field(default_factory=ReviewSettings)
    gates: Gates = Field(default_factory=Gates)
    worktrees: Worktrees = Field(default_factory=Worktrees)
    merge: Merge = Field(default_factory=Merge)
    send: Send = Field(default_factory=Send)
    mode: ModeSettings = Field(default_factory=ModeSettings)
    ui: Ui = Field(default_factory=Ui)
