"""The ledger's transactions. Each locks a budget, then its calls, then the shared tallies."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.budgets import statements, tallies
from apps.budgets.errors import CapReached, Crowded, NearlySpent, Superseded
from apps.budgets.limits import Caps, Usage
from apps.budgets.models import Budget, Call, Scope, WarningGiven
from apps.core import sql
from apps.core.compiling import compiled
from apps.core.errors import Refusal

__all__ = ["CapReached", "Superseded", "open_budget", "raise_cap", "take_over"]

# Runs once, in the same transaction, which it undoes by raising.
Hook = Callable[[Call], None]

MAX_CAP = Decimal(10_000)
ORPHANED_AFTER = timedelta(minutes=2)  # twice as long as a connection test may take

_after_settle: list[Hook] = []


def open_budget(cap: Decimal) -> Budget:
    sql.insert(budget := Budget(cap=_checked(cap)))
    return budget


@compiled
def _locked(budget_id: UUID) -> QuerySet[Budget]:
    return Budget.objects.select_for_update().filter(pk=budget_id)


@transaction.atomic
def raise_cap(budget_id: UUID, cap: Decimal) -> None:
    [budget] = _locked(budget_id)
    committed = budget.spent + budget.held
    if _checked(cap) < committed:
        raise Refusal(f"This run has used ${committed:.2f}. Set a cap above that.", code="bad_cap")
    budget.cap = cap
    sql.update(budget, "cap")


def _checked(cap: Decimal) -> Decimal:
    if not (Decimal(cap).is_finite() and 0 <= cap <= MAX_CAP):
        raise Refusal(f"A cap must be between $0 and ${MAX_CAP:,}.", code="bad_cap")
    return cap


@transaction.atomic(savepoint=False)
def take_over(budget_id: UUID, epoch: int) -> None:
    """Fence out earlier leases, and charge their holds: the provider may have billed them."""
    if statements.fence(budget_id, epoch):
        left = Call.objects.filter(budget_id=budget_id, status=Call.Status.HELD)
        for call in left.order_by("-on_operator_key"):  # the operator's tallies lock first
            abandon(call)


def orphans() -> list[Call]:
    """Holds whose process must have died. Those of a run are found by its lease instead."""
    old = Call.objects.filter(created_at__lt=timezone.now() - ORPHANED_AFTER)
    return list(old.filter(status=Call.Status.HELD, run_id=None))


def abandon(call: Call) -> None:
    call.status, call.cost, call.estimated = Call.Status.ABANDONED, call.held, True
    settle(call)


def lock(budget_id: UUID, epoch: int) -> Usage:
    """Where the run's cap stands, for its present holder alone."""
    return _standing(Budget.objects.select_for_update().filter(pk=budget_id, epoch=epoch).first())


def _standing(budget: Budget | None) -> Usage:
    if budget is None:
        raise Superseded
    return Usage(Scope.RUN, "", None, budget.cap, budget.spent, budget.held, key=str(budget.pk))


def place_hold(call: Call, then: Hook | None = None, wary: bool = False) -> None:
    """Hold `call.held` against every cap that applies, and record the call.

    This raises `CapReached`, `Crowded` or, if `wary`, `NearlySpent`. It writes first and checks
    afterwards, so its caller's transaction must be undone if it raises. It is safe to repeat.
    """
    earlier, call.created_at = call.created_at, timezone.now()
    if not statements.open_call(call):
        call.created_at = earlier
        lock(call.budget_id, call.epoch)
        return
    own = _standing(statements.hold(call))
    if call.held:
        caps = Caps(call.team_id)
        _admit(call.held, [*caps.at_risk(tallies.add(call, held=call.held)), own], wary)
    if then:
        then(call)


def _admit(worst_case: Decimal, usages: list[Usage], wary: bool) -> None:
    """Each of `usages` holds the worst case already."""
    if wary and (near := [usage for usage in usages if usage.spent and usage.is_nearly_spent]):
        raise NearlySpent(near)
    for usage in usages:
        if usage.spent + worst_case > usage.cap:
            raise CapReached(usage, worst_case)
    for usage in reversed(usages):  # the narrowest first, so that a wait holds up the fewest
        if usage.spent + usage.held > usage.cap:
            raise Crowded(usage.key)


def settle(call: Call, then: Hook | None = None) -> None:
    """Swap the hold for the cost. After a take-over, which charged it, this changes nothing."""
    # The budget comes first for the sake of its lock. There may be none: a call outlives it.
    statements.add_to_budget(call, held=-call.held, spent=call.cost)
    if not statements.close_call(call):
        statements.add_to_budget(call, held=call.held, spent=-call.cost)
        return
    tallies.add(call, held=-call.held, spent=call.cost)
    if then:
        then(call)
    for hook in _after_settle:
        hook(call)


def after_settle(hook: Hook) -> Hook:
    """Have `hook` told of every call once, abandoned ones too, in the settling transaction."""
    _after_settle.append(hook)
    return hook


def is_news(user_id: UUID, usage: Usage) -> bool:
    """True the first time that a person is to be warned of a cap, in each period and amount."""
    key = f"{user_id} {usage.key} {usage.resets_at and usage.resets_at.timestamp()} {usage.cap:.4f}"
    return WarningGiven.objects.get_or_create(key=key)[1]
