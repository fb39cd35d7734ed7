"""Runs the git program, in a way that no inherited variable or prompt can disturb."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from towercore.model.errors import Code, TowerError
from towercore.process import environment
from towercore.process.locks import Lock

_ENV = {
    "GIT_OPTIONAL_LOCKS": "0",  # or a status takes index.lock from under an agent
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_EDITOR": "true",
    "GIT_NO_REPLACE_OBJECTS": "1",  # a replace ref could show the gate another commit than the one it lands
    "LANGUAGE": "en",
}


def configured(*settings: str) -> tuple[str, ...]:
    return tuple(part for setting in settings for part in ("-c", setting))


_PLAIN = configured("gc.auto=0", "maintenance.auto=false", "submodule.recurse=false", "core.ignoreStat=false")


def silencing(*events: str) -> tuple[str, ...]:
    """A recent Git also runs hooks that its config names, wherever `core.hooksPath` points."""
    return configured(*(f"hook.{event}.enabled=false" for event in events))


NO_HOOKS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *silencing(
        "post-checkout", "post-merge", "pre-rebase", "post-rewrite", "prepare-commit-msg", "post-commit"
    ),
)
UNSIGNED = "The commit could not be signed. Unlock your key in its agent: Tower cannot ask for a passphrase."
AS_TOWER = {
    f"GIT_{who}_{part}": value
    for who in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Tower"), ("EMAIL", "tower@localhost"))
}
"""For commits that never land, so that they need no identity."""


@dataclass(frozen=True)
class Guard:
    """Terms for a git call that may run other programs, or that a crash must not leave running unseen."""

    seconds: float
    holding: Sequence[Lock] = ()
    finish: bool = False
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    code: int
    output: bytes
    errors: str
    timed_out: bool = False

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def fields(self) -> list[str]:
        """The output of a command run with `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]

    @property
    def complaint(self) -> str:
        words = (self.errors.strip() or self.text.strip())[-4000:]
        return f"It outlasted its time limit. {words}".strip() if self.timed_out else words


class Git:
    def __init__(self, directory: Path | str, options: Sequence[str] = ()) -> None:
        self.directory = Path(directory)
        self._options = options

    @classmethod
    def trusting(cls, directory: Path) -> "Git":
        """For a place that Git itself led us to, and that it may refuse if it is named directly."""
        return cls(directory, configured("safe.bareRepository=all", f"safe.directory={directory}"))

    def __call__(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] = {}, guard: Guard | None = None
    ) -> Reply:
        """Raises `git-failed` unless git succeeds."""
        reply = self.attempt(*args, stdin=stdin, env=env, guard=guard)
        if reply.code:
            raise failure(args, reply)
        return reply

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] = {}, guard: Guard | None = None
    ) -> Reply:
        command = ["git", "-C", str(self.directory), *_PLAIN, *self._options, *args]
        full_env = {**self._env, **env}
        try:
            if guard:
                return _guarded(command, stdin, {**full_env, **guard.env}, guard)
            # In its own session git has no terminal to prompt on, and a Ctrl-C cannot cut it in half.
            done = subprocess.run(
                command, input=stdin, env=full_env, capture_output=True, start_new_session=True
            )
        except FileNotFoundError:
            raise TowerError(
                Code.GIT_FAILED, "Git is not on the PATH.", "Install Git 2.38 or later."
            ) from None
        return Reply(done.returncode, done.stdout, os.fsdecode(done.stderr))

    @cached_property
    def _env(self) -> dict[str, str]:
        return environment.inherited() | _ENV


def failure(args: Sequence[str], reply: Reply, hint: str = "") -> TowerError:
    verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
    if "identity unknown" in reply.errors or "empty ident" in reply.errors:
        hint = "Git needs a name to commit under: set `user.name` and `user.email` with `git config`."
    elif "failed to sign" in reply.errors or "failed to write commit object" in reply.errors:
        hint = UNSIGNED
    return TowerError(Code.GIT_FAILED, f"git {verb} failed: {reply.complaint}", hint)


def _guarded(command: list[str], stdin: bytes, env: Mapping[str, str], guard: Guard) -> Reply:
    from tempfile import TemporaryFile

    from towercore.process.kept import Kept

    # Files, not pipes: git must be able to finish with Tower gone, and a hook's daemon must not hold us up.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        ending = Kept(
            command,
            cwd="/",
            env=env,
            stdin=given,
            stdout=output,
            stderr=errors,
            seconds=guard.seconds,
            holding=guard.holding,
            finish=guard.finish,
        ).wait()
        output.seek(0)
        errors.seek(0)
        return Reply(ending.exit_code, output.read(), os.fsdecode(errors.read()), ending.timed_out)
