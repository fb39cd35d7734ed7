"""Makes a checkout ready to run: its submodules, the ignored files it needs, and the set-up command."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from towercore.config.settings import Worktrees
from towercore.git import submodules
from towercore.git.run import Git, Guard
from towercore.model.errors import Code, TowerError
from towercore.model.scope import Scope
from towercore.store.files import tail_text
from towercore.workspace.shell import Shell


def furnish(shell: Shell, settings: Worktrees, log: Path, copy_from: Path | None) -> None:
    reply = submodules.update(Git(shell.directory), Guard(settings.setup_timeout, shell.holding), "--force")
    if reply and reply.code:
        detail = f"The submodules could not be checked out: {reply.complaint}"
        hint = "Each submodule's commit must be fetchable from the URL that your Git config has for it."
        raise TowerError(Code.SETUP_FAILED, detail, hint)
    if copy_from and settings.copy_files:
        for path in _ignored_files(copy_from, settings.copy_files):
            _copy(copy_from / path, shell.directory, path)
    if settings.setup and (problem := shell.run(settings.setup, settings.setup_timeout, log).problem):
        raise TowerError(Code.SETUP_FAILED, f"`{settings.setup}` {problem}:\n{tail_text(log, 3000).rstrip()}")


def _ignored_files(checkout: Path, globs: Sequence[str]) -> Iterator[str]:
    scope = Scope(globs)
    by_name = Scope([glob for glob in scope.includes if not glob.startswith("**/")])
    # Git lists an ignored folder whole, so node_modules is walked only if a glob names something in it.
    listed = Git(checkout).attempt(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    for entry in listed.fields:
        if not entry.endswith("/"):
            if entry in scope:
                yield entry
        elif by_name.overlap(Scope([f"{entry}**"])):
            inside = Git(checkout)("--literal-pathspecs", "ls-files", "-z", "--others", "--", entry).fields
            yield from (path for path in inside if path in scope)


def _copy(source: Path, root: Path, path: str) -> None:
    target = root / path
    # The branch may have put a link in the way, to lead a secret out of the tree, or a file of its own.
    if source.is_file() and not os.path.lexists(target) and target.resolve().is_relative_to(root.resolve()):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)
