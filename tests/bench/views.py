"""How fast the diff and the tail are. Each is timed from the key, in a control room that is new."""

import asyncio
import json
import time

import psutil
from rig import TOWER, Terminal, median_of, ms, sealed_repo, show
from view_host import hosted

from towercore.model.limits import MIB
from towercore.store.transcripts import TranscriptWriter
from towertui.app import _collect_little_and_often
from towertui.widgets.tail import TailView

PANE = (110, 46)
BURSTS, BURST_LINES = 100, 5000


def measure():
    with sealed_repo(200) as repo:
        rate, growth = asyncio.run(_flood(repo.out / "flood.jsonl"))
        code = "".join(f"total_{n} = price({n}) * 2  # before\n" for n in range(25_000))
        repo.commit({"big.py": code})
        repo.agent("bot", "true")
        repo.ok("spawn", repo.plan("big.py"), "--agent", "bot", "--wait")
        repo.commit(
            {"big.py": code.replace("before", "after")}, cwd=repo.ok("status", "M1")["mission"]["worktree"]
        )
        repo.ready("src", {f"src/p{n // 50}/m{n}.py": f"value_{n} = {n}\n" * 10 for n in range(5000)})
        _vast_transcript(repo.state / "transcripts/worker-m1.jsonl")
        return [
            ("Show a 50,000-line diff", _time_to_show(repo, "g", "5", "total_9"), "250 ms"),
            ("Show a 5,000-file diff", _time_to_show(repo, "G", "5", "value_1"), "250 ms"),
            ("Open a 200 MB transcript at its end", _time_to_show(repo, "g", "7", "the last word"), "250 ms"),
            ("Lines that the tail takes", f"{rate:,.0f} a second", "50,000"),
            (f"The tail's memory over {BURSTS * BURST_LINES:,} lines", f"{growth / MIB:.0f} MiB", "bounded"),
        ]


def _time_to_show(repo, move, key, text):
    def once():
        with Terminal([TOWER], repo.path) as terminal:
            terminal.seconds_to_show("ready")
            terminal.press(move)
            time.sleep(2)
            terminal.press(key)
            return terminal.seconds_to_show(text)

    return ms(median_of(5, once))


async def _flood(path):
    """Each line is read and parsed: a burst is too small to skip. Writing is not timed."""
    writer, process = TranscriptWriter(path), psutil.Process()
    async with hosted(TailView(), PANE) as operator:
        operator.view.follow_transcripts([("worker-m1", path)])
        await operator.rests()
        _collect_little_and_often()  # as the control room does, once it has started
        before = peak = process.memory_info().rss
        seconds = 0
        for burst in range(BURSTS):
            for line in range(BURST_LINES):
                writer.write({"kind": "output", "text": f"\x1b[32mok\x1b[0m test_case_{burst}_{line} passed"})
            started = time.perf_counter()
            operator.view.grew()
            await operator.sees(f"test_case_{burst}_{BURST_LINES - 1} ")
            seconds += time.perf_counter() - started
            peak = max(peak, process.memory_info().rss)
    writer.close()
    return BURSTS * BURST_LINES / seconds, peak - before


def _vast_transcript(path):
    line = json.dumps({"at": 1.0, "kind": "text", "text": "Some **prose** with `code` in it. " * 4}) + "\n"
    with path.open("w") as file:
        for _ in range(200):
            file.write(line * (MIB // len(line)))
        file.write(json.dumps({"at": 2.0, "kind": "text", "text": "the last word"}) + "\n")


if __name__ == "__main__":
    show(measure())
