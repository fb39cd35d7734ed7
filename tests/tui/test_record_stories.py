"""Findings, batches, leases, imports and the doctor, without leaving the screen."""

import json

from room_host import control_room
from sandbox import write


async def test_a_finding_is_filed_and_made_a_mission(repo):
    async with control_room(repo.path) as operator:
        await operator.opens("F", "New finding")
        await operator.types("The scale is wrong\n")
        await operator.sees_row("F1 The scale is wrong", "medium bug", "open")
        await operator.presses("8")
        await operator.opens("enter", "Make a mission of it")
        await operator.opens("enter", "A mission for F1")
        await operator.types("src/maps\n")
        await operator.sees_row("M1 The scale is wrong", "planned")
        await operator.sees("triaged")


async def test_a_batch_is_created_and_closed(repo):
    repo.ready()
    async with control_room(repo.path) as operator:
        await operator.commands("Batches: create", "Create a batch")
        await operator.opens("1", "New batch")
        await operator.presses("enter")
        await operator.sees("B1 is open.")
        await operator.commands("Batches: create", "B1 open")
        await operator.opens("2", "Close it")
        await operator.opens("2", "Its report is")
    assert repo.ok("batch", "status", "B1")["batch"]["status"] == "closed"


async def test_a_lease_is_acquired_and_released(repo):
    async with control_room(repo.path) as operator:
        await operator.commands("Leases: acquire", "Acquire a lease")
        await operator.opens("1", "Expires")
        await operator.types("plotter\n")
        await operator.sees("Its token")
        await operator.presses("escape")
        await operator.commands("Leases: acquire", "held by operator")
        await operator.confirms("2", "Release plotter?")
        await operator.waits_for(lambda: repo.events("lease-released"))


async def test_imported_state_is_planned(repo):
    state = {"version": 1, "missions": [{"id": "M7", "title": "Old work", "scope": ["docs/**"]}]}
    write(repo.out, {"state.json": json.dumps(state)})
    async with control_room(repo.path) as operator:
        await operator.commands("Imports of", "Import a state file")
        await operator.opens("1", "Path")
        await operator.types("../state.json\n")
        await operator.sees("is stored")
        await operator.commands("Imports of", "kimi")
        await operator.opens("2", "Plan its unfinished")
        await operator.opens("1", "M1 Old work")
        await operator.presses("ctrl+s")
        await operator.sees_row("M1 Old work", "planned")


async def test_the_doctor_reports_on_screen(repo):
    async with control_room(repo.path) as operator:
        await operator.commands("Run the doctor", "MiB free")
        await operator.sees_row("warn", "checks", "None is configured")
