"""Stores a new run, with its steps and first events, and queues it."""

from collections.abc import Iterable
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from apps.budgets import services as budgets
from apps.core import sql
from apps.core.compiling import compiled
from apps.core.errors import Invalid, Refusal
from apps.runs import dispatch, events, quotes, transitions
from apps.runs.events import Type
from apps.runs.models import ACTIVE, Run, Step, StepStatus, ToolRecord
from apps.runs.tools import journal
from apps.runs.transitions import OUTCOME_FIELDS, Outcome

MAX_ACTIVE_RUNS = 1_000
LOWEST_CAP = Decimal("0.001")
HIGHEST_CAP = Decimal(1_000)


def create(
    run: Run, cap: Decimal | None, *, kept: Iterable[Step] = (), approve_plan: bool = False
) -> None:
    """`kept` are another run's finished steps, which this one need not pay for."""
    kept = list(kept)
    # A turn in a chat is quoted once its lane is chosen.
    if run.listed or not all(step.backstage for step in run.snapshot.recipe.steps):
        run.snapshot = quotes.quoted(run, run.snapshot, done={step.key for step in kept})
    run.snapshot_data = run.snapshot.model_dump(mode="json")
    # Nobody would see the question of an errand, and a turn in a chat has no plan yet.
    question = quotes.question(run, run.snapshot) if run.listed and not run.errand_for_id else ""
    _store(run, cap, kept, transitions.approval(approve_plan, question))


@transaction.atomic
def _store(run: Run, cap: Decimal | None, kept: list[Step], wait: Outcome | None) -> None:
    if _active_run(run.team_id, MAX_ACTIVE_RUNS):
        message = f"Your team has {MAX_ACTIVE_RUNS:,} runs under way. Wait for some to finish."
        raise Refusal(message, code="too_many_runs", status=429)
    recipe = run.snapshot.recipe
    run.budget = budgets.open_budget(checked_cap(recipe.max_cost if cap is None else cap))
    sql.insert(run)
    events.append(run, Type.TASK_STARTED, taskId=str(run.pk), recipe=recipe.id)
    events.append(run, Type.PLAN_CREATED, **run.snapshot.outline())
    steps = {step.key: step for step in Step.planned(run, recipe)}
    called = list(ToolRecord.objects.filter(run_id=kept[0].run_id).exclude(ok=None)) if kept else []
    for original in kept:
        _keep(run, steps[original.key], original, [c for c in called if c.step == original.key])
    sql.insert(*steps.values())
    if wait:
        transitions.conclude(run, wait)
    else:
        dispatch.wake(run.pk)
    sql.update(run, "last_event", *OUTCOME_FIELDS)


@compiled
def _active_run(team_id: UUID, number: int) -> QuerySet[Run, UUID]:
    """The team's run of this number, counting from one, if so many are under way."""
    active = Run.objects.filter(team_id=team_id, status__in=ACTIVE)
    return active.values_list("pk", flat=True)[number - 1 : number]


def _keep(run: Run, step: Step, original: Step, called: list[ToolRecord]) -> None:
    step.status, step.model, step.attempt = original.status, original.model, 1
    step.text, step.data = original.text, original.data
    about = {"step": step.key, "agent": step.agent, "attempt": step.attempt, "model": step.model}
    if step.status == StepStatus.SKIPPED:
        events.append(run, Type.AGENT_SKIPPED, **about, message="Skipped in the original run.")
    else:
        events.append(run, Type.AGENT_STARTED, **about, reason="Kept from the original run.")
        for record in called:
            journal.keep(run, record)
        details = {"length": len(step.text), "cost": 0, "title": run.title}
        events.append(run, Type.AGENT_COMPLETED, **about, **details)


def checked_cap(cap: Decimal) -> Decimal:
    if not (cap.is_finite() and LOWEST_CAP <= cap <= HIGHEST_CAP):
        message = f"The cost cap must be between ${LOWEST_CAP} and ${HIGHEST_CAP:,}."
        raise Invalid(message)
    return cap
