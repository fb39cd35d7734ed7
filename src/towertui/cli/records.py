"""Commands for findings, batches, leases and imports."""

from typing import Any

import click

from towertui.cli.door import Door, command, given, group, mission_argument
from towertui.cli.show import records as show
from towertui.cli.show.missions import planned

_TYPES = click.Choice(["bug", "improve", "vuln", "idea"])
_SEVERITIES = click.Choice(["low", "medium", "high", "critical"], case_sensitive=False)
_STATUSES = click.Choice(["open", "triaged", "fixed", "wontfix"])


@command("add")
@click.option("--title", required=True, help="What is wrong, in a line.")
@click.option("--type", type=_TYPES, help="Default: bug.")
@click.option("--severity", type=_SEVERITIES, help="Default: medium.")
@click.option("--body", help="Where it is, and how to see it.")
@click.option("--mission", metavar="M", help="Where it was found.")
def finding_add(door: Door, **options: Any) -> None:
    """File a finding."""
    from towercore.operations import findings

    door.report(findings.add(door.session, **given(options)), lambda it: show.findings([it.finding]))


@command("list")
@click.option("--status", type=_STATUSES)
@click.option("--type", type=_TYPES)
@click.option("--severity", type=_SEVERITIES)
@click.option("--mission", metavar="M")
def finding_list(door: Door, **options: Any) -> None:
    """List the findings that match."""
    from towercore.operations import findings

    door.report(findings.list_findings(door.session, **options), lambda it: show.findings(it.findings))


@command("show")
@click.argument("id")
def finding_show(door: Door, **options: Any) -> None:
    """Show a finding in full."""
    from towercore.operations import findings

    door.report(findings.list_findings(door.session, **options), lambda it: show.finding(it.findings[0]))


@command("set")
@click.argument("id")
@click.argument("status", type=_STATUSES)
def finding_set(door: Door, **options: Any) -> None:
    """Change a finding's status."""
    from towercore.operations import findings

    door.report(findings.set_status(door.session, **options), lambda it: show.findings([it.finding]))


@command("plan")
@click.argument("id")
@click.option("--scope", multiple=True, required=True, metavar="GLOB", help="What the mission may change.")
def finding_plan(door: Door, **options: Any) -> None:
    """Make a mission of a finding, which is fixed when that lands."""
    from towercore.operations import findings

    door.report(findings.plan_finding(door.session, **options), planned)


@command("create")
@mission_argument("missions", nargs=-1, required=True)
@click.option("--require", multiple=True, metavar="CHECK", help="A check that each build must have passed.")
def batch_create(door: Door, **options: Any) -> None:
    """Fix a set of missions."""
    from towercore.operations import batches

    door.report(batches.create(door.session, **options), show.batch)


@command("status")
@click.argument("id", required=False)
def batch_status(door: Door, **options: Any) -> None:
    """Show what keeps a batch from closing, or list the batches."""
    from towercore.operations import batches

    result = batches.status(door.session, **options)
    door.report(
        result, lambda it: show.batch(it) if isinstance(it, batches.Standing) else show.batches(it.batches)
    )


@command("close")
@click.argument("id")
def batch_close(door: Door, **options: Any) -> None:
    """Close a batch on its receipts, and write the evidence report."""
    from towercore.operations import batches

    door.report(batches.close(door.session, **options), show.batch)


@command("abandon")
@click.argument("id")
def batch_abandon(door: Door, **options: Any) -> None:
    """Give a batch up."""
    from towercore.operations import batches

    door.report(batches.abandon(door.session, **options), show.batch)


@command("acquire")
@click.argument("name")
@click.option("--ttl", type=float, metavar="S", help="When it is shown as expired. That does not free it.")
def lease_acquire(door: Door, **options: Any) -> None:
    """Take a lease, and print its token."""
    from towercore.operations import leases

    door.report(leases.acquire(door.session, **options), lambda it: [it.lease.token])


@command("release")
@click.argument("name")
@click.option("--token", help="What `acquire` printed.")
@click.option("--force", is_flag=True, help="Release it without the token.")
def lease_release(door: Door, **options: Any) -> None:
    """Give a lease up."""
    from towercore.operations import leases

    door.report(leases.release(door.session, **options), lambda _: ["Released."])


@command("list")
def lease_list(door: Door) -> None:
    """List the leases that are held."""
    from towercore.operations import leases

    door.report(leases.list_leases(door.session), show.leases)


@command("add")
@click.argument("path", type=click.Path(readable=False))
def import_add(door: Door, path: str) -> None:
    """Store a snapshot of a state file, or of the folder that holds one."""
    from towercore.operations import imports

    door.report(imports.add(door.session, path=path), lambda it: show.snapshots([it.snapshot]))


@command("plan")
@click.argument("id")
def import_plan(door: Door, **options: Any) -> None:
    """Print a plan of a snapshot's unfinished missions."""
    from towercore.model.text import visible
    from towercore.operations import imports

    door.report(imports.plan(door.session, **options), lambda it: [visible(it.plan)])


@command("map")
@click.argument("id")
@click.argument("old")
@mission_argument("new")
def import_map(door: Door, **options: Any) -> None:
    """Record which mission carries an old one on."""
    from towercore.operations import imports

    door.report(imports.map_id(door.session, **options), lambda it: show.snapshots([it.snapshot]))


@command("list")
def import_list(door: Door) -> None:
    """List the snapshots."""
    from towercore.operations import imports

    door.report(imports.list_snapshots(door.session), lambda it: show.snapshots(it.snapshots))


COMMANDS = [
    group(
        "finding",
        "Record what is outside a mission.",
        finding_add,
        finding_list,
        finding_show,
        finding_set,
        finding_plan,
    ),
    group(
        "batch",
        "Close a set of missions on evidence.",
        batch_create,
        batch_status,
        batch_close,
        batch_abandon,
    ),
    group("lease", "Hold advisory locks on named resources.", lease_acquire, lease_release, lease_list),
    group("import", "Read dsh-tower or Kimi Code state.", import_add, import_plan, import_map, import_list),
]
