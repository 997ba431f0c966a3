"""The writes that every call makes. The ORM spends far longer building them than they take."""

from decimal import Decimal
from uuid import UUID

from apps.budgets.models import Budget, Call
from apps.core import sql
from apps.core.compiling import instances

OUTCOME = (
    *("status", "error", "cost", "estimated", "first_token_ms", "duration_ms"),
    *(f"{kind}_tokens" for kind in ("input", "cached", "cache_write", "output", "thinking")),
)

ADD = f"UPDATE {Budget._meta.db_table} SET held = held + %s, spent = spent + %s WHERE id = %s"
STANDING = ("id", "cap", "spent", "held")
HOLD = f"{ADD} AND epoch = %s RETURNING {', '.join(STANDING)}"
FENCE = f"UPDATE {Budget._meta.db_table} SET epoch = %s WHERE id = %s AND epoch < %s"
HOLDS = f"SELECT 1 FROM {Call._meta.db_table} WHERE budget_id = %s AND status = 'held'"


def fence(budget_id: UUID, epoch: int) -> bool:
    """Give the budget to this lease, and say whether that leaves the holds of an earlier one."""
    moved = sql.changes(FENCE, [epoch, budget_id.hex, epoch])
    return bool(moved and sql.rows(HOLDS, [budget_id.hex]))


def open_call(call: Call) -> bool:
    """False if it is on record already."""
    return bool(sql.insert(call, unless_there=True))


def close_call(call: Call) -> bool:
    """False if it is settled already."""
    return sql.update(call, *OUTCOME, provided="status = 'held'")


def hold(call: Call) -> Budget | None:
    """The budget, locked and with this hold in it, unless a later lease has it."""
    values = [call.held, 0, call.budget_id.hex, call.epoch]
    return next(iter(instances(Budget, STANDING, HOLD, values)), None)


def add_to_budget(call: Call, *, held: Decimal, spent: Decimal) -> None:
    sql.changes(ADD, [held, spent, call.budget_id.hex])
