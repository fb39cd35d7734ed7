"""Prints findings, batches, leases, imports, settings and the doctor's report."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from towertui.cli.pieces import block, blockers, cell, dim, table, toned

if TYPE_CHECKING:
    from towercore.model.ledger import Batch, Finding, Snapshot
    from towercore.operations.batches import Standing
    from towercore.operations.doctor import Diagnosis
    from towercore.operations.leases import Leases
    from towercore.operations.settings import InForce
    from towercore.operations.setup import SetUp


def findings(found: Sequence[Finding]) -> Iterator[str]:
    rows = (
        [it.id, toned(it.status), it.type, it.severity, it.planned_as or "", cell(it.title)] for it in found
    )
    return table("ID STATUS TYPE SEVERITY PLANNED TITLE", rows, "No finding.")


def finding(it: Finding) -> Iterator[str]:
    yield from findings([it])
    yield dim(f"Filed by {it.author}, in {it.mission_id}." if it.mission_id else f"Filed by {it.author}.")
    if it.body:
        yield from block(it.body)


def batches(found: Sequence[Batch]) -> Iterator[str]:
    rows = ([it.id, toned(it.status), " ".join(it.missions), cell(", ".join(it.required))] for it in found)
    return table("ID STATUS MISSIONS REQUIRES", rows, "No batch.")


def batch(result: Standing) -> Iterator[str]:
    yield from (*batches([result.batch]), *blockers(result.blockers))
    if result.batch.report:
        yield f"Its report is {cell(result.batch.report)}"


def leases(result: Leases) -> Iterator[str]:
    rows = ([cell(it.name), it.holder, "expired" if it.expired else "held"] for it in result.leases)
    return table("NAME HOLDER STATE", rows, "No lease is held.")


def snapshots(found: Sequence[Snapshot]) -> Iterator[str]:
    rows = (
        [it.id, it.format, str(it.mission_count), cell(" ".join(map("→".join, it.mappings))), cell(it.source)]
        for it in found
    )
    return table("ID FORMAT MISSIONS MAPPED SOURCE", rows, "Nothing was imported.")


def set_up(result: SetUp) -> Iterator[str]:
    yield f"Missions will land on {cell(result.base)}."
    found = {
        "agent": result.worker,
        "set-up": result.setup,
        "checks": "; ".join(result.checks) or "none found",
    }
    yield from (f"  {dim(f'{name:7}')} {cell(value)}" for name, value in found.items() if value)
    yield f"Change these in {cell(result.config)}\nRun `tower` to open the control room."


def config(result: InForce) -> Iterator[str]:
    for it in result.settings:
        value = "(unset)" if it.value is None else json.dumps(it.value, ensure_ascii=False)
        line = cell(f"{it.key} = {value}")
        yield dim(line) if it.source == "default" else f"{line}  {dim(f'# {cell(it.source)}')}"


def diagnosis(result: Diagnosis) -> Iterator[str]:
    for it in result.checks:
        first, *rest = block(it.detail, " " * 17)
        yield from (f"{toned(f'{it.status:4}', it.status)}  {it.name:10} {first.lstrip()}", *rest)
        yield from map(dim, block(it.hint, " " * 17)) if it.hint else ()
