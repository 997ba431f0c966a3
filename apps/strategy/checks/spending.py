from typing import TYPE_CHECKING

from apps.brand.profile import CASH
from apps.strategy.amounts import amounts_in
from apps.strategy.checks.findings import Check, NotChecked, Verdicts, about
from apps.strategy.figures import Figure, budget_in, spending_in, with_role
from apps.strategy.positions import FigureRole, Period
from apps.strategy.rulings import FOUNDER
from apps.strategy.sensitivity import bottom_lines

if TYPE_CHECKING:
    from apps.strategy.plan import Plan

UNCHECKED = "Spending was not checked against a budget"
LEFT_OUT = "Spending was checked without it."


def within_budget(plan: Plan) -> Verdicts:
    lines = spending_in(plan.figures)
    budget = budget_in(plan.figures)
    if not lines:
        if budget and plan.scan:
            yield NotChecked(kind=Check.BUDGET, reason=f"{UNCHECKED}: the plan lists none.")
        return
    if not budget:
        yield from _no_budget(plan)
    if limit := budget or plan.figures.get(CASH):
        yield from _within(plan, limit, lines)
    for part in with_role(plan.figures, FigureRole.BUDGET):
        if part.owner == FOUNDER and part is not budget:
            own = [line for line in lines if part.subject and line.subject == part.subject]
            yield from _within(plan, part, own)


def costs_counted(plan: Plan) -> Verdicts:
    """Break-even and cash are read off profit, so they would all leave the cost out."""
    profits = bottom_lines(plan.figures, plan.style)
    payers = [*with_role(plan.figures, FigureRole.PROFIT), *spending_in(plan.figures)]
    if not profits or any(each.unchecked for each in payers):
        return
    counted = {key for each in payers for key in plan.inputs_of(each.key)}
    for cost in with_role(plan.figures, FigureRole.COST):
        if cost.sound and not cost.formula and cost.key not in counted:
            message = f"“{profits[0].label}” leaves out {_named(plan, cost)}."
            yield about(Check.OMITTED, message, [profits[0], cost])


def _within(plan: Plan, limit: Figure, lines: list[Figure]) -> Verdicts:
    """The lines that can be added may pass the limit even without those that cannot."""
    if limit.sound is None or not lines:
        if limit.item and not lines:
            reason = f"No spending line is for {limit.item}, so “{limit.label}” was not checked."
            yield NotChecked(kind=Check.BUDGET, reason=reason)
        return
    amounts = {line.key: line.per(limit.period) for line in lines if line.unit == limit.unit}
    total = sum(filter(None, amounts.values()), start=limit.sound * 0)
    if round(total - limit.sound, 2) > 0:
        spent, over = (plan.style.amount(n, limit.unit) for n in (total, total - limit.sound))
        message = f"Spending comes to {spent}, which is {over} over {_named(plan, limit)}."
        yield about(Check.BUDGET, message, [limit, *lines])
    if odd := [line for line in lines if amounts.get(line.key) is None]:
        yield NotChecked(kind=Check.BUDGET, reason=f"{_why(odd[0], limit)} {LEFT_OUT}")


def _named(plan: Plan, limit: Figure) -> str:
    return f"“{limit.label}” ({plan.printed(limit)})"


def _why(line: Figure, limit: Figure) -> str:
    if line.unchecked:
        return f"“{line.label}” is unchecked."
    if line.unit != limit.unit:
        return f"“{line.label}” is not in {limit.unit}."
    recurs = "is paid once" if line.period == Period.ONCE else f"recurs each {line.period}"
    return f"“{line.label}” {recurs}, unlike “{limit.label}”."


def _no_budget(plan: Plan) -> Verdicts:
    """An amount in the brief that no figure holds may be a budget that the briefing missed."""
    brief = plan.givens.brief
    pinned = {figure.value for figure in plan.briefing.figures} if plan.briefing else set()
    loose = [each for each in amounts_in(brief) if each.is_money and each.value not in pinned]
    if loose:
        words = brief[loose[0].start : loose[0].end]
        reason = f"{UNCHECKED}: the brief mentions {words}, which was not read as one."
        yield NotChecked(kind=Check.BUDGET, reason=reason)
    elif CASH not in plan.figures:
        yield NotChecked(kind=Check.BUDGET, reason=f"{UNCHECKED}: none was found in the brief.")
