"""What the benchmarks share: a sealed repository of any size, and a program in a real terminal."""

import compileall
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from sandbox import sealed

import towercore
import towertui
from towercore.store.layout import xdg

TOWER = str(Path(sys.executable).with_name("tower"))
TMUX = shutil.which("tmux")
CACHE = xdg("XDG_CACHE_HOME", ".cache").with_name("tower-bench")


@contextmanager
def blank_repo():
    for package in (towercore, towertui):  # as an install would have
        compileall.compile_dir(package.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as folder, sealed(folder, "atlas") as repo:
        yield repo


@contextmanager
def sealed_repo(files):
    """With that many files in one commit, checked out, and Tower set up."""
    stream = ["commit refs/heads/main\ncommitter Operator <> 1700000000 +0000\ndata 0\n"]
    for n in range(files):
        text = f"VALUE = {n}\n" * 20
        stream.append(f"M 644 inline pkg{n % 50}/part{n // 2500}/module{n}.py\ndata {len(text)}\n{text}")
    with blank_repo() as repo:
        repo.path.mkdir()
        repo.git("init", "--quiet")
        subprocess.run(
            ["git", "fast-import", "--quiet"], cwd=repo.path, input="".join(stream).encode(), check=True
        )
        repo.git("reset", "--hard", "--quiet")
        yield repo.init()


def timed(command, cwd):
    started = time.perf_counter()
    done = subprocess.run([*map(str, command)], cwd=cwd, stdout=subprocess.PIPE)
    assert done.returncode == 0, (command, done.stdout)
    return time.perf_counter() - started


def median_of(times, work):
    return statistics.median(work() for _ in range(times))


def ms(seconds):
    return f"{1000 * seconds:,.0f} ms"


def show(rows):
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


class Terminal:
    """A program in a 160x48 tmux pane, driven through tmux's control mode so that looking costs little."""

    def __init__(self, command, cwd):
        self._folder = tempfile.mkdtemp()
        self._tmux = subprocess.Popen(
            [TMUX, "-u", "-S", f"{self._folder}/socket", "-f", os.devnull, "-C", "new", "-c", cwd, "cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        self._reply()
        self._ask("refresh-client -C 160x48")
        self._ask("refresh-client -f no-output")
        self.started = time.perf_counter()
        self._ask(f"respawn-pane -k -c {shlex.quote(str(cwd))} {shlex.quote('exec ' + shlex.join(command))}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux.communicate("kill-server\n")
        shutil.rmtree(self._folder)

    def _reply(self):
        while not self._tmux.stdout.readline().startswith("%begin"):
            assert self._tmux.poll() is None, "the program has ended"
        lines = []
        while not (line := self._tmux.stdout.readline()).startswith(("%end", "%error")):
            lines.append(line)
        return "".join(lines)

    def _ask(self, command):
        self._tmux.stdin.write(f"{command}\n")
        self._tmux.stdin.flush()
        return self._reply()

    @property
    def pid(self):
        return int(self._ask("display -p '#{pane_pid}'"))

    def screen(self, colours=False):
        return self._ask(f"capture-pane -p{' -e' * colours}")

    def press(self, key):
        self._ask(f"send-keys {key}")

    def seconds_until(self, condition, since=None):
        since = since or time.perf_counter()
        while not condition():
            assert time.perf_counter() - since < 60, self.screen()
            time.sleep(0.002)
        return time.perf_counter() - since

    def seconds_to_show(self, text, since=None):
        return self.seconds_until(lambda: text in self.screen(), since)

    def seconds_to_paint(self, key, look):
        """From the key until `look` gives something else."""
        before, since = look(), time.perf_counter()
        self.press(key)
        return self.seconds_until(lambda: look() != before, since)
