"""Limits that agents declare for the plan, such as a printer's minimum order."""

import operator
import re
from decimal import Decimal
from typing import TYPE_CHECKING

from apps.strategy import formulas
from apps.strategy.amounts import PERCENT
from apps.strategy.checks.findings import Check, NotChecked, Verdicts, about
from apps.strategy.checks.schedule import schedulers
from apps.strategy.positions import Constraint
from apps.strategy.rulings import DEADLINE

if TYPE_CHECKING:
    from apps.strategy.plan import Plan

RELATIONS = {
    "<=": operator.le,
    "≤": operator.le,
    ">=": operator.ge,
    "≥": operator.ge,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_RELATION = re.compile(f"({'|'.join(RELATIONS)})")


def kept(plan: Plan) -> Verdicts:
    values = {key: Decimal(milestone.end_day) for key, milestone in plan.milestones.items()}
    values |= {} if plan.deadline is None else {DEADLINE: Decimal(plan.deadline)}
    values |= {key: each.sound for key, each in plan.figures.items() if each.sound is not None}
    for agent, position in plan.positions.items():
        for constraint in position.constraints:
            try:
                yield from _tested(plan, agent, constraint, values)
            except formulas.Unworkable as problem:
                reason = f"The limit {_rule(plan, constraint)} was not checked, as {problem}."
                yield NotChecked(kind=Check.CONSTRAINT, reason=reason)


def _tested(plan: Plan, agent: str, constraint: Constraint, values: dict[str, Decimal]) -> Verdicts:
    """A test may be a chain, as in `50 <= made <= 200`."""
    parts = _RELATION.split(constraint.test)
    if len(parts) == 1:
        raise formulas.Unworkable("it compares nothing")
    sides = [formulas.tidy(side.strip(" %"), values.keys()) for side in parts[::2]]
    keys = sorted({key for side in sides for key in formulas.keys_in(side)})
    if missing := [key for key in keys if key not in values]:
        raise formulas.Unworkable(f"{missing[0]} has no checked value")
    figures = [plan.figures[key] for key in keys if key in plan.figures]
    results = [round(formulas.evaluate(side, values), 6) for side in sides]
    is_rate = len(keys) == len(figures) == 1 and figures[0].unit == PERCENT and keys[0] in sides
    if is_rate and abs(values[keys[0]]) >= 1 and PERCENT not in constraint.test:
        results = [result * 100 if abs(result) < 1 else result for result in results]
    steps = zip(parts[1::2], results, results[1:], strict=False)
    if not all(RELATIONS[relation](left, right) for relation, left, right in steps):
        now = "; ".join(f"{_name(plan, key)} is {plan.cite(f'{{{key}}}')}" for key in keys)
        message = f"The limit {_rule(plan, constraint)} is broken: {now}."
        planners = [owner for key, owner in schedulers(plan).items() if key in keys]
        yield about(Check.CONSTRAINT, message, figures, agent, *planners)


def _rule(plan: Plan, constraint: Constraint) -> str:
    return f"“{plan.cite(constraint.rule).rstrip('.')}”"


def _name(plan: Plan, key: str) -> str:
    named = plan.figures[key].label if key in plan.figures else key.replace("_", " ")
    return f"“{named}”"
