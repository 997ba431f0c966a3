"""Who may execute a run. A lease lapses unless renewed, and its epoch fences off old holders."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Window
from django.db.models.functions import Now, RowNumber

from apps.accounts.models import Membership
from apps.budgets import services as budgets
from apps.core import sql
from apps.core.compiling import compiled, compiled_update, instances
from apps.runs.models import ACTIVE, Run, Status

LEASE = timedelta(seconds=15)
# A team with fewer runs under way at some priority is not kept waiting for a place.
FEW = 5

# Times come from the database, so that machines need not agree on them.
LAPSED = Q(lease_until__lt=Now())
CLAIMABLE = Q(status__in=[Status.QUEUED, Status.RUNNING]) & (Q(lease_until=None) | LAPSED)

_seat = Membership.objects.filter(team=OuterRef("team"), user=OuterRef("owner"))
OWNERLESS = Q(~Exists(_seat.filter(user__is_active=True)), status__in=ACTIVE)


FENCED = (
    *("id", "team_id", "owner_id", "title", "renamed", "recipe", "budget_id", "errand_for_id"),
    *("listed", "last_event", "epoch"),
)
# It also counts the one event that most transitions log, which spares them a second write.
FENCE = (
    "UPDATE runs_run SET last_event = last_event + 1 "
    f"WHERE id = %s AND epoch = %s AND status = 'running' RETURNING {', '.join(FENCED)}"
)


class LeaseLost(Exception):
    """The run was stopped, deleted or taken over. Its former holder may write nothing."""


@dataclass(frozen=True)
class Lease:
    run_id: UUID
    epoch: int


def lock(*conditions: Q, **filters: object) -> Run | None:
    """The run, without its large fields, locked until the transaction ends."""
    return next(iter(_locked().filter(*conditions, **filters)), None)


def _locked() -> QuerySet[Run]:
    return Run.objects.select_for_update().defer("brief", "snapshot_data", "error")


@compiled
def claimable(run_id: UUID) -> QuerySet[Run]:
    return _locked().filter(CLAIMABLE, pk=run_id)


@compiled
def held_by(run_id: UUID, epoch: int) -> QuerySet[Run]:
    return _locked().filter(pk=run_id, epoch=epoch)


@contextmanager
def fenced(lease: Lease, *changed: str) -> Iterator[Run]:
    """Lock the run for the lease's holder, then save its event count and the named fields."""
    found = instances(Run, FENCED, FENCE, [lease.run_id.hex, lease.epoch])
    if not found:
        raise LeaseLost
    run, last_event = found[0], found[0].last_event
    run.last_event -= 1
    yield run
    if changed:
        run.save(update_fields=["last_event", *changed])
    elif run.last_event != last_event:
        sql.update(run, "last_event")


def require(lease: Lease) -> None:
    """Call this last in a transaction, to undo it unless the lease stands.

    It takes no lock, and so cannot deadlock. A later holder's writes wait for those just made.
    """
    if not _standing(lease.run_id, lease.epoch):
        raise LeaseLost


@compiled
def _standing(run_id: UUID, epoch: int) -> QuerySet[Run, UUID]:
    runs = Run.objects.filter(pk=run_id, epoch=epoch, status=Status.RUNNING)
    return runs.values_list("pk", flat=True)


def take(run: Run) -> Lease:
    """Take a locked run from whoever held it, and charge the calls that they left open."""
    run.epoch += 1
    _lease_out(run.pk, run.epoch, LEASE)
    budgets.take_over(run.budget_id, run.epoch)
    return Lease(run.pk, run.epoch)


@compiled_update
def _lease_out(run_id: UUID, epoch: int, term: timedelta) -> tuple[QuerySet[Run], dict[str, Any]]:
    return Run.objects.filter(pk=run_id), {"epoch": epoch, "lease_until": Now() + term}


def renew(leases: Collection[Lease]) -> set[Lease]:
    """Extend the leases that still stand, and return them."""
    held = still_held(leases)
    Run.objects.filter(pk__in=[lease.run_id for lease in held]).update(lease_until=Now() + LEASE)
    return held


def still_held(leases: Collection[Lease]) -> set[Lease]:
    ids = [lease.run_id for lease in leases]
    runs = Run.objects.select_for_update().filter(pk__in=ids, status=Status.RUNNING)
    return {Lease(*row) for row in runs.order_by("pk").values_list("pk", "epoch")} & set(leases)


def unattended(limit: int) -> list[UUID]:
    """Runs whose wake-up was lost or found no room, or whose holder died. Teams take turns."""
    return list(_in_turns(Run.objects.all()).values_list("pk", flat=True)[:limit])


def shut_out(limit: int) -> list[UUID]:
    """The first few of those, of each team that has next to none under way at their priority."""
    held = Run.objects.filter(status=Status.RUNNING).exclude(LAPSED)
    served = held.values("team", "priority").annotate(count=Count("*")).filter(count__gte=FEW)
    others = Run.objects.all()
    for each in served:
        others = others.exclude(team=each["team"], priority=each["priority"])
    return list(_in_turns(others).filter(turn__lte=FEW).values_list("pk", flat=True)[:limit])


def _in_turns(runs: QuerySet[Run]) -> QuerySet[Any]:
    turn = Window(RowNumber(), partition_by="team_id", order_by=["priority", "created_at"])
    return runs.filter(CLAIMABLE).annotate(turn=turn).order_by("turn", "?")


@compiled
def abandoned() -> QuerySet[Run, UUID]:
    """Runs that have ended, but whose holder died before it could let go."""
    return Run.objects.filter(LAPSED).exclude(CLAIMABLE).values_list("pk", flat=True)


@compiled
def ownerless() -> QuerySet[Run, UUID]:
    """Runs under way for someone who has left the team, or whose account is switched off."""
    return Run.objects.filter(OWNERLESS).values_list("pk", flat=True)
