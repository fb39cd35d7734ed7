"""The control room in tmux, on 20,000 files with ten worktrees, beside ccmanager and a bare Textual app."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from rig import CACHE, TOWER, Terminal, median_of, ms, sealed_repo, show

PEER = "@kodaikabasawa/ccmanager-linux-x64"
BARE = """from textual.app import App
from textual.widgets import OptionList
class Bare(App):
    def compose(self):
        yield OptionList(*(f"Change {n}" for n in range(1, 11)))
Bare().run()
"""
IDLE_SECONDS = 30


def measure():
    peer = _installed_peer()
    with sealed_repo(20_000) as repo:
        repo.git("config", "extensions.worktreeConfig", "true")
        missions = [repo.opened(f"pkg{n}/**", title=f"Change {n}") for n in range(1, 11)]
        for mission in missions:
            repo.git("config", "--worktree", "ccmanager.parentBranch", "main", cwd=mission.tree)
        (repo.out / "bare.py").write_text(BARE)
        programs = {
            "tower": ([TOWER], "Change 10"),
            "peer": (_sealed_off(peer, repo), "change-10"),
            "bare": ([sys.executable, str(repo.out / "bare.py")], "Change 10"),
        }
        starts = {name: [] for name in (*programs, "judged")}
        for _ in range(7):  # in turns, so that a change in the machine's load falls on all
            for name, (command, text) in programs.items():
                with Terminal(command, repo.path) as terminal:
                    starts[name].append(terminal.seconds_to_show(text, terminal.started))
                    if name == "tower":
                        starts["judged"].append(terminal.seconds_to_show("by hand", terminal.started))
        start = {name: statistics.median(times) for name, times in starts.items()}
        ours = _while_running(*programs["tower"], repo, missions[3], "pkg4")
        theirs = _while_running(*programs["peer"], repo, missions[4], "pkg5")

    def row(what, key, unit, target):
        return (
            what,
            f"{unit(ours[key])}; ccmanager {unit(theirs[key])}; ratio {ours[key] / theirs[key]:.3f}",
            target,
        )

    listed = f"{ms(start['tower'])}; bare {ms(start['bare'])}; ratio {start['tower'] / start['bare']:.2f}"
    return [
        ("Start to missions listed", f"{listed}; ccmanager {ms(start['peer'])}", "1.8"),
        ("Start to every mission judged", ms(start["judged"]), "none"),
        row("A commit in a worktree, to the screen", "commit", ms, "0.05"),
        row("Idle CPU, children included", "cpu", "{:.2%}".format, "0.05"),
        row("Key to paint", "key", ms, "0.5"),
        row("Memory (RSS)", "memory", lambda size: f"{size / 1e6:.0f} MB", "0.6"),
    ]


def _installed_peer():
    program = CACHE / "node_modules" / PEER / "bin/ccmanager"
    if not program.exists():
        subprocess.run(
            ["npm", "i", "--silent", "--ignore-scripts", "--prefix", CACHE, f"{PEER}@4.4.3"], check=True
        )
        program.chmod(0o755)
    return program


def _sealed_off(peer, repo):
    """No network, an empty environment, and no agent on its PATH."""
    (tools := repo.out / "tools").mkdir()
    for name in ("git", "sh"):
        (tools / name).symlink_to(shutil.which(name))
    given = [f"PATH={tools}", *(f"{name}={os.environ[name]}" for name in ("HOME", "TERM", "LANG", "OUT"))]
    return ["unshare", "--map-root-user", "--net", "env", "-i", *given, str(peer)]


def _cpu_seconds(process):
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(each.cpu_times()[:4])
    return total


def _while_running(command, text, repo, mission, folder):
    tree, commits = mission.tree, []
    with Terminal(command, repo.path) as terminal:
        terminal.seconds_to_show(text)
        time.sleep(5)
        process = psutil.Process(terminal.pid)
        before = _cpu_seconds(process)
        time.sleep(IDLE_SECONDS)
        cpu = (_cpu_seconds(process) - before) / IDLE_SECONDS

        for number in range(1, 8):
            time.sleep(0.5 + number * 0.37)  # out of step with any poll
            seen = terminal.screen().count(f"↑{number}")
            repo.commit({f"{folder}/new.py": f"{number}\n"}, cwd=tree)
            commits.append(terminal.seconds_until(lambda: terminal.screen().count(f"↑{number}") > seen))  # noqa: B023

        keys = iter((["Down"] * 5 + ["Up"] * 5) * 3)

        def key_to_paint():
            time.sleep(0.15)
            return terminal.seconds_to_paint(next(keys), lambda: terminal.screen(colours=True))

        key = median_of(30, key_to_paint)
        return {
            "cpu": cpu,
            "commit": statistics.median(commits),
            "key": key,
            "memory": process.memory_info().rss,
        }


if __name__ == "__main__":
    show(measure())
