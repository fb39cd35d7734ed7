"""Prints the gate's answers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from towertui.cli.pieces import block, blockers, bold, cell, dim, toned

if TYPE_CHECKING:
    from towercore.operations.landing import Merged, Preflight, Tested

_LOG_BYTES = 2000


def preflight(result: Preflight) -> Iterator[str]:
    if result.ok:
        yield f"{toned('✓', 'ok')} Nothing blocks {(result.tip or 'it')[:7]}."
    yield from blockers(result.blockers)
    yield from blockers(result.warnings, warning=True)


def tested(result: Tested) -> Iterator[str]:
    from towercore.model.text import without_colour
    from towercore.store.files import tail_text

    for check in result.receipt.checks:
        mark = toned("✓", "ok") if check.ok else toned("✗", "fail")
        took = "" if check.skipped else dim(f" {check.seconds:g} s")
        yield f"{mark} {bold(cell(check.name))} {cell(check.summary)}{took}"
        if not check.ok and check.log:
            yield from (
                *block(without_colour(tail_text(check.log, _LOG_BYTES)).rstrip()),
                dim(f"  {cell(check.log)}"),
            )
    yield from blockers(result.blockers)


def merged(result: Merged) -> Iterator[str]:
    for it in result.results:
        if it.merged:
            how = "was already in the base, at" if it.reconciled else "landed in"
            yield f"{toned('✓', 'ok')} {bold(it.mission_id)} {how} {(it.commit or '')[:7]}."
        else:
            yield from (f"{bold(it.mission_id)} did not land:", *blockers(it.blockers))
    if not result.results:
        yield "No mission is completed."
