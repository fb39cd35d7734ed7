"""A sealed home, a real repository, and Tower driven as its operator would."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil
from click.testing import CliRunner

from towertui.cli import tower

PROGRAM = [sys.executable, "-P", "-m", "towertui"]
FILES = {
    "README.md": "An atlas.\n",
    "src/maps/tiles.py": "SIZE = 256\n",
    "src/routes/plan.py": "STOPS = 2\n",
    "docs/guide.md": "How to.\n",
    ".gitignore": ".env\nbuild/\n",
}
DELIVER = """set -e
cat >> "$OUT/$TOWER_MISSION.prompt"
mkdir -p "$TOWER_MISSION"
echo turn >> "$TOWER_MISSION/work"
git add -A && git commit -qm "Do the work"
tower complete "$TOWER_MISSION" --report "Done."
"""
"""A worker for a mission whose scope is the folder named after it."""
HOLD = 'until [ -e "$OUT/go" ] || [ ! -d "$OUT" ]; do sleep 0.02; done\n'
"""A line of shell that waits for `Repo.go`."""


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.02)
    return value


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def codes(answer):
    """The codes of an answer's error and blockers."""
    parts = [answer, *answer.get("results", ())]
    found = [answer.get("error"), *(blocker for part in parts for blocker in part.get("blockers", ()))]
    return {it["code"] for it in found if it}


def write(folder, files):
    """None deletes a file."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def sealed_environment(root):
    """All that a process under test gets. `OUT` is a folder that agents and checks share with the test."""
    identity = "[user]\nname = Operator\nemail = operator@example.invalid\n[init]\ndefaultBranch = main\n"
    write(root, {"home/.gitconfig": identity})
    return {
        "HOME": f"{root}/home",
        "PATH": f"{Path(shutil.which('git')).parent}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "GIT_CONFIG_NOSYSTEM": "1",
        "OUT": str(root),
    }


@contextmanager
def sealed(root, name="the átlas"):
    """This process in the sealed environment, with a `Repo` yet to be created. Nothing outlives it."""
    root = Path(root).resolve()
    with mock.patch.dict(os.environ, sealed_environment(root), clear=True):
        repo = Repo(root, name)
        try:
            yield repo
        finally:
            repo.close()


def processes_under(root):
    """Those that were started with the sealed environment of `root`."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("OUT") == str(root):
                found.append(process)
    return found


class Repo:
    """Expects the sealed environment to be this process's own."""

    def __init__(self, out, name):
        self.out = Path(out)
        self.path = self.out / name
        self.state = None
        self._config = ""

    def create(self, *git_init_flags, files=FILES):
        self.path.mkdir()
        self.git("init", "--quiet", *git_init_flags)
        self.commit(files)
        return self

    def init(self, *flags):
        """Sets Tower up, with an empty config."""
        self.state = Path(self.ok("init", *flags)["state_dir"])
        self.configure("")
        return self

    def close(self):
        def none_left():
            running = processes_under(self.out)
            for process in running:
                with suppress(psutil.Error):
                    process.kill()
            return not running

        until(none_left)

    def git(self, *args, cwd=None):
        done = subprocess.run(["git", *map(str, args)], cwd=cwd or self.path, capture_output=True)
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout).strip()

    def commit(self, files=(), cwd=None, message="Change something"):
        write(cwd or self.path, dict(files))
        self.git("add", "--all", cwd=cwd)
        self.git("commit", "--quiet", "-m", message, cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)

    def base(self):
        return self.git("rev-parse", "refs/heads/main")

    def landings(self):
        return int(self.git("rev-list", "--count", "--merges", "--first-parent", "refs/heads/main"))

    def hook(self, name, script, folder=".git/hooks"):
        write(self.path / folder, {name: f"#!/bin/sh\n{script}\n"})
        (self.path / folder / name).chmod(0o755)

    def run(self, *args, cwd=None, env=None, stdin=None):
        """Runs a command in this process, which is many times quicker. Gives click's result."""
        with chdir(cwd or self.path):
            return CliRunner().invoke(tower, [*map(str, args)], input=stdin, env=env, catch_exceptions=False)

    def tower(self, *args, **options):
        result = self.run(*args, "--json", **options)
        answer = json.loads(result.stdout)
        assert result.exit_code == (not answer["ok"]) and "internal-error" not in codes(answer), answer
        return answer

    def ok(self, *args, **options):
        answer = self.tower(*args, **options)
        assert answer["ok"], answer
        return answer

    def refused(self, code, *args, **options):
        answer = self.tower(*args, **options)
        assert not answer["ok"] and code in codes(answer), answer
        return answer

    def start(self, *args, cwd=None, env=None):
        """Runs a command as a process of its own. `finish` gives its answer."""
        return subprocess.Popen(
            [*PROGRAM, *map(str, args), "--json"],
            cwd=cwd or self.path,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def finish(self, process):
        return json.loads(process.communicate(timeout=120)[0])

    def configure(self, toml):
        """Adds to the repository's config."""
        self._config += f"{toml}\n"
        draft = self.state / "config.draft"
        draft.write_text(self._config)
        draft.replace(self.state / "config.toml")

    def check(self, script, name="unit", more=""):
        command = json.dumps(f'echo {name} >> "$OUT/runs"; {script}')
        self.configure(f'[[checks]]\nname = "{name}"\ncommand = {command}\n{more}')

    def runs(self):
        """How many times a check has run."""
        return len((self.out / "runs").read_text().split()) if (self.out / "runs").exists() else 0

    def agent(self, name, script):
        write(self.out, {f"{name}.sh": script})
        command = json.dumps(["sh", str(self.out / f"{name}.sh")])
        self.configure(f'[agents.{name}]\nprotocol = "command"\ncommand = {command}')

    def go(self):
        (self.out / "go").touch()

    def said(self, name):
        """What was written to `$OUT/name`, once that ends a line."""
        path = self.out / name
        return until(lambda: path.exists() and (text := path.read_text()).endswith("\n") and text)

    def agent_state(self, name):
        return next((it["state"] for it in self.ok("roster", "--all")["agents"] if it["name"] == name), None)

    def events(self, type_=None):
        logged = map(json.loads, (self.state / "activity.jsonl").read_text().splitlines())
        return [event for event in logged if type_ in (None, event["type"])]

    def plan(self, *scope, title="A change", flags=()):
        globs = [part for glob in scope for part in ("--scope", glob)]
        return Mission(self, self.ok("plan", "--title", title, *globs, *flags)["missions"][0]["id"])

    def opened(self, *scope, **options):
        """A mission whose worktree is there, with no agent."""
        mission = self.plan(*scope or ["src/maps/**"], **options)
        self.ok("spawn", mission, "--manual", "--early")
        return mission

    def ready(self, scope="src/maps/**", files=None, **options):
        """A completed mission with one commit."""
        return self.opened(scope, **options).commit(files or {"src/maps/zoom.py": "LEVELS = 18\n"}).complete()


@dataclass(frozen=True)
class Mission:
    repo: Repo
    id: str

    def __str__(self):
        return self.id

    def __getitem__(self, field):
        return self.repo.ok("status", self)["mission"][field]

    @property
    def tree(self):
        return Path(self["worktree"])

    def commit(self, files=()):
        self.repo.commit(files, cwd=self.tree)
        return self

    def complete(self):
        self.repo.ok("complete", self, "--report", "Done.")
        return self

    def approve(self):
        self.repo.ok("review", self, "--verdict", "merge")
        return self
