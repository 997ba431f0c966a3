"""The running totals under the daily and monthly caps."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import connection
from django.utils import timezone

from apps.accounts.models import Team
from apps.budgets.models import Call, Period, Scope, Tally
from apps.core import sql

# Keys begin with this, so that the widest sort first.
RANKS = {scope: rank for rank, scope in enumerate(Scope)}

Subject = tuple[Scope, str]

TABLE = Tally._meta.db_table
# One statement makes, locks, changes and reads them. A new row's period is long over.
ADD = (
    f"INSERT INTO {TABLE} (key, team_id, scope, subject, period, held, spent, next_date, ends_at) "
    "VALUES {rows} ON CONFLICT (key) DO UPDATE "
    f"SET held = {TABLE}.held + excluded.held, spent = {TABLE}.spent + excluded.spent "
    "RETURNING key, scope, subject, period, CAST(held + spent AS FLOAT), ends_at <= %s"
)
ROW = "(%s, %s, %s, %s, %s, %s, %s, '2000-01-01', '2000-01-01 00:00:00')"


def key_of(team_id: UUID | None, scope: Scope, subject: str, period: Period) -> str:
    return f"{RANKS[scope]} {'' if scope == Scope.OPERATOR else team_id} {period} {subject}"


def subjects_of(call: Call) -> list[Subject]:
    """Whose caps a call counts against. A free call counts against nobody's."""
    applying = {
        (Scope.OPERATOR, ""): call.on_operator_key,
        (Scope.TEAM, ""): True,
        (Scope.PERSON, str(call.user_id)): call.user_id,
        (Scope.AGENT, call.agent): call.agent,
    }
    return [subject for subject, applies in applying.items() if applies and call.held]


def keys_of(call: Call) -> list[str]:
    return [key for key, *_ in _named(call.team_id, *subjects_of(call))]


@lru_cache(maxsize=1024)
def _named(team_id: UUID, *subjects: Subject) -> list[tuple[str, str | None, str, str, str]]:
    """The columns that name each of their tallies, in the order of `ADD`."""
    return [
        (
            key_of(team_id, scope, subject, period),
            None if scope == Scope.OPERATOR else team_id.hex,
            scope.value,
            subject,
            period.value,
        )
        for scope, subject in subjects
        for period in Period
    ]


def unused(team_id: UUID, subjects: Iterable[Subject]) -> list[Tally]:
    """Tallies as they are before anything is spent, and before their first period."""
    return [
        Tally(
            key=key_of(team_id, scope, subject, period),
            team_id=None if scope == Scope.OPERATOR else team_id,
            scope=scope,
            subject=subject,
            period=period,
            next_date=date.min,
            ends_at=timezone.now(),
        )
        for scope, subject in subjects
        for period in Period
    ]


class Level(NamedTuple):
    """Roughly how much is spent and held under a cap. It is far quicker to read than a tally."""

    key: str
    scope: str
    subject: str
    period: str
    used: float
    lapsed: bool


def add(call: Call, *, held: Decimal, spent: Decimal = Decimal(0)) -> list[Level]:
    """Add to the call's tallies, in their present periods. They stay locked, widest first."""
    named = _named(call.team_id, *subjects_of(call))
    if not named:
        return []
    amounts, now = (str(held), str(spent)), connection.ops.adapt_datetimefield_value(timezone.now())
    values = [value for names in named for value in (*names, *amounts)]
    statement = ADD.format(rows=", ".join([ROW] * len(named)))
    levels = [Level(*row) for row in sql.rows(statement, [*values, now])]
    if lapsed := [level.key for level in levels if level.lapsed]:
        zone = Team.objects.filter(pk=call.team_id).values_list("time_zone", flat=True).first()
        for row in Tally.objects.filter(pk__in=lapsed):
            renew(row, zone or "UTC")
            row.spent = spent
            row.save(update_fields=["spent", "next_date", "ends_at"])
    return levels


def renew(tally: Tally, team_zone: str) -> None:
    """Begin the next period if this one is over.

    A period keeps the end that it began with, and no date is used twice. So a change of time
    zone neither resets what is spent nor brings a day round again.
    """
    if tally.ends_at > (now := timezone.now()):
        return
    zone = ZoneInfo("UTC" if tally.scope == Scope.OPERATOR else team_zone)
    today = max(now.astimezone(zone).date(), tally.next_date)
    if tally.period == Period.DAILY:
        tally.next_date = today + timedelta(days=1)
    else:
        tally.next_date = (today.replace(day=1) + timedelta(days=31)).replace(day=1)
    tally.ends_at, tally.spent = datetime.combine(tally.next_date, time.min, zone), Decimal(0)
