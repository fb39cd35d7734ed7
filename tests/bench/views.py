"""How fast the diff and the tail are, in a 110x46 pane. Run it as a script, or call `measure`."""

import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from scratch_repository import ScratchRepository
from view_host import hosted

from towercore.git.changes import line_counts
from towercore.model.limits import MIB
from towercore.store.transcripts import TranscriptWriter
from towertui.widgets.diff import Diff, DiffView
from towertui.widgets.tail import TailView

PANE = (110, 46)
RUNS = 5
BURSTS, BURST_LINES = 100, 5000


def measure() -> list[tuple[str, str, str]]:
    """Rows of what was measured, the figure, and its target."""
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(_measure(Path(folder)))


async def _measure(folder):
    # The tail goes first, so that it cannot hide its memory in what the diffs have freed.
    rate, growth = await _flood(folder / "flood.jsonl")
    vast = _vast_transcript(folder / "vast.jsonl")
    opening = await _time_to_show(
        TailView, lambda view: view.follow_transcripts([("worker-m1", vast)]), "the last word"
    )

    repository = ScratchRepository(folder)
    code = "".join(f"total_{n} = price({n}) * 2  # before\n" for n in range(25_000))
    repository.commit({"big.py": code})
    long = _diff(repository, {"big.py": code.replace("before", "after")})
    wide = _diff(repository, {f"src/p{n // 50}/m{n}.py": f"value_{n} = {n}\n" * 10 for n in range(5000)})
    return [
        (
            "Show a 50,000-line diff",
            await _time_to_show(DiffView, lambda v: v.show(long), "total_9"),
            "250 ms",
        ),
        (
            "Show a 5,000-file diff",
            await _time_to_show(DiffView, lambda v: v.show(wide), "value_1"),
            "250 ms",
        ),
        ("Lines that the tail takes", f"{rate:,.0f} a second", "50,000 a second"),
        ("Open a 200 MB transcript", opening, "250 ms"),
        (f"The tail's memory over {BURSTS * BURST_LINES:,} lines", f"{growth / MIB:.0f} MiB", "bounded"),
    ]


async def _time_to_show(kind, give, text):
    """The first run pays for the lazy imports."""
    times = []
    for _ in range(RUNS):
        async with hosted(kind(), PANE) as operator:
            started = time.perf_counter()
            give(operator.view)
            await operator.sees(text)
            times.append(1000 * (time.perf_counter() - started))
            await operator.rests()
    return f"{statistics.median(times):.0f} ms ({times[0]:.0f} ms the first time)"


async def _flood(path):
    """Each line is written, read and parsed: a burst is too small for the tail to skip any of it."""
    writer, process = TranscriptWriter(path), psutil.Process()
    async with hosted(TailView(), PANE) as operator:
        operator.view.follow_transcripts([("worker-m1", path)])
        await operator.rests()
        before = peak = process.memory_info().rss
        started = time.perf_counter()
        for burst in range(BURSTS):
            for line in range(BURST_LINES):
                writer.write({"kind": "output", "text": f"\x1b[32mok\x1b[0m test_case_{burst}_{line} passed"})
            operator.view.grew()
            await operator.sees(f"test_case_{burst}_{BURST_LINES - 1} ")
            peak = max(peak, process.memory_info().rss)
        seconds = time.perf_counter() - started
    writer.close()
    return BURSTS * BURST_LINES / seconds, peak - before


def _vast_transcript(path):
    line = json.dumps({"at": 1.0, "kind": "text", "text": "Some **prose** with `code` in it. " * 4}) + "\n"
    with path.open("w") as file:
        for _ in range(200):
            file.write(line * (MIB // len(line)))
        file.write(json.dumps({"at": 2.0, "kind": "text", "text": "the last word"}) + "\n")
    return path


def _diff(repository, files):
    tip = repository.commit(files)
    counts = line_counts(repository.git, "HEAD~", tip)
    return Diff(repository.git, "M1", tip, "All changes", repository.changes(), counts=counts)


if __name__ == "__main__":
    for what, measured, target in measure():
        print(f"{what:<40}{measured:<36}target: {target}")
