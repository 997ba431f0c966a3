"""Values that the founder sets, and how a fork carries them."""

from decimal import Decimal
from typing import TYPE_CHECKING

from pydantic import BaseModel

from apps.core.errors import Refusal
from apps.strategy.figures import BUDGET_LEFT, TOTAL_SPEND, Table
from apps.strategy.formulas import LARGEST
from apps.strategy.positions import FigureRole
from apps.strategy.rulings import CEO
from apps.strategy.tabulating import Pin

if TYPE_CHECKING:
    from apps.strategy.plan import Plan

MOST_PLACES = 10
MAY_BE_NEGATIVE = {
    FigureRole.PROFIT,
    FigureRole.BAD_CASE,
    FigureRole.RATE,
    FigureRole.TOTAL,
    FigureRole.OTHER,
}


class Fork(BaseModel, frozen=True):
    """What a run's inputs hold of the founder's changes to the plan that it came from."""

    figures: dict[str, Decimal] = {}
    pins: tuple[Pin, ...] = ()
    overrulings: dict[int, str] = {}
    # Overrulings from before the scan was redone, by topic, since their numbers are gone.
    decided: dict[str, str] = {}


def fork_of(plan: Plan) -> Fork:
    table = plan.figures
    used = {key for figure in plan.original.figures.values() for key in figure.inputs}
    pins = {pin.figure.key: pin for pin in plan.fork.pins}
    for key in sorted(plan.assumptions.keys() & table.keys()):
        siblings = frozenset(table) - {key}
        pins[key] = Pin(figure=table[key], siblings=siblings, was_used=key in used)
    return Fork(
        figures=dict(plan.assumptions),
        pins=tuple(pin for key, pin in pins.items() if key in plan.assumptions),
        overrulings=dict(plan.overrulings),
        decided=plan.fork.decided,
    )


def accepted(table: Table, key: str, value: Decimal) -> Decimal:
    if key not in table:
        raise Refusal(f"This plan has no figure “{key}”.", code="unknown_figure", status=422)
    figure = table[key]
    if key in (TOTAL_SPEND, BUDGET_LEFT) and figure.owner == CEO:
        problem = "is added up by code. Change a spending line or the budget instead"
    elif not value.is_finite() or abs(value) >= LARGEST:
        problem = f"must be a number below {LARGEST:,}"
    elif value != round(value, MOST_PLACES):
        problem = f"can have at most {MOST_PLACES} decimal places"
    elif value < 0 and figure.role not in MAY_BE_NEGATIVE:
        problem = "cannot be negative"
    elif value > 100 and (figure.role, figure.unit) == (FigureRole.SHARE, "%"):
        problem = "is a share, so it cannot pass 100%"
    else:
        return value
    raise Refusal(f"{figure.label} {problem}.", code="bad_figure", status=422)
