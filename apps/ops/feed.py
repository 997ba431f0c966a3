"""What happened, newest first: model calls, and the reader's own runs."""

from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from uuid import UUID

from django.db import models
from django.db.models import Exists, Max, Min, OuterRef, QuerySet
from django.utils import timezone

from apps.accounts.models import Membership
from apps.accounts.scoping import rows
from apps.budgets.models import Call
from apps.core.errors import Invalid
from apps.ops import names, rollups
from apps.ops.models import Grain, Rollup, Span
from apps.ops.periods import DAY, EARLIEST, LATEST, Period, midnight
from apps.ops.selection import Selection
from apps.runs.models import WAITING, Run, Status, Step

PAGE_SIZE = 50


class Kind(models.TextChoices):
    CALL = "call", "All calls"
    FAILED_CALL = "failed_call", "Failed calls"
    CANCELLED_CALL = "cancelled_call", "Cancelled calls"
    ABANDONED_CALL = "abandoned_call", "Abandoned calls"
    RUN = "run", "Your runs"
    FAILED_RUN = "failed_run", "Your failed runs"
    WAITING_RUN = "waiting_run", "Your waiting runs"


CALLS: dict[str, dict[str, object]] = {
    Kind.CALL: {},
    Kind.FAILED_CALL: {"status": Call.Status.FAILED},
    Kind.CANCELLED_CALL: {"status": Call.Status.CANCELLED},
    Kind.ABANDONED_CALL: {"status": Call.Status.ABANDONED},
}
RUNS: dict[str, dict[str, object]] = {
    Kind.RUN: {},
    Kind.FAILED_RUN: {"status": Status.FAILED},
    Kind.WAITING_RUN: {"status__in": WAITING},
}


@dataclass(frozen=True)
class Entry:
    """A call or a run. Only its owner is told the title, or the step, which a plan may name."""

    id: UUID
    at: datetime
    kind: str
    status: str
    error: str
    cost: Decimal
    person_id: UUID | None
    person: str
    task_id: UUID | None = None
    title: str | None = None
    step: str | None = None
    call: Call | None = None
    agent: str = ""


@dataclass(frozen=True)
class Page:
    entries: list[Entry]
    next_cursor: str | None


def page(
    member: Membership, asked: Selection, kind: str = "", cursor: str = "", size: int = PAGE_SIZE
) -> Page:
    only = asked.allowed_to(member)
    zone = member.team.time_zone
    found: list[Call | Run] = [
        *_newest(_calls(member, only, kind), only, zone, cursor)[: size + 1],
        *_newest(_runs(member, only, kind), only, zone, cursor)[: size + 1],
    ]
    found.sort(key=lambda row: (row.created_at, row.pk), reverse=True)
    more = _cursor_of(found[size - 1]) if len(found) > size else None
    return Page(_entries(member, found[:size]), more)


def calls(member: Membership, only: Selection) -> QuerySet[Call]:
    """The settled calls of an allowed selection, newest first."""
    return _newest(_calls(member, only, Kind.CALL), only, member.team.time_zone, "")


def _calls(member: Membership, only: Selection, kind: str) -> QuerySet[Call]:
    if kind in RUNS:
        return Call.objects.none()
    calls = rollups.settled(member.team_id).filter(**only.work, **CALLS[kind or Kind.CALL])
    if only.person_id:
        calls = calls.filter(user_id=only.person_id)
    return _while_in_use(calls, member, only) if only.provider or only.model else calls


def _while_in_use(calls: QuerySet[Call], member: Membership, only: Selection) -> QuerySet[Call]:
    """Calls have no index by model, so the rollups say which months are worth reading."""
    rollups.follow_time_zone(member.team)
    whose = {"grain": Grain.BOTH, "person": only.person_id}
    if not only.person_id:
        whose = {"grain": Grain.WORK}
    months = Rollup.objects.filter(team_id=member.team_id, span=Span.MONTH, **whose, **only.work)
    first, last = months.aggregate(Min("start"), Max("start")).values()
    if first is None:
        return calls.none()
    start, end = (midnight(day, member.team.time_zone) for day in (first, Period.MONTH.after(last)))
    return calls.filter(created_at__gte=start, created_at__lt=end)


def _runs(member: Membership, only: Selection, kind: str) -> QuerySet[Run]:
    is_mine = only.person_id in (None, member.user_id)
    is_wanted = kind in RUNS or not (kind or only.agent)
    if not (is_mine and is_wanted) or only.provider or only.model:
        return Run.objects.none()
    runs = _own_runs(member).filter(errand_for=None, **RUNS[kind or Kind.RUN])
    if only.agent:
        runs = runs.filter(Exists(Step.objects.filter(run=OuterRef("pk"), agent=only.agent)))
    return runs


def _own_runs(member: Membership) -> QuerySet[Run]:
    return rows(Run, member).select_related("budget").defer("brief", "snapshot_data", "error")


def _newest[Row: (Call, Run)](
    found: QuerySet[Row], only: Selection, zone: str, cursor: str
) -> QuerySet[Row]:
    if cursor:
        at, pk = _place_of(cursor)
        found = found.filter(created_at__lte=at).exclude(created_at=at, pk__gte=pk)
    if only.since:
        found = found.filter(created_at__gte=midnight(only.since, zone))
    if only.until:
        found = found.filter(created_at__lt=midnight(only.until + DAY, zone))
    return found.order_by("-created_at", "-pk")


def _cursor_of(row: Call | Run) -> str:
    return f"{row.created_at:%Y%m%dT%H%M%S.%f}Z_{row.pk.hex}"


def _place_of(cursor: str) -> tuple[datetime, UUID]:
    moment, _, pk = cursor.partition("_")
    refusal = Invalid("That cursor is not one that this server gave. Start from the first page.")
    try:
        place = datetime.fromisoformat(moment), UUID(pk)
    except ValueError:
        raise refusal from None
    if timezone.is_naive(place[0]) or not EARLIEST <= place[0].date() <= LATEST:
        raise refusal
    return place


def _entries(member: Membership, found: list[Call | Run]) -> list[Entry]:
    people, agents = names.People(member.team), names.Agents(member.team)
    run_ids = {row.run_id for row in found if isinstance(row, Call) and row.run_id}
    runs = Run.objects.filter(pk__in=run_ids)
    titles = {
        pk: title if owner_id == member.user_id else None
        for pk, owner_id, title in runs.values_list("pk", "owner_id", "title")
    }
    return [
        _of_call(row, people, agents, titles) if isinstance(row, Call) else _of_run(row, people)
        for row in found
    ]


def _of_call(
    call: Call, people: names.People, agents: names.Agents, titles: dict[UUID, str | None]
) -> Entry:
    outcome = (call.status, call.error, call.cost)
    who = (call.user_id, people[call.user_id])
    entry = Entry(
        call.pk, call.created_at, "call", *outcome, *who, call=call, agent=agents[call.agent]
    )
    if call.run_id not in titles:  # it had no run, or that has been deleted
        return entry
    title = titles[call.run_id]
    return replace(entry, task_id=call.run_id, title=title, step=call.step if title else None)


def _of_run(run: Run, people: names.People) -> Entry:
    outcome = (run.public_status, run.error_code, run.budget.spent)
    who = (run.owner_id, people[run.owner_id])
    return Entry(run.pk, run.created_at, "run", *outcome, *who, run.pk, run.title)
