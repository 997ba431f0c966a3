"""Circuit breakers that all workers share. Changes run inside their caller's transaction."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from apps.budgets.models import Call
from apps.core.compiling import compiled
from apps.providers.errors import OF_THE_KEY, OUTAGES
from apps.providers.models import Breaker

COOLDOWN = timedelta(seconds=5)  # doubles with each probe that fails
LONGEST_COOLDOWN = timedelta(seconds=30)
PROBE_LIFE = timedelta(minutes=5)
# What a team's own prompts can cause says nothing of a model that other teams share.
MODEL_FAULTS = OUTAGES | OF_THE_KEY
RECENT_CALLS, FAILED_CALLS = 12, 10
FAILED_ANSWERS = 3


@dataclass(eq=False)
class Open(Exception):
    """The breaker lets no call through now."""

    cause: str
    probing: bool


@dataclass(frozen=True)
class Circuit:
    """A model on a provider key, or an agent of a team."""

    scope: str
    subject: str

    @property
    def row(self) -> QuerySet[Breaker]:
        return Breaker.objects.filter(scope=self.scope, subject=self.subject)

    def blocked(self) -> Open | None:
        tripped = self._tripped().first()
        return _blocking(tripped) if tripped else None

    def admit(self, probe: UUID, replacing: Iterable[UUID] = ()) -> bool:
        """Pass, or raise `Open`. True means that this call is the one probe."""
        breaker = self._tripped().select_for_update().first() if _is_tripped(self) else None
        if breaker is None:
            return False
        if breaker.probe not in (probe, *replacing) and (block := _blocking(breaker)):
            raise block
        self.row.update(probe=probe, retry_at=Now() + PROBE_LIFE)
        return True

    def close(self) -> None:
        _close(self.row)

    def withdraw(self, probe: UUID) -> None:
        """The probe proved nothing, so the next call takes its place."""
        self.row.filter(probe=probe).update(probe=None, retry_at=Now())

    def call_failed(self, call: Call) -> None:
        """Judge by calls in the order they began: failures end sooner, so they end in clumps."""
        breaker = self._locked()
        calls = Call.objects.filter(key=self.scope, model=self.subject)
        recent = calls.filter(created_at__range=(breaker.closed_at, call.created_at))
        errors = recent.order_by("-created_at").values_list("error", flat=True)[:RECENT_CALLS]
        broken = sum(error in MODEL_FAULTS for error in errors) >= FAILED_CALLS
        self._trip(breaker, call.pk, call.error, broken=broken)

    def answer_failed(self, probe: UUID, cause: str) -> None:
        breaker = self._locked()
        self.row.update(failures=breaker.failures + 1)
        self._trip(breaker, probe, cause, broken=breaker.failures + 1 >= FAILED_ANSWERS)

    def _trip(self, breaker: Breaker, probe: UUID, cause: str, *, broken: bool) -> None:
        if breaker.probe == probe or (broken and breaker.retry_at is None):
            cooldown = min(breaker.cooldown * 2 or COOLDOWN, LONGEST_COOLDOWN)
            self.row.update(cause=cause, cooldown=cooldown, probe=None, retry_at=Now() + cooldown)

    def _locked(self) -> Breaker:
        return Breaker.objects.select_for_update().get_or_create(**vars(self))[0]

    def _tripped(self) -> QuerySet[Breaker]:
        return self.row.filter(retry_at__isnull=False).annotate(now=Now())


@compiled
def _is_tripped(circuit: Circuit) -> QuerySet[Breaker, tuple[Any, ...]]:
    return circuit.row.exclude(retry_at=None).values_list("pk")


def of_agent(team_id: UUID, agent: str) -> Circuit:
    return Circuit(str(team_id), agent)


def tripped(scopes: Iterable[str]) -> list[Breaker]:
    """The breakers of these keys or teams that are open or half-open."""
    breakers = Breaker.objects.filter(scope__in=scopes, retry_at__isnull=False)
    return list(breakers.order_by("subject"))


def close_all(*scopes: str) -> None:
    _close(Breaker.objects.filter(scope__in=scopes))


def _close(breakers: QuerySet[Breaker]) -> None:
    fresh = {"failures": 0, "cause": "", "cooldown": timedelta(0), "probe": None, "retry_at": None}
    breakers.update(closed_at=timezone.now(), **fresh)


def _blocking(breaker: Breaker) -> Open | None:
    if breaker.retry_at <= breaker.now:  # type: ignore[attr-defined]
        return None
    ended = Call.objects.exclude(status=Call.Status.HELD)
    if breaker.probe and ended.filter(pk=breaker.probe).exists():  # its process died
        return None
    return Open(breaker.cause, probing=breaker.probe is not None)
