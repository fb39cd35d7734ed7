"""Leases: advisory locks on named resources. Expiry never frees one: its holder may still be at work."""

import hashlib
import secrets
import time
from collections.abc import Sequence

from pydantic import Field

from towercore.model.errors import Code, TowerError
from towercore.model.ledger import Lease
from towercore.model.record import Record, Title, Words
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session


class Acquire(Request):
    name: Title
    ttl: float | None = Field(default=None, gt=0, le=1e9, description="Seconds until it is shown as expired.")


class Release(Request):
    name: Title
    token: Words | None = None
    force: bool = False

    @classmethod
    def guarded(cls) -> list[str]:
        return ["force"]


class Held(Record):
    name: str
    holder: str
    acquired_at: float
    expires_at: float | None
    expired: bool

    @classmethod
    def of(cls, lease: Lease) -> "Held":
        return cls(**dict(lease), expired=lease.expires_at is not None and lease.expires_at < time.time())


class HeldByYou(Held):
    token: str


class Acquired(Result):
    lease: HeldByYou


class Released(Result):
    lease: Held


class Leases(Result):
    leases: Sequence[Held]


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@operation("lease-acquire")
def acquire(session: Session, request: Acquire) -> Acquired:
    """Take a lease. Its token is shown this once."""
    token, now = secrets.token_hex(16), time.time()
    with session.write() as log:
        if held := session.store.leases.get(request.name):
            expired = ", though it has expired" if Held.of(held).expired else ""
            hint = Code.LEASE_BUSY.hint.replace("NAME", held.name)
            raise TowerError(Code.LEASE_BUSY, f"{held.holder} holds `{held.name}`{expired}.", hint)
        lease = Lease(
            name=request.name,
            holder=session.actor.name,
            acquired_at=now,
            expires_at=request.ttl and now + request.ttl,
            token_digest=_digest(token),
        )
        log("lease-acquired", name=session.store.leases.put(lease).name)
    return Acquired(lease=HeldByYou(**dict(Held.of(lease)), token=token))


@operation("lease-release")
def release(session: Session, request: Release) -> Released:
    """Give a lease up, with its token."""
    with session.write() as log:
        lease = session.store.leases.require(request.name, hint="Run `tower lease list` to see them.")
        if not request.force and _digest(request.token or "") != lease.token_digest:
            raise TowerError(Code.LEASE_TOKEN, f"Releasing `{lease.name}` needs its token.")
        session.store.leases.delete(lease.name)
        log("lease-released", name=lease.name, forced=request.force)
    return Released(lease=Held.of(lease))


@operation("lease-list", changes=False)
def list_leases(session: Session, request: Request) -> Leases:
    """List the leases that are held."""
    return Leases(leases=[*map(Held.of, session.store.leases.all())])
