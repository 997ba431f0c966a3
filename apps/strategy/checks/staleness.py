from collections.abc import Iterator
from typing import TYPE_CHECKING

from apps.strategy.positions import Position

if TYPE_CHECKING:
    from apps.strategy.plan import Plan


def outdated(plan: Plan) -> Iterator[str]:
    """Work built on a position that was then revised. Its formulas follow; its judgement cannot."""
    name = plan.style.name
    for agent in (agent for agent in plan.openings if agent not in plan.revisions):
        for source in plan.read_by(agent):
            if changed := _changes(plan.openings[source], plan.positions[source]):
                yield (
                    f"{name(agent)} built on a position that {name(source)} then revised "
                    f"({plan.cite(', '.join(changed))}), and did not redo the work."
                )


def _changes(before: Position, after: Position) -> list[str]:
    def commitments(position: Position) -> dict[tuple[str, object], None]:
        return dict.fromkeys(
            [(each.name, each.choice) for each in position.decisions]
            + [(each.name, each.formula or each.value) for each in position.figures]
            + [(each.name, each.end_day) for each in position.milestones]
        )

    now = commitments(after)
    return [name for name, what in commitments(before) if (name, what) not in now]
