"""Keeps the rollups equal to the settled calls."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import product
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Aggregate, BigIntegerField, Count, F, Min, Q, QuerySet, Sum
from django.db.models.functions import Cast, Round
from django.utils import timezone

from apps.accounts.models import Team
from apps.budgets.models import Call
from apps.core import sql
from apps.core.compiling import compiled
from apps.ops.models import Calendar, Grain, Rollup, Span
from apps.ops.periods import DAY, EARLIEST, LATEST, Period, day_of, midnight
from apps.ops.totals import MEASURES, UNITS_A_DOLLAR, Totals

NOBODY = UUID(int=0)
NO_WORK = ("", "", "")

TABLE = Rollup._meta.db_table
KEY = ("team_id", "grain", "span", "person", "start", "agent", "provider", "model")
# The ORM's upsert can replace a value, but not add to it.
ADD = (
    f"INSERT INTO {TABLE} ({', '.join(KEY + MEASURES)}) VALUES {{}} "
    f"ON CONFLICT ({', '.join(KEY)}) DO UPDATE SET "
    + ", ".join(f"{name} = {TABLE}.{name} + excluded.{name}" for name in MEASURES)
)
UNCOMMITTED = timedelta(hours=1)  # longer than any hold can stay unseen, or two clocks differ

COMPLETED = Q(status=Call.Status.COMPLETED)
UNITS = Cast(Round(F("cost") * UNITS_A_DOLLAR), BigIntegerField())
# `Totals.of`, for the database to work out.
SUMS: tuple[Aggregate, ...] = (
    Count("*"),
    Count("status", filter=Q(status=Call.Status.FAILED)),
    Sum(UNITS),
    Sum(UNITS, filter=Q(estimated=True), default=0),
    *(Sum(f"{kind}_tokens") for kind in ("input", "cached", "output", "thinking")),
    Count("status", filter=COMPLETED),
    Sum("first_token_ms", filter=COMPLETED, default=0),
    Sum("duration_ms", filter=COMPLETED, default=0),
)

Cell = tuple[Any, ...]  # `KEY`, without the team


def record(call: Call) -> None:
    """Count a call, in the transaction that settles it."""
    day = day_of(call.created_at, _locked_zone(call.team_id))
    cells = _cells(day, call.user_id, (call.agent, call.provider, call.model))
    _add(call.team_id, dict.fromkeys(cells, Totals.of(call)))


def follow_time_zone(team: Team) -> None:
    """Cut the days afresh if the team has moved to another time zone."""
    if Calendar.objects.filter(pk=team.pk).exclude(time_zone=team.time_zone).exists():
        rebuild(team)


def rebuild(team: Team) -> None:
    """Calls older than every hold can no longer change, so they are summed before locking."""
    sums: dict[Cell, Totals] = defaultdict(Totals)
    holds = Call.objects.filter(team_id=team.pk, status=Call.Status.HELD)
    closed = holds.aggregate(at=Min("created_at", default=timezone.now()))["at"] - UNCOMMITTED
    _sum_into(sums, team, midnight(EARLIEST, "UTC"), closed)
    with transaction.atomic():
        _locked_zone(team.pk)
        _sum_into(sums, team, closed, midnight(LATEST, "UTC"))
        Calendar.objects.filter(pk=team.pk).update(time_zone=team.time_zone)
        Rollup.objects.filter(team_id=team.pk).delete()
        _add(team.pk, sums)


def settled(team_id: UUID) -> QuerySet[Call]:
    return Call.objects.filter(team_id=team_id).exclude(status=Call.Status.HELD)


def _sum_into(sums: dict[Cell, Totals], team: Team, start: datetime, end: datetime) -> None:
    named = {f"sum_{name}": total for name, total in zip(MEASURES, SUMS, strict=True)}
    for day, calls in _by_day(team, start, end):
        groups = calls.values_list("user_id", "agent", "provider", "model").annotate(**named)
        for person, agent, provider, model, *measures in groups:
            totals = Totals(*map(int, measures))
            for cell in _cells(day, person, (agent, provider, model)):
                sums[cell] += totals


def _by_day(team: Team, start: datetime, end: datetime) -> Iterator[tuple[date, QuerySet[Call]]]:
    def between(start: datetime, end: datetime) -> QuerySet[Call]:
        return settled(team.pk).filter(created_at__gte=start, created_at__lt=end)

    while first := between(start, end).order_by("created_at").first():
        day = day_of(first.created_at, team.time_zone)
        start = min(midnight(day + DAY, team.time_zone), end)
        yield day, between(first.created_at, start)


@compiled
def _zone(team_id: UUID) -> QuerySet[Calendar, str]:
    calendar = Calendar.objects.select_for_update().filter(pk=team_id)
    return calendar.values_list("time_zone", flat=True)


def _locked_zone(team_id: UUID) -> str:
    """A settling call and a rebuild take turns, so neither misses nor repeats the other's work."""
    for locked in _zone(team_id):
        return locked
    zone = Team.objects.filter(pk=team_id).values_list("time_zone", flat=True).first() or "UTC"
    Calendar.objects.bulk_create([Calendar(team_id, zone)], ignore_conflicts=True)
    return _locked_zone(team_id)


def _cells(day: date, user_id: UUID | None, work: Sequence[str]) -> Iterator[Cell]:
    person = user_id or NOBODY
    labels = [
        (Grain.WORK, NOBODY, work),
        (Grain.PERSON, person, NO_WORK),
        (Grain.BOTH, person, work),
    ]
    starts = [(Span.DAY, day), (Span.MONTH, Period.MONTH.start_of(day))]
    for (grain, who, what), (span, start) in product(labels, starts):
        yield grain.value, span.value, who.hex, start.isoformat(), *what


def _add(team_id: UUID, sums: Mapping[Cell, Totals]) -> None:
    rows = [(team_id.hex, *cell, *totals.values()) for cell, totals in sums.items()]
    sql.change_each(ADD.format, rows)
