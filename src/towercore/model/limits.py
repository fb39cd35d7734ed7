"""Sizes past which Tower refuses or rotates. Each is far above real use."""

from towercore.model.errors import Code, TowerError

KIB = 1024
MIB = 1024 * KIB

COUNT = 2**31 - 1
"""Of anything that is asked for by number."""
TITLE_CHARACTERS = 120
TEXT_CHARACTERS = 256 * KIB
DOCUMENT_BYTES = 4 * MIB
PLAN_MISSIONS = 500
SCOPE_PATTERNS = 1000
TOOL_ANSWER_CHARACTERS = 400_000
ATTACHMENT_BYTES = 32 * MIB
IMPORT_BYTES = 16 * MIB
CHECK_OUTPUT_BYTES = 64 * MIB
TRANSCRIPT_BYTES = 256 * MIB


def refuse_past(limit: int, size: int, what: str, code: Code) -> None:
    if size > limit:
        raise TowerError(code, f"{what} is larger than the limit of {limit // MIB} MiB.")
