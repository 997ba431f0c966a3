"""Tools' calls, summed for each day in UTC, so that a long range reads few of them singly."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Max, Min, OuterRef, Q, QuerySet
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from apps.core import db
from apps.ops.models import PastToolCall, ToolDay
from apps.ops.periods import DAY
from apps.runs import chores
from apps.runs.models import Run, ToolRecord

ENDED = ToolRecord.objects.filter(kept=False, ok__isnull=False)
LABELS = ("team_id", "person_id", "agent", "tool")
# A day is summed this long after its end, when its calls have ended too.
GRACE = timedelta(days=1)
NEVER = datetime(2000, 1, 1, tzinfo=UTC)


def calls(wanted: Q) -> list[QuerySet[Any]]:
    """Those of stored runs and those of deleted ones, each with all the `LABELS`."""
    # Given a join, SQLite would start from all the team's runs, however short the period.
    run = Run.objects.filter(pk=OuterRef("run_id"))
    stored = ENDED.annotate(team_id=run.values("team_id"), person_id=run.values("owner_id"))
    return [stored.filter(wanted).order_by(), PastToolCall.objects.filter(wanted)]


def start_of_day(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def summed_until() -> datetime:
    last: datetime | None = ToolDay.objects.aggregate(last=Max("start"))["last"]
    return last + DAY if last else NEVER


@chores.every(3600)
async def sum_due() -> None:
    while sums := await db.read(next_sums):
        await db.write(store, sums)


def next_sums() -> list[ToolDay]:
    """Of the first day that has calls and is due."""
    due = Q(created_at__gte=summed_until(), created_at__lt=start_of_day(timezone.now() - GRACE))
    firsts = (rows.aggregate(first=Min("created_at"))["first"] for rows in calls(due))
    if not (first := min(filter(None, firsts), default=None)):
        return []
    start = start_of_day(first)
    of_day = calls(Q(created_at__gte=start, created_at__lt=start + DAY))
    stored, past = (rows.values_list(*LABELS, "ok", "seconds") for rows in of_day)
    days: dict[tuple[Any, ...], ToolDay] = {}
    for *labels, ok, seconds in stored.union(past, all=True).order_by():
        if (key := tuple(labels)) not in days:
            days[key] = ToolDay(start=start, **dict(zip(LABELS, key, strict=True)))
        days[key].add(ok, seconds)
    return list(days.values())


def store(sums: list[ToolDay]) -> None:
    ToolDay.objects.bulk_create(sums, ignore_conflicts=True)  # another process may have


@receiver(pre_delete, sender=Run)
def _keep_counts(instance: Run, **_: Any) -> None:
    whose = {"team_id": instance.team_id, "person_id": instance.owner_id}
    ended = ENDED.filter(run_id=instance.pk).values("agent", "tool", "ok", "seconds", "created_at")
    PastToolCall.objects.bulk_create(PastToolCall(**whose, **call) for call in ended)
