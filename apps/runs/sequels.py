"""Steps that are added to a run under way, by a step that has decided what comes next."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from uuid import UUID

from django.db.models import QuerySet
from pydantic import JsonValue

from apps.agents.cast import members_for
from apps.budgets import services as budgets
from apps.core import sql
from apps.core.compiling import compiled
from apps.core.errors import Refusal
from apps.runs import events, quotes
from apps.runs.events import Type
from apps.runs.models import Run, Step
from apps.runs.recipes import Recipe
from apps.runs.snapshot import Snapshot
from apps.runs.tools import registry

MAX_STEPS = 200


@dataclass(frozen=True)
class Sequel:
    """The run becomes one of this recipe. Its earlier steps stay, ahead of the recipe's."""

    recipe: Recipe
    # Earlier steps that each of the recipe's first steps builds on.
    after: Collection[str] = ()
    inputs: Mapping[str, JsonValue] = field(default_factory=dict)
    brief: str | None = None
    cap: Decimal | None = None
    approve_plan: bool = False
    # Logged as a `routed` event, ahead of the new plan.
    routed: Mapping[str, JsonValue] | None = None
    # Earlier steps whose work is outdated, and so no part of the result.
    shelved: Collection[str] = ()

    @property
    def is_plan(self) -> bool:
        """Steps that only decide what comes next are not yet a plan to approve."""
        return not all(step.backstage for step in self.recipe.steps)


# By recipe: given a locked run with a failed step, and the error's code and message, what to do
# instead of its unfinished steps. With None, the run fails.
RESCUES: dict[str, Callable[[Run, str, str], Sequel | None]] = {}


def append(run: Run, sequel: Sequel, *backstage: str) -> None:
    """Extend a locked run, moving the named steps backstage. The caller saves `run.last_event`."""
    if run.get_deferred_fields() >= {"brief", "snapshot_data"}:
        [stored] = _with_team(run.pk)
        run.brief, run.snapshot_data, run.team = stored.brief, stored.snapshot_data, stored.team
    before = run.snapshot
    inputs = {**before.inputs, **sequel.inputs}
    if sequel.approve_plan:
        inputs["approve_plan"] = True  # for a later step that adds a plan of its own
    aside = {*backstage, *sequel.shelved}
    recipe = _joined(before.recipe, aside, sequel.recipe.given(inputs), sequel.after)
    cast = before.cast
    if newcomers := [agent for agent in recipe.agents if agent not in cast.members]:
        members = cast.members | members_for(run.team, newcomers)
        cast = cast.model_copy(update={"members": members})
    snapshot = Snapshot(**dict(before) | {"recipe": recipe, "cast": cast, "inputs": inputs})
    snapshot = registry.equipped(snapshot, lambda: registry.seat_of(run.team_id, run.owner_id))
    run.brief = sequel.brief or run.brief
    run.snapshot = quotes.quoted(run, snapshot, done={step.key for step in before.recipe.steps})
    run.recipe, run.snapshot_data = recipe.id, run.snapshot.model_dump(mode="json")
    sql.update(run, "recipe", "snapshot_data", "brief")
    sql.insert(*Step.planned(run, recipe)[len(before.recipe.steps) :])
    if sequel.cap is not None:
        budgets.raise_cap(run.budget_id, sequel.cap)
    if sequel.routed is not None:
        events.append(run, Type.ROUTED, **sequel.routed)
    events.append(run, Type.PLAN_CREATED, **run.snapshot.outline())


@compiled
def _with_team(run_id: UUID) -> QuerySet[Run]:
    return Run.objects.filter(pk=run_id).select_related("team")


def _joined(before: Recipe, backstage: set[str], added: Recipe, after: Collection[str]) -> Recipe:
    earlier = [
        step.model_copy(update={"backstage": True}) if step.key in backstage else step
        for step in before.steps
    ]
    later = [step.model_copy(update={"needs": step.needs or tuple(after)}) for step in added.steps]
    if len(earlier) + len(later) > MAX_STEPS:
        message = f"This plan has more than {MAX_STEPS} steps. Split it into smaller ones."
        raise Refusal(message, code="too_many_steps")
    changes = {"steps": (*earlier, *later), "rounds": before.rounds | added.rounds}
    return Recipe(**dict(added) | changes)
