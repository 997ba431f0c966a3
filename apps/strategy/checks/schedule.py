from typing import TYPE_CHECKING

from apps.strategy.checks.findings import Check, Finding, NotChecked, Verdicts
from apps.strategy.positions import Milestone

if TYPE_CHECKING:
    from apps.strategy.plan import Plan


def by_the_deadline(plan: Plan) -> Verdicts:
    milestones, deadline = plan.milestones.values(), plan.deadline
    due = [each for each in milestones if not each.follow_up]
    if deadline is None:
        if milestones:
            reason = "The roadmap was not checked against a deadline: none was found in the brief."
            yield NotChecked(kind=Check.DEADLINE, reason=reason)
    elif not due:
        if milestones or plan.scan:
            reason = "The deadline was not checked: no milestone is due by it."
            yield NotChecked(kind=Check.DEADLINE, reason=reason)
    elif late := [each for each in due if each.end_day > deadline]:
        day = plan.style.day
        message = (
            f"{_title(plan, late[-1])} ends on {day(late[-1].end_day)}, "
            f"after the deadline of {day(deadline)}."
        )
        yield _about(plan, Check.DEADLINE, message, *late)


def in_sequence(plan: Plan) -> Verdicts:
    for milestone in plan.milestones.values():
        if milestone.end_day < milestone.start_day:
            message = f"{_title(plan, milestone)} ends before it starts."
            yield _about(plan, Check.SEQUENCE, message, milestone)
        for key in milestone.after:
            first = plan.milestones.get(key)
            if first is None:
                reason = f"{_title(plan, milestone)} waits for {key}, which is not on the roadmap."
                yield NotChecked(kind=Check.SEQUENCE, reason=reason)
            elif milestone.start_day < first.end_day:
                message = (
                    f"{_title(plan, milestone)} starts on {plan.style.day(milestone.start_day)}, "
                    f"but waits for {_title(plan, first)}, "
                    f"which ends on {plan.style.day(first.end_day)}."
                )
                yield _about(plan, Check.SEQUENCE, message, milestone, first)


def schedulers(plan: Plan) -> dict[str, str]:
    return {m.key: agent for agent, position in plan.positions.items() for m in position.milestones}


def _title(plan: Plan, milestone: Milestone) -> str:
    return f"“{plan.cite(milestone.title)}”"


def _about(plan: Plan, kind: Check, message: str, *milestones: Milestone) -> Finding:
    keys = tuple(milestone.key for milestone in milestones)
    owners = tuple(dict.fromkeys(map(schedulers(plan).__getitem__, keys)))
    return Finding(kind=kind, message=message, keys=keys, owners=owners)
