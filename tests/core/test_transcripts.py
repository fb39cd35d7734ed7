from contextlib import closing

import pytest

from towercore.model import limits
from towercore.store import journal
from towercore.store.transcripts import Follower, TranscriptWriter, activity, last_entries


@pytest.fixture
def path(tmp_path):
    return tmp_path / "agents" / "worker-m1.jsonl"


@pytest.fixture
def writer(path):
    with closing(TranscriptWriter(path)) as writer:
        yield writer


def say(writer, texts):
    for text in texts:
        writer.write({"kind": "output", "text": str(text)})


def texts(entries):
    return [entry["text"] for entry in entries]


def drained(follower):
    return [entry["text"] for batch in iter(follower.read, []) for entry in batch]


def longest_line(path):
    return max(map(len, path.read_bytes().splitlines(keepends=True)))


@pytest.mark.parametrize("text", ["", "a\nb\r", "设计 🙂", "\udcff\ud800", "\\\udc80", "\x00\x1b[1m\u2028"])
def test_any_text_is_readable_at_once_with_its_time(path, writer, text):
    say(writer, [text])
    (entry,) = last_entries(path, 5)
    assert entry["text"] == text
    assert entry["at"] > 0


def test_a_transcript_that_does_not_exist_yet_is_empty(path):
    follower = Follower(path, last=0)
    assert (last_entries(path, 3), activity(path), follower.read()) == ([], None, [])

    with closing(TranscriptWriter(path)) as writer:
        say(writer, ["first"])
    assert drained(follower) == ["first"]


def test_a_torn_line_costs_only_itself(path, writer):
    say(writer, ["before"])
    with path.open("ab") as file:
        file.write(b'[1]\n{"kind":"text"}\n{"kind":"text","te')
    follower = Follower(path, last=10**9)
    assert drained(follower) == texts(last_entries(path, 9)) == ["before"]

    with closing(TranscriptWriter(path)) as successor:
        say(successor, ["after"])

    assert drained(follower) == ["after"]
    assert texts(last_entries(path, 9)) == ["before", "after"]


def test_long_text_is_split_and_none_of_it_is_lost(path, writer):
    many_lines, one_line = "\n".join(map(str, range(100_000))), "\x1b" * 5_000_000
    follower = Follower(path, last=0)

    say(writer, [many_lines])
    assert "\n".join(drained(follower)) == many_lines
    say(writer, [one_line])
    assert "".join(drained(follower)) == one_line
    assert longest_line(path) <= journal.LINE_BYTES


def test_a_huge_tool_call_says_what_was_left_out(path, writer):
    file = "".join(f"line {number}\n" for number in range(50_000))
    edits = [
        {"path": "small-change", "old": file, "new": file.replace("line 777\n", "changed\n")},
        {"path": "huge-file", "old": None, "new": file},
    ]
    writer.write({"kind": "tool", "text": "Run", "id": "1", "output": f"start{file}end", "edits": edits})

    (entry,) = last_entries(path, 5)

    assert entry["output"].startswith("start")
    assert "characters left out]" in entry["output"]
    assert entry["output"].endswith("end\n[1 edit left out] huge-file")
    assert entry["edits"][0]["new"] == "line 774\nline 775\nline 776\nchanged\nline 778\nline 779\nline 780\n"
    assert longest_line(path) <= journal.LINE_BYTES


def test_a_huge_plan_says_what_was_left_out(path, writer):
    writer.write({"kind": "plan", "text": "", "steps": [{"text": "x" * 900, "status": "pending"}] * 5000})
    assert "steps left out" in last_entries(path, 1)[0]["steps"][-1]["text"]


def test_disk_use_is_bounded_and_a_follower_misses_nothing_across_rotations(path, writer, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_BYTES", 2000)
    follower, seen = Follower(path, last=10**9), []

    for start in range(0, 600, 20):
        say(writer, range(start, start + 20))
        seen += drained(follower)

    assert seen == [str(number) for number in range(600)]
    assert sum(file.stat().st_size for file in path.parent.iterdir()) <= 4000
    assert texts(last_entries(path, 36)) == seen[-36:]


@pytest.mark.parametrize("missed", range(80, 200, 20))
def test_a_follower_left_behind_goes_on_from_the_oldest_entry_left(path, writer, monkeypatch, missed):
    monkeypatch.setattr(limits, "TRANSCRIPT_BYTES", 2000)
    say(writer, ["seen"] * 5)
    follower = Follower(path, last=0)

    say(writer, range(missed))

    assert drained(follower) == texts(last_entries(path, 1000))


def test_reads_are_bounded_and_meet_in_both_directions(path, writer):
    say(writer, range(20_000))
    expected = [str(number) for number in range(20_000)]

    assert 0 < len(Follower(path, last=10**9).read()) < 5000
    assert drained(Follower(path, last=10**9)) == texts(last_entries(path, 30_000)) == expected


def test_the_last_entries_of_a_vast_file_are_read_from_its_end(path):
    path.parent.mkdir()
    with path.open("wb") as file:
        file.truncate(200 * limits.MIB)
    with closing(TranscriptWriter(path)) as writer:
        say(writer, "abc")
    assert texts(last_entries(path, 2)) == ["b", "c"]


@pytest.mark.parametrize(
    ("entry", "summary"),
    [
        ({"kind": "output", "text": "first\n\x1b[32m41  passed\x1b[0m\x07\n"}, "41 passed␇"),
        ({"kind": "output", "text": "  "}, "earlier"),
        ({"kind": "text", "text": "x" * 500}, "x" * 99 + "…"),
        ({"kind": "tool", "text": "pytest -q\nmore", "status": "running"}, "pytest -q"),
        ({"kind": "plan", "text": "", "steps": [{"text": "Test it", "status": "in_progress"}]}, "Test it"),
        ({"kind": "message", "text": "Stop", "sender": "operator"}, "message from operator"),
    ],
)
def test_activity_is_one_short_line(path, writer, entry, summary):
    say(writer, ["earlier"])
    writer.write(entry)
    assert activity(path) == (summary, last_entries(path, 1)[0]["at"])
