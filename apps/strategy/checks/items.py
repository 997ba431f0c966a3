"""Checks on each thing that the plan sells or divides."""

from decimal import Decimal
from typing import TYPE_CHECKING

from apps.strategy import pairing
from apps.strategy.amounts import PERCENT
from apps.strategy.checks.findings import Check, NotChecked, Verdicts, about
from apps.strategy.fields import as_subject
from apps.strategy.figures import Figure, last_place, with_role
from apps.strategy.positions import FigureRole
from apps.strategy.rulings import FOUNDER

if TYPE_CHECKING:
    from apps.strategy.plan import Plan


def prices_cover_costs(plan: Plan) -> Verdicts:
    used = {key for figure in plan.figures.values() for key in figure.inputs}
    for prices, costs in pairing.paired(plan.figures, FigureRole.PRICE, FigureRole.UNIT_COST):
        for price in prices:
            cost = pairing.unit_cost(plan.figures, price, costs)
            if cost is None or price.sound is None:
                if costs or price.owner != FOUNDER or price.key in used:
                    lack = "no cost that it can be compared with" if costs else "no unit cost"
                    reason = f"“{price.label}” was not checked for a margin: the plan has {lack}."
                    yield NotChecked(kind=Check.MARGIN, reason=reason)
            elif price.sound < cost:
                message = (
                    f"“{price.label}” is {plan.printed(price)}, "
                    f"below its cost of {plan.style.amount(cost, price.unit)}."
                )
                yield about(Check.MARGIN, message, [price, *costs])


def sales_within_supply(plan: Plan) -> Verdicts:
    table, sales = plan.figures, FigureRole.QUANTITY_SOLD
    stock = pairing.paired(table, sales, FigureRole.QUANTITY_MADE)
    room = pairing.paired(table, sales, FigureRole.CAPACITY)
    unmatched = len(with_role(table, FigureRole.QUANTITY_MADE)) - sum(len(m) for _, m in stock)
    for (sold, made), (_, capacity) in zip(stock, room, strict=True):
        # Seats or staff are a capacity too, but not one that sales can be compared with.
        units = {as_subject(each.unit) for each in sold}
        limits = [each for each in capacity if as_subject(each.unit) in units]
        if made:
            yield from _within(plan, sold, made, "made")
        if limits:
            yield from _within(plan, sold, limits, "that there is capacity for")
        if not (made or limits) and (capacity or unmatched):
            yield _incomparable(sold[0])


def _within(plan: Plan, sold: list[Figure], supply: list[Figure], words: str) -> Verdicts:
    for period in dict.fromkeys(each.period for each in supply):
        wanted, there = (pairing.whole(plan.figures, each, period) for each in (sold, supply))
        if wanted is not None and there is not None:
            if round(wanted - there, 2) > 0:
                amount, name = plan.style.amount, sold[0].item or sold[0].label
                message = (
                    f"The plan sells {amount(wanted, '')} of “{name}”, "
                    f"more than the {amount(there, '')} {words}."
                )
                yield about(Check.STOCK, message, [*sold, *supply])
            return
    yield _incomparable(sold[0])


def _incomparable(sold: Figure) -> NotChecked:
    reason = f"“{sold.label}” was not checked: no stock or capacity has its item, unit and period."
    return NotChecked(kind=Check.STOCK, reason=reason)


def shares_make_a_whole(plan: Plan) -> Verdicts:
    shares = [each for each in with_role(plan.figures, FigureRole.SHARE) if each.unit == PERCENT]
    wholes = pairing.by_subject(shares).values()
    for parts in (parts for parts in wholes if len(parts) > 1):
        names = ", ".join(f"“{part.label}”" for part in parts)
        if any(part.sound is None for part in parts):
            reason = f"The shares {names} were not added up, as one is unchecked."
            yield NotChecked(kind=Check.SHARES, reason=reason)
        elif not _is_whole(parts):
            total = plan.style.amount(_sum(parts), PERCENT)
            yield about(Check.SHARES, f"The shares {names} add up to {total}, not 100%.", parts)
    # Models also name each share's own channel as its item.
    alone = [parts[0] for parts in wholes if len(parts) == 1]
    if len(alone) > 1 and not _is_whole(alone):
        names = ", ".join(f"“{part.label}”" for part in alone)
        reason = f"The shares {names} were not added up, as each names a different whole."
        yield NotChecked(kind=Check.SHARES, reason=reason)


def _sum(parts: list[Figure]) -> Decimal:
    return sum((part.sound or Decimal(0) for part in parts), Decimal(0))


def _is_whole(parts: list[Figure]) -> bool:
    """Three thirds may be written as 33 each."""
    rounding = sum(last_place(round(part.sound or Decimal(0), 2)) for part in parts) / 2
    miss = abs(_sum(parts) - 100)
    return miss < rounding and miss <= 1
