"""Checks on the table itself. A number is judged by what its writer could see at the time."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from apps.strategy import pairing
from apps.strategy.checks.findings import Check, Verdicts, about
from apps.strategy.figures import TOTAL_SPEND, Figure, agree, spending_in, with_role
from apps.strategy.positions import FigureRole
from apps.strategy.working import DEPENDS

if TYPE_CHECKING:
    from apps.strategy.plan import Plan


def results_as_stated(plan: Plan) -> Verdicts:
    for figure in filter(_is_misstated, plan.figures.values()):
        read = [*plan.read_by(figure.owner), figure.owner]
        then = _when_written(plan, figure.owner, figure.key, read).figures.get(figure.key, figure)
        if then.stated is not None and _is_misstated(then):
            message = (
                f"“{figure.label}” was stated as {plan.style.amount(then.stated, figure.unit)}, "
                f"but its formula gives {plan.printed(figure)}."
            )
            yield about(Check.MISSTATED, message, [figure])


def _is_misstated(figure: Figure) -> bool:
    """A zero beside a formula is a model's way of leaving the value out."""
    if not (figure.formula and figure.stated) or figure.sound is None:
        return False
    return not agree(figure.stated, figure.sound, figure.unit)


def one_value_each(plan: Plan) -> Verdicts:
    name, agents = plan.style.name, list(plan.openings)
    for figure in plan.figures.values():
        for rival in figure.rivals:
            so_far = agents[: agents.index(rival.agent) + 1]
            then = _when_written(plan, rival.agent, rival.key, so_far).figures.get(figure.key)
            if then is None or then.owner != figure.owner or rival in then.rivals:
                message = (
                    f"“{figure.label}” has two values: {plan.printed(figure)} "
                    f"({name(figure.owner)}) and {rival.claim} ({name(rival.agent)}). "
                    "The plan uses the first."
                )
                finding = about(Check.TWO_VALUES, message, [figure], rival.agent)
                yield finding.model_copy(update={"keys": tuple({figure.key: 0, rival.key: 0})})
    yield from _one_price_each(plan)


def _one_price_each(plan: Plan) -> Verdicts:
    """One agent may set an item two prices. Two agents who do so disagree."""
    prices = [each for each in with_role(plan.figures, FigureRole.PRICE) if not each.formula]
    for first, *others in pairing.by_subject(each for each in prices if each.item).values():
        agreed = {each.value for each in (first, *others) if each.owner == first.owner}
        for other in others:
            if other.period == first.period and other.value not in agreed:
                said = [f"{plan.printed(f)} ({plan.style.name(f.owner)})" for f in (first, other)]
                message = f"“{first.item}” has two prices: {' and '.join(said)}."
                yield about(Check.TWO_VALUES, message, [first, other])


def _when_written(plan: Plan, agent: str, key: str, read: Collection[str]) -> Plan:
    revision = plan.revisions.get(agent)
    if revision and any(claim.key == key for claim in revision.figures):
        return replace(plan.original, revisions={agent: revision})
    openings = {each: opening for each, opening in plan.openings.items() if each in read}
    return replace(plan.unrevised, openings=openings)


def all_workable(plan: Plan) -> Verdicts:
    """Only where the trouble starts, since all that depends on it is mended with it."""
    for figure in plan.figures.values():
        if figure.unchecked and not figure.unchecked.startswith(DEPENDS):
            lines = spending_in(plan.figures) if figure.key == TOTAL_SPEND else []
            odd = [
                each for each in lines if (each.unit, each.period) != (figure.unit, figure.period)
            ]
            message = f"“{figure.label}” is unchecked, as {figure.unchecked}."
            yield about(Check.UNWORKABLE, message, [figure, *odd])


def assumptions_used(plan: Plan) -> Verdicts:
    """A fork's value holds, but is worth nothing if the team then works around it."""
    used = {key for figure in plan.original.figures.values() for key in figure.inputs}
    for pin in plan.fork.pins:
        figure = plan.figures.get(pin.figure.key)
        if figure and pin.was_used and figure.key not in used:
            message = f"You set “{figure.label}” to {plan.printed(figure)}, but no formula uses it."
            yield about(Check.IGNORED, message, [figure])
