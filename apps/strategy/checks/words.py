from collections.abc import Iterator
from typing import TYPE_CHECKING

from apps.brand.words import used_in
from apps.strategy import citations
from apps.strategy.checks.findings import Check, Finding, Verdicts
from apps.strategy.rulings import CEO, FOUNDER, NARRATIVE_KEYS

if TYPE_CHECKING:
    from apps.strategy.plan import Plan


def banned_in(plan: Plan, text: str) -> list[str]:
    """The brand's banned words that the text uses. A cited key is not a word on the page."""
    if not plan.givens.banned_words:
        return []
    return used_in(citations.cite(text, lambda key: " "), plan.givens.banned_words)


def none_banned(plan: Plan) -> Verdicts:
    for author, text in _writing(plan):
        for word in banned_in(plan, text):
            message = f"{plan.style.name(author)} wrote “{word}”, which the brand bans."
            owners = (author,) if author in plan.positions else ()
            yield Finding(kind=Check.BANNED_WORD, message=message, owners=owners)


def _writing(plan: Plan) -> Iterator[tuple[str, str]]:
    """All the prose that the document shows, with its author. An edit replaces its section's."""
    for agent, position in plan.positions.items():
        lines = [figure.label for figure in position.figures]
        lines += [milestone.title for milestone in position.milestones]
        lines += [f"{each.topic}\n{each.choice}\n{each.reason}" for each in position.decisions]
        lines += [f"{each.risk}\n{each.response}" for each in position.risks]
        if f"report-{agent}" not in plan.edits:
            lines.append(plan.reports.get(agent, position.summary))
        yield agent, "\n".join(lines)
    if plan.strategy:
        told = [getattr(plan.strategy, key) for key in NARRATIVE_KEYS if key not in plan.edits]
        steps = () if "summary" in plan.edits else plan.strategy.next_steps
        yield CEO, "\n".join([*told, *steps])
    for edit in plan.edits.values():
        yield FOUNDER, edit.text
