"""How much each cap allows, and how much of that is used."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from apps.accounts import scoping
from apps.accounts.models import Membership
from apps.budgets import tallies
from apps.budgets.models import Cap, OperatorCap, Period, Scope, Tally
from apps.core import sql

WARNING_SHARE = Decimal("0.8")
ROUNDING = 0.001  # dollars, and far more than a float can be out by
# Every call asks, and the ORM would take longer to build this than the database to answer.
CHOSEN = (
    f"SELECT scope, subject, daily, monthly FROM {Cap._meta.db_table} WHERE team_id = %s "
    f"UNION ALL SELECT '{Scope.OPERATOR}', '', daily, monthly FROM {OperatorCap._meta.db_table}"
)


class Amounts(NamedTuple):
    daily: Decimal
    monthly: Decimal


DEFAULTS = {
    Scope.OPERATOR: Amounts(Decimal(100), Decimal(1000)),
    Scope.TEAM: Amounts(Decimal(50), Decimal(500)),
    Scope.PERSON: Amounts(Decimal(25), Decimal(250)),
    Scope.AGENT: Amounts(Decimal(20), Decimal(200)),
}


@dataclass(frozen=True)
class Usage:
    """One cap, and where it stands."""

    scope: Scope
    subject: str  # a user's id or an agent's
    period: Period | None  # a run's cap has none
    cap: Decimal
    spent: Decimal
    held: Decimal
    key: str = ""
    resets_at: datetime | None = None
    name: str = ""  # of the subject, where it is shown

    @property
    def is_nearly_spent(self) -> bool:
        return self.spent >= WARNING_SHARE * self.cap

    @property
    def warning(self) -> str:
        return f"{WARNING_SHARE:.0%} or more of {self.title} is spent. Work pauses at the cap."

    @property
    def title(self) -> str:
        """For the middle of a sentence to someone whom the cap binds."""
        return {
            Scope.OPERATOR: f"the {self.period} cap on this server’s keys",
            Scope.TEAM: f"the team’s {self.period} cap of ${self.cap:,.2f}",
            Scope.PERSON: f"your {self.period} cap of ${self.cap:,.2f}",
            Scope.AGENT: f"the {self.subject} agent’s {self.period} cap of ${self.cap:,.2f}",
            Scope.RUN: f"this run’s cap of ${self.cap:,.2f}",
        }[self.scope]


class Caps:
    """The caps that bind a team: a subject's own, or else its scope's, or else the default."""

    def __init__(self, team_id: UUID) -> None:
        self.chosen = {
            (scope, subject): Amounts(*(Decimal(f"{amount:.2f}") for amount in amounts))
            for scope, subject, *amounts in sql.rows(CHOSEN, [team_id.hex])
        }

    def of(self, scope: Scope, subject: str = "") -> Amounts:
        return self.chosen.get((scope, subject)) or self.chosen.get((scope, "")) or DEFAULTS[scope]

    def at_risk(self, levels: Iterable[tallies.Level]) -> list[Usage]:
        """Where those caps stand that may be nearly spent or held, the widest first."""
        high = [level.key for level in levels if level.used >= self._safe_up_to(level)]
        found = Tally.objects.in_bulk(high) if high else {}
        return [self.usage(found[key]) for key in sorted(high)]

    def _safe_up_to(self, level: tallies.Level) -> float:
        cap = getattr(self.of(Scope(level.scope), level.subject), level.period)
        return float(cap * WARNING_SHARE) - ROUNDING

    def usage(self, tally: Tally) -> Usage:
        scope, period = Scope(tally.scope), Period(tally.period)
        cap = getattr(self.of(scope, tally.subject), period)
        standing = (tally.spent, tally.held, tally.key, tally.ends_at)
        return Usage(scope, tally.subject, period, cap, *standing)


def usage(member: Membership, agents: Iterable[tuple[str, str]] = ()) -> list[Usage]:
    """The caps that this person may see: their own, and for an admin all of the team's.

    An agent is listed if it has spent, or is among `agents`, which are ids with their names.
    """
    team = member.team
    stored = {row.key: row for row in Tally.objects.filter(team_id=team.pk)}
    names = {(Scope.PERSON, str(member.user_id)): str(member.user)}
    if member.is_admin:
        seats = scoping.rows(Membership, member).select_related("user").order_by("created_at")
        spenders = sorted({row.subject for row in stored.values() if row.scope == Scope.AGENT})
        names = {(Scope.TEAM, ""): team.name}
        names |= {(Scope.PERSON, str(seat.user_id)): str(seat.user) for seat in seats}
        names |= {(Scope.AGENT, agent): agent for agent in spenders}
        names |= {(Scope.AGENT, agent): name for agent, name in agents}
    if member.user.is_operator:
        stored |= {row.key: row for row in Tally.objects.filter(team_id=None)}
        names[Scope.OPERATOR, ""] = "All teams, on this server’s keys"
    caps = Caps(team.pk)
    rows = [stored.get(row.key, row) for row in tallies.unused(team.pk, names)]
    for row in rows:
        tallies.renew(row, team.time_zone)
    return [replace(caps.usage(row), name=names[Scope(row.scope), row.subject]) for row in rows]
