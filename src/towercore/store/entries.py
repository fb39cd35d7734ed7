"""A transcript's entries as lines on disk, none of them longer than a reader will take."""

import json
from collections.abc import Iterator
from typing import Any, cast, get_args, get_type_hints

from towercore.model.text import counted
from towercore.model.transcript import Edit, Entry
from towercore.store.journal import LINE_BYTES

_KINDS = get_args(get_type_hints(Entry)["kind"])
_SPLITTABLE = {"output", "text", "thought", "briefing", "message"}
_PIECE_CHARACTERS = LINE_BYTES // 8  # a character takes six bytes at most
_CONTEXT_LINES = 3

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().decode


def entry_lines(entry: Entry) -> bytes:
    """Long text is split over several entries. Anything else is shortened, and says so."""
    line = _line(entry)
    if len(line) <= LINE_BYTES:
        return line
    if entry["kind"] in _SPLITTABLE:
        return b"".join(_fitted({**entry, "text": piece}) for piece in _pieces(entry["text"]))
    if "edits" in entry:
        entry = {**entry, "edits": [_changed_part(edit) for edit in entry["edits"]]}
    return _fitted(entry)


def parsed(line: bytes) -> Entry | None:
    """None for a line that a crash tore, or that is not an entry."""
    try:
        entry = _from_json(line.decode())
        return cast(Entry, entry) if entry["kind"] in _KINDS and isinstance(entry["text"], str) else None
    except (ValueError, TypeError, KeyError):
        return None


def _line(entry: Entry) -> bytes:
    # For a lone surrogate, `backslashreplace` writes just the escape that JSON has for it.
    return f"{_to_json(entry)}\n".encode("utf-8", "backslashreplace")


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _PIECE_CHARACTERS:
        newline = text.rfind("\n", start, start + _PIECE_CHARACTERS)
        end = newline if newline >= 0 else start + _PIECE_CHARACTERS
        yield text[start:end]
        start = end + (newline >= 0)
    yield text[start:]


def _changed_part(edit: Edit) -> Edit:
    """Some agents send the whole file, before and after, to change one line."""
    if edit["old"] is None:
        return edit
    old, new = edit["old"].splitlines(keepends=True), edit["new"].splitlines(keepends=True)
    for _end in ("first", "last"):
        same = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
        dropped = max(0, (min(len(old), len(new)) if same is None else same) - _CONTEXT_LINES)
        old, new = old[dropped:][::-1], new[dropped:][::-1]
    return {"path": edit["path"], "old": "".join(old), "new": "".join(new)}


def _fitted(entry: Entry) -> bytes:
    line, room = _line(entry), LINE_BYTES
    while len(line) > LINE_BYTES:
        room //= 2
        line = _line(_shortened(entry, room))
    return line


def _shortened(entry: Entry, room: int) -> Entry:
    """Gives each text `room` characters, and each list a length in proportion."""
    short: dict[str, Any] = {k: _elided(v, room) if isinstance(v, str) else v for k, v in entry.items()}
    most = room // 64
    if steps := entry.get("steps"):
        short["steps"] = [{**step, "text": _elided(step["text"], room)} for step in steps[:most]]
        if len(steps) > most:
            short["steps"].append({"text": _left_out(len(steps) - most, "step"), "status": "pending"})
    if edits := entry.get("edits"):
        # Half an edit would read as another edit, so each is kept whole or not at all.
        small = [e for e in edits if len(e["path"]) + len(e["old"] or "") + len(e["new"]) <= room]
        short["edits"] = small[:most]
        if dropped := [edit["path"] for edit in edits if edit not in short["edits"]]:
            note = f"{_left_out(len(dropped), 'edit')} {_elided(', '.join(dropped), room)}"
            short["output"] = f"{short.get('output', '')}\n{note}".lstrip("\n")
    return cast(Entry, short)


def _elided(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    half = room // 2
    return f"{text[:half]}\n{_left_out(len(text) - 2 * half, 'character')}\n{text[len(text) - half :]}"


def _left_out(count: int, noun: str) -> str:
    return f"[{counted(count, noun)} left out]"
