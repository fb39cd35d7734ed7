"""Keeps outside text as text: titles, paths, diffs and output may hold anything."""

import re
from collections.abc import Iterable

_BIDI = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_UNSAFE = re.compile(f"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029{_BIDI}\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|#~&!$@:]")


def _picture(match: re.Match[str]) -> str:
    point = ord(match[0])
    if point < 0x20:
        return chr(0x2400 + point)
    if 0xDC80 <= point <= 0xDCFF:  # how Python carries a byte that is not UTF-8
        return f"\\x{point - 0xDC00:02x}"
    return f"\\u{point:04x}"


def visible(text: str) -> str:
    """Shows control and bidi characters instead of obeying them. Newlines and tabs stay."""
    return _UNSAFE.sub(_picture, text)


def without_colour(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "␊").replace("\t", "␉")


def encodable(text: str) -> str:
    """Spells out bytes that are not UTF-8, so that the text can be stored and sent."""
    return _SURROGATE.sub(_picture, text)


def markdown(text: str) -> str:
    """One line that Markdown renders literally, in a table too."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def listing(names: Iterable[str], most: int = 8) -> str:
    shown = [one_line(name) for name in names]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
