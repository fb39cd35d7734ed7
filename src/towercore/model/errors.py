"""Every reason for which Tower refuses or warns, with what it means and the usual next step."""

from enum import StrEnum
from typing import Self

from towercore.model.text import encodable


class Code(StrEnum):
    """The gate's codes come first, in the order in which to fix them."""

    meaning: str
    hint: str

    def __new__(cls, value: str, meaning: str = "", hint: str = "") -> Self:
        code = str.__new__(cls, value)
        code._value_, code.meaning, code.hint = value, meaning, hint
        return code

    def hint_for(self, mission_id: str | None) -> str:
        return self.hint.replace("{id}", mission_id or "MISSION")

    MISSION_CLOSED = (
        "mission-closed",
        "The mission is merged or abandoned.",
        "Plan a new mission for what remains.",
    )
    WORKER_STALE = ("worker-stale", "Its worker's supervisor died.", "Run `tower adopt`.")
    WORKER_BUSY = (
        "worker-busy",
        "Its worker is running.",
        "Wait for the turn to end, or run `tower interrupt {id}`.",
    )
    BRANCH_MISSING = (
        "branch-missing",
        "The mission's branch is gone.",
        "Run `tower spawn {id} --manual` to restore it.",
    )
    WORKTREE_INVALID = (
        "worktree-invalid",
        "The worktree is on another branch, in mid-rebase, or not Tower's.",
        "In the worktree, end what is in progress and switch back to the mission's branch.",
    )
    BLOCKERS_PRESENT = (
        "blockers-present",
        "The mission has blockers.",
        "Settle them, then run `tower mission {id} --clear-blockers`.",
    )
    TASKS_OPEN = (
        "tasks-open",
        "The mission has open tasks.",
        "Run `tower mission {id} --task-done N`, or `--task-drop N --reason R`.",
    )
    WORKTREE_DIRTY = (
        "worktree-dirty",
        "The worktree holds uncommitted or untracked files.",
        "Run `tower commit {id} -m TEXT`, or remove them.",
    )
    NOTHING_TO_MERGE = (
        "nothing-to-merge",
        "The mission has no change of its own.",
        "Commit its work, or abandon the mission.",
    )
    MISSION_NOT_COMPLETED = (
        "mission-not-completed",
        "The mission is not completed.",
        "When the work is done, run `tower complete {id} --report TEXT`.",
    )
    DEPS_UNMERGED = (
        "deps-unmerged",
        "A dependency has not landed.",
        "Land it first, or run `tower mission {id} --drop-dep DEP`.",
    )
    BASE_REWRITTEN = (
        "base-rewritten",
        "The base no longer holds the commit that the mission forked from.",
        "Run `tower rebase {id}`.",
    )
    OUT_OF_SCOPE = (
        "out-of-scope",
        "The merge would change a path outside the scope.",
        "Run `tower rework {id}`, or widen the scope with `tower mission {id} --scope GLOB`.",
    )
    EMBEDDED_REPOSITORY = (
        "embedded-repository",
        "The merge would add a pointer to a repository that `.gitmodules` does not name.",
        "Run `tower rework {id}`, so that its files are committed or it becomes a submodule.",
    )
    MERGE_CONFLICT = (
        "merge-conflict",
        "The merge would conflict.",
        "Run `tower rework {id}` to merge the base into its worktree.",
    )
    STALE_BASE = (
        "stale-base",
        "The branch is behind the base, and `gates.require_fresh_base` is on.",
        "Run `tower rebase {id}`.",
    )
    TESTS_FAILED = (
        "tests-failed",
        "The latest run of the checks for this tip failed.",
        "Run `tower rework {id}`, or `tower test {id}` to try again.",
    )
    TESTS_MISSING = (
        "tests-missing",
        "A check is required, and there is none, or no passing receipt.",
        "Add a `[[checks]]` table to the config.",
    )
    NO_CHECK_EVIDENCE = (
        "no-check-evidence",
        "`gates.require_checks` is on, with no check configured or reported.",
        "Add a `[[checks]]` table to the config, or complete with `--check NAME=0`.",
    )
    REVIEW_EXEMPTION_INVALID = (
        "review-exemption-invalid",
        "The mission waives review, and `gates.allow_review_exemption` is off.",
        "Run `tower mission {id} --review-policy required`, or allow exemptions.",
    )
    REVIEW_HOLD = (
        "review-hold",
        "The standing verdict is `hold`.",
        "Replace it with `tower review {id} --verdict merge`.",
    )
    NOT_CLEAN = (
        "not-clean",
        "The standing verdict has items.",
        "Run `tower rework {id}`, then review it again.",
    )
    REVIEW_NOT_APPROVED = (
        "review-not-approved",
        "The standing verdict is `fix-then-merge`.",
        "Run `tower rework {id}`, then review it again.",
    )
    NO_REVIEW = (
        "no-review",
        "Review is required and there is none.",
        "Run `tower review {id} --verdict merge`, or `tower spawn {id} --role reviewer`.",
    )
    TIP_MOVED = (
        "tip-moved",
        "The branch is not at the commit that was reviewed or expected.",
        "Read `tower diff {id} --since-review`, then review it again.",
    )
    BASE_BUSY = (
        "base-busy",
        "The base is in the middle of a merge, rebase, cherry-pick or bisect.",
        "Finish or abort that, then merge again.",
    )
    BASE_DIRTY = (
        "base-dirty",
        "Landing would overwrite a file that the operator changed.",
        "Commit or move those files, then merge again.",
    )
    TESTS_PENDING = (
        "tests-pending",
        "This tree has not been tested; merging will test it.",
        "Run `tower test {id}` to know sooner.",
    )
    NO_CHECKS = ("no-checks", "No check is configured.", "Add a `[[checks]]` table to the config.")
    HISTORY_OUT_OF_SCOPE = (
        "history-out-of-scope",
        "A commit touched a path outside the scope, and a later one undid that.",
        "Make sure that those commits hold nothing secret.",
    )
    SURVEY_STALE = (
        "survey-stale",
        "The base has changed what a survey read.",
        "Check that its report still holds.",
    )
    SCOPE_UNMATCHED = (
        "scope-unmatched",
        "A glob matches no tracked file.",
        "That is fine for new files; otherwise check its spelling.",
    )
    DEPENDENCY_ADDED = (
        "dependency-added",
        "A mission gained a dependency because scopes overlap.",
        "Narrow a scope to let them run side by side.",
    )
    MERGE_HOOK_FAILED = (
        "merge-hook-failed",
        "A Git hook refused the commit, or outlasted `merge.timeout`.",
        "Fix what the hook reports, then try again.",
    )
    REBASE_CONFLICT = (
        "rebase-conflict",
        "The branch cannot be moved without a conflict.",
        "Run `tower rework {id}` to resolve it in the worktree.",
    )
    CONFLICT_UNRESOLVED = (
        "conflict-unresolved",
        "Files still hold conflict markers.",
        "Edit those files, then commit again.",
    )
    SETUP_FAILED = (
        "setup-failed",
        "A worktree could not be set up.",
        "Fix `worktrees.setup`, or what it reports, then try again.",
    )
    BASE_MOVED = (
        "base-moved",
        "The base kept moving while the merge was tested.",
        "Merge again when it is quiet.",
    )
    CANCELLED = ("cancelled", "The run was cancelled.", "Start it again when you are ready.")
    CLUSTER_UNAVAILABLE = (
        "cluster-unavailable",
        "The cluster could not run the checks.",
        "Check `tests.cluster`, the scheduler and its workers.",
    )
    REPO_INVALID = (
        "repo-invalid",
        "This is not a usable Git repository.",
        "Run Tower in a repository with a commit, or run `tower init --create`.",
    )
    NOT_INITIALIZED = ("not-initialized", "Tower is not set up in this repository.", "Run `tower init`.")
    MISSION_NOT_FOUND = ("mission-not-found", "No mission has that id.", "Run `tower status` to list them.")
    INVALID_ARGUMENT = (
        "invalid-argument",
        "An argument is wrong, or past a limit.",
        "See the command's `--help`.",
    )
    INVALID_TRANSITION = (
        "invalid-transition",
        "That cannot be done in the present state.",
        "Run `tower status {id}` to see where it stands.",
    )
    PLAN_INVALID = ("plan-invalid", "The plan was refused, whole.", "Fix each problem, then plan again.")
    SCOPE_OVERLAP = (
        "scope-overlap",
        "The new scope overlaps that of a started mission.",
        "Narrow it, or wait until the other mission has landed.",
    )
    READ_ONLY_SURVEY = (
        "read-only-survey",
        "A survey has changes or commits.",
        "Undo them; what a survey learns goes in its report.",
    )
    UNREAD_INBOX = (
        "unread-inbox",
        "The worker has mail that it has not seen.",
        "Read it with `tower inbox`, act on it, then complete.",
    )
    NOT_AUTHORIZED = (
        "not-authorized",
        "The caller's role may not do that.",
        "Ask the operator, with `tower send tower TEXT`.",
    )
    TAKEOVER_REQUIRED = (
        "takeover-required",
        "The mission already has a worker.",
        "Message it with `tower send {id} TEXT`, or replace it with `--takeover`.",
    )
    WORKER_LIMIT = (
        "worker-limit",
        "`spawn.max_live_workers` workers are running.",
        "Wait for one to finish, or raise the limit.",
    )
    PRESET_MISSING = (
        "preset-missing",
        "No agent has that name.",
        "Use a preset, or add an `[agents.NAME]` table to the config.",
    )
    SPAWN_FAILED = (
        "spawn-failed",
        "The agent's program could not be run.",
        "Run `tower doctor` to see what is missing.",
    )
    RATE_LIMITED = (
        "rate-limited",
        "The agent has sent too many messages.",
        "Wait a minute, and say it in one message.",
    )
    WORKSPACE_BUSY = (
        "workspace-busy",
        "Another lead or operation holds what this needs.",
        "Try again when it has finished.",
    )
    CONFIG_INVALID = (
        "config-invalid",
        "The config cannot be used.",
        "Mend the file; `tower config` then shows the values in force.",
    )
    LEASE_BUSY = (
        "lease-busy",
        "The lease is held.",
        "Ask its holder to release it, or run `tower lease release NAME --force`.",
    )
    LEASE_REQUIRED = (
        "lease-required",
        "`spawn.require_lease` names a lease that nobody holds.",
        "Run `tower lease acquire NAME`.",
    )
    LEASE_TOKEN = (
        "lease-token",
        "That is not the lease's token.",
        "Use the token that `lease acquire` gave, or `--force`.",
    )
    BATCH_INVALID = (
        "batch-invalid",
        "The batch cannot be made or changed so.",
        "Run `tower batch status` to see where it stands.",
    )
    LEGACY_INVALID = (
        "legacy-invalid",
        "The file is not dsh-tower or Kimi Code state that Tower can read.",
        "Give the path of an intact `state.json`.",
    )
    STATE_CORRUPT = (
        "state-corrupt",
        "The state database is damaged.",
        "Run `tower restore`. It keeps the damaged file.",
    )
    STATE_VERSION_UNSUPPORTED = (
        "state-version-unsupported",
        "A newer Tower wrote this state.",
        "Upgrade Tower.",
    )
    GIT_FAILED = ("git-failed", "Git failed.", "Fix what Git reports, then try again.")
    SYSTEM_ERROR = (
        "system-error",
        "The system refused something, such as a write to a full disk.",
        "Fix the cause, then try again.",
    )
    INTERNAL_ERROR = (
        "internal-error",
        "Tower has a bug.",
        "Report it, with the output under `TOWER_DEBUG=1`.",
    )


class TowerError(Exception):
    """A refusal. Without a hint of its own it takes its code's, worded for `mission_id`."""

    def __init__(self, code: Code, message: str, hint: str = "", mission_id: str | None = None) -> None:
        super().__init__(code, message, hint, mission_id)
        self.code, self.message, self.hint = code, message, hint or code.hint_for(mission_id)

    def __str__(self) -> str:
        return f"[tower:{self.code}] {self.message}"

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": encodable(self.message), "hint": encodable(self.hint)}

    @classmethod
    def wrapping(cls, error: Exception) -> "TowerError":
        """What a door reports for any exception, so that nobody is shown a traceback."""
        if isinstance(error, TowerError):
            return error
        if isinstance(error, OSError):
            return cls(Code.SYSTEM_ERROR, str(error))
        return cls(Code.INTERNAL_ERROR, f"{type(error).__name__}: {error}")
