"""What code can tell is wrong with a plan. Each check yields findings, or says what it lacked."""

from typing import TYPE_CHECKING

from apps.strategy.checks import arithmetic, constraints, items, schedule, spending, words
from apps.strategy.checks.findings import Check, Finding, NotChecked
from apps.strategy.checks.staleness import outdated
from apps.strategy.checks.words import banned_in

if TYPE_CHECKING:
    from apps.strategy.plan import Plan

__all__ = ["Check", "Finding", "NotChecked", "banned_in", "outdated", "run"]

CHECKS = (
    spending.within_budget,
    spending.costs_counted,
    items.prices_cover_costs,
    items.sales_within_supply,
    schedule.by_the_deadline,
    schedule.in_sequence,
    constraints.kept,
    items.shares_make_a_whole,
    arithmetic.one_value_each,
    arithmetic.results_as_stated,
    arithmetic.all_workable,
    arithmetic.assumptions_used,
    words.none_banned,
)


def run(plan: Plan) -> list[Finding | NotChecked]:
    return list(dict.fromkeys(verdict for check in CHECKS for verdict in check(plan)))
