"""A token bucket for each provider key. Each function runs inside its caller's transaction."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Greatest, Now

from apps.core.compiling import compiled_update
from apps.providers.models import Bucket, Ticket

BURST = timedelta(seconds=5)  # a full bucket holds this long's worth of tokens
TICKET_LIFE = timedelta(seconds=5)  # so that a dead process gives up its places
LOW = 2
LOW_YIELDS_FOR = timedelta(seconds=60)
LONGEST_PAUSE = timedelta(days=1)


@dataclass(frozen=True)
class Want:
    """One call's need of a token."""

    team_id: UUID
    priority: int
    interval: timedelta  # in which the bucket regains a token


def take(key: str, interval: timedelta) -> bool:
    """Take a token in one statement, unless there is none or others are waiting for it."""
    if _take(key, interval):
        return True
    Bucket.objects.get_or_create(key=key)
    return bool(_take(key, interval))


@compiled_update
def _take(key: str, interval: timedelta) -> tuple[QuerySet[Bucket], dict[str, Any]]:
    ready = Q(full_at__lte=Now() + BURST, paused_until__lte=Now(), queued_until__lte=Now())
    return Bucket.objects.filter(ready, key=key), {"full_at": Greatest("full_at", Now()) + interval}


def pause(key: str, seconds: float) -> None:
    wait = timedelta(seconds=min(seconds, LONGEST_PAUSE.total_seconds()))
    Bucket.objects.filter(key=key).update(paused_until=Greatest("paused_until", Now() + wait))


def resume(key: str) -> None:
    Bucket.objects.filter(key=key).update(paused_until=Now())


def deal(key: str, holder: UUID, wants: Mapping[UUID, Want]) -> tuple[set[UUID], timedelta]:
    """Queue one process's wants, and deal the tokens there are among every process's.

    Returns which of `wants` have a token, and how much longer the key is paused.
    """
    bucket, _ = Bucket.objects.select_for_update().get_or_create(key=key)
    now = Bucket.objects.values_list(Now(), flat=True).get(key=key)
    tickets = _queue(bucket, holder, wants, now)
    waiting = [ticket for ticket in tickets if not ticket.served]
    if bucket.paused_until <= now:
        _serve(bucket, waiting, now)
    bucket.queued_until = max((t.expires_at for t in waiting if not t.served), default=now)
    bucket.save()
    return {t.want for t in tickets if t.served and t.holder == holder}, bucket.paused_until - now


def _queue(bucket: Bucket, holder: UUID, wants: Mapping[UUID, Want], now: datetime) -> list[Ticket]:
    """Every ticket in order of arrival, once the holder's own match its wants."""
    everyones, expiry = Ticket.objects.filter(bucket=bucket), now + TICKET_LIFE
    own = everyones.filter(holder=holder)
    own.filter(expires_at__lt=now + TICKET_LIFE / 2).update(expires_at=expiry)
    known = set(own.values_list("want", flat=True))
    everyones.filter(Q(want__in=known - wants.keys()) | Q(expires_at__lt=now)).delete()
    Ticket.objects.bulk_create(
        Ticket(bucket=bucket, holder=holder, want=name, since=now, expires_at=expiry, **vars(want))
        for name, want in wants.items()
        if name not in known
    )
    return list(everyones.order_by("pk"))


def _serve(bucket: Bucket, waiting: Sequence[Ticket], now: datetime) -> None:
    turns = in_turn(waiting, bucket.rota, now)
    while bucket.full_at <= now + BURST and (ticket := next(turns, None)):
        bucket.full_at = max(bucket.full_at, now) + ticket.interval
        ticket.served = True
    Ticket.objects.filter(pk__in=[t.pk for t in waiting if t.served]).update(served=True)


def in_turn(tickets: Sequence[Ticket], rota: list[str], now: datetime) -> Iterator[Ticket]:
    """Teams take turns, and each goes to the back of `rota` as it is served.

    Priority orders only a team's own calls, so marking all of them high gains nothing. A team
    with only low calls lets the others pass, but not for ever.
    """
    lines: dict[str, deque[Ticket]] = {}
    for ticket in sorted(tickets, key=lambda ticket: ticket.priority):
        lines.setdefault(str(ticket.team_id), deque()).append(ticket)
    rota[:] = [team for team in dict.fromkeys([*rota, *lines]) if team in lines]
    while rota:
        team = next((team for team in rota if not _yields(lines[team][0], now)), rota[0])
        ticket = lines[team].popleft()
        rota.remove(team)
        if lines[team]:
            rota.append(team)
        yield ticket


def _yields(ticket: Ticket, now: datetime) -> bool:
    return ticket.priority >= LOW and now - ticket.since < LOW_YIELDS_FOR
