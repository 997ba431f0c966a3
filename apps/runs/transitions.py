"""Every change that the engine makes to a run. Each function is one short transaction."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from apps.budgets import services as budgets
from apps.budgets.limits import Usage
from apps.core import sql
from apps.core.compiling import compiled
from apps.runs import dispatch, events, leases, quotes, search, sequels, statements
from apps.runs.events import Type
from apps.runs.leases import Lease, fenced
from apps.runs.models import DONE, TITLE_LENGTH, WAITING, Run, Status, Step, StepStatus
from apps.runs.recipes import StepSpec
from apps.runs.sequels import Sequel
from apps.runs.statements import change_step

MAX_CRASHES = 3
CRASHED = (
    "The server stopped three times during the same step, so the run is paused "
    "rather than pay for that step again. Check the server's log, then resume."
)

STEP_AFTER = {Status.FAILED: StepStatus.FAILED, Status.PAUSED: StepStatus.STOPPED}
OUTCOME_FIELDS = ("status", "error", "error_code", "finished_at")


@dataclass(frozen=True)
class Claim:
    lease: Lease
    run: Run
    steps: list[Step]


@dataclass(frozen=True)
class Outcome:
    status: Status
    code: str = ""
    message: str = ""


TO_APPROVE = Outcome(
    Status.NEEDS_APPROVAL,
    "approve_plan",
    "This plan starts once you approve it.",
)


def approval(asked_for: bool, question: str) -> Outcome | None:
    """Why a new plan waits, if it does: for its price, or because its owner wanted to see it."""
    if question:
        return Outcome(Status.NEEDS_APPROVAL, "approve_cost", question)
    return TO_APPROVE if asked_for else None


@dataclass(frozen=True)
class Output:
    """What a step gives back."""

    text: str
    data: dict[str, Any] = field(default_factory=dict)
    # Renames the run, unless its owner has.
    title: str | None = None
    sequel: Sequel | None = None


def claim(run_id: UUID) -> Claim | None:
    """Take a run that nobody holds. A second wake-up for the same run finds nothing to take."""
    run = next(iter(leases.claimable(run_id)), None)
    if run is None:
        return None
    lease = leases.take(run)
    if run.status == Status.RUNNING and _count_crash(run) >= MAX_CRASHES:
        conclude(run, Outcome(Status.PAUSED, "crashed", CRASHED))
        run.lease_until = None
        run.save(update_fields=["last_event", "lease_until", *OUTCOME_FIELDS])
        return None
    stop_open_steps(run)
    run.status = Status.RUNNING
    sql.update(run, "last_event", "status")
    return claimed(lease)


def claimed(lease: Lease) -> Claim:
    """The run as it is stored, for its holder to work from."""
    for run in _running(lease.run_id, lease.epoch):
        return Claim(lease, run, _steps(run.pk))
    raise leases.LeaseLost


@compiled
def _running(run_id: UUID, epoch: int) -> QuerySet[Run]:
    return Run.objects.filter(pk=run_id, epoch=epoch, status=Status.RUNNING)


@compiled
def _steps(run_id: UUID) -> QuerySet[Step]:
    return Step.objects.filter(run_id=run_id)


@compiled
def _unfinished(run_id: UUID) -> QuerySet[Step, str]:
    return Step.objects.filter(run_id=run_id).exclude(status__in=DONE).values_list("key", flat=True)


def _count_crash(run: Run) -> int:
    interrupted = Step.objects.filter(run_id=run.pk, status=StepStatus.RUNNING)
    interrupted.update(crashes=F("crashes") + 1)
    return max(interrupted.values_list("crashes", flat=True), default=0)


def start_step(lease: Lease, spec: StepSpec, attempt: int, model: str, reason: str) -> None:
    with fenced(lease) as run:
        running = StepStatus.RUNNING
        change_step(run.pk, spec.key, status=running, attempt=attempt, model=model, text="")
        about = _about(spec, attempt)
        events.append(run, Type.AGENT_STARTED, **about, model=model, reason=reason)


def notice(lease: Lease, spec: StepSpec, attempt: int, message: str) -> None:
    with fenced(lease) as run:
        events.append(run, Type.AGENT_NOTICE, **_about(spec, attempt), message=message)


def warn(lease: Lease, spec: StepSpec, attempt: int, nearly_spent: list[Usage]) -> None:
    with fenced(lease) as run:
        for usage in nearly_spent:
            if budgets.is_news(run.owner_id, usage):
                cap = {"scope": usage.scope, "period": usage.period, "message": usage.warning}
                events.append(run, Type.BUDGET_WARNING, **_about(spec, attempt), **cap)


def save_drafts(drafts: Mapping[Lease, Collection[tuple[str, int, str]]]) -> set[Lease]:
    """Store the text so far of each (step, attempt), and return the leases that still stand."""
    held = leases.renew(drafts)
    statements.save_drafts((lease.run_id, *draft) for lease in held for draft in drafts[lease])
    return held


def complete_step(
    lease: Lease, spec: StepSpec, attempt: int, model: str, output: Output, thinking: str = ""
) -> None:
    with fenced(lease) as run:
        result: dict[str, Any] = {"model": model, "text": output.text, "data": output.data}
        if not change_step(run.pk, spec.key, if_open=True, status=StepStatus.COMPLETED, **result):
            return
        if output.title and not run.renamed:
            run.title = search.as_title(output.title, TITLE_LENGTH)
            sql.update(run, "title")
        cost = statements.spent(run.budget_id)
        details = {"length": len(output.text), "cost": cost, "title": run.title}
        details |= {"thinking": thinking} if thinking else {}
        events.append(run, Type.AGENT_COMPLETED, **_about(spec, attempt), model=model, **details)
        if output.sequel:
            sequels.append(run, output.sequel, spec.key)
            question = quotes.question(run, run.snapshot) if output.sequel.is_plan else ""
            if wait := approval(output.sequel.is_plan and output.sequel.approve_plan, question):
                conclude(run, wait)
                run.save(update_fields=OUTCOME_FIELDS)


def skip_step(lease: Lease, spec: StepSpec, attempt: int, reason: str) -> None:
    with fenced(lease) as run:
        change_step(run.pk, spec.key, status=StepStatus.SKIPPED)
        events.append(run, Type.AGENT_SKIPPED, **_about(spec, attempt), message=reason)


def stop_step(lease: Lease, spec: StepSpec, attempt: int, text: str, outcome: Outcome) -> None:
    status = STEP_AFTER.get(outcome.status, StepStatus.WAITING)
    with fenced(lease) as run:
        change_step(run.pk, spec.key, status=status, text=text)
        about = _about(spec, attempt)
        events.append(run, Type.AGENT_STOPPED, **about, status=status, message=outcome.message)


def rescue(lease: Lease, failure: Outcome) -> Claim:
    """Let the run's recipe take another way after a failed step, if it knows one."""
    with fenced(lease) as run:
        failed = Step.objects.filter(run_id=run.pk, status=StepStatus.FAILED).exists()
        if failed and (sequel := sequels.RESCUES[run.recipe](run, failure.code, failure.message)):
            _change_course(run, sequel)
    return claimed(lease)


def divert(run: Run, sequel: Sequel) -> None:
    """Take a locked, unfinished run from whoever is executing it, and queue it on a new course."""
    stop_open_steps(run)
    _change_course(run, sequel)
    if not run.is_active:
        events.append(run, Type.TASK_RESUMED, status=Status.QUEUED)
    run.status, run.error, run.error_code, run.finished_at = Status.QUEUED, "", "", None
    run.save(update_fields=["last_event", *OUTCOME_FIELDS])
    dispatch.halt(run.pk, run.epoch)
    dispatch.wake(run.pk)


def _change_course(run: Run, sequel: Sequel) -> None:
    unfinished = Step.objects.filter(run_id=run.pk).exclude(status__in=DONE)
    set_aside = list(unfinished.values("agent", "attempt", step=F("key")))
    for about in set_aside:
        events.append(run, Type.AGENT_SKIPPED, **about, message="Set aside for a new plan.")
    unfinished.update(status=StepStatus.SKIPPED)
    sequels.append(run, sequel, *(about["step"] for about in set_aside))


def finish(lease: Lease, outcome: Outcome) -> None:
    with fenced(lease, *OUTCOME_FIELDS) as run:
        if outcome.status == Status.COMPLETED:
            if _unfinished(run.pk):
                raise RuntimeError("A run completes only when every step is stored.")
            search.index(run)
        conclude(run, outcome)


def release(lease: Lease) -> None:
    """Let go of a run. If it has more to do, it is queued for whoever takes it next."""
    run = next(iter(leases.held_by(lease.run_id, lease.epoch)), None)
    if run is None:
        return
    budgets.take_over(run.budget_id, run.epoch + 1)
    if run.status in (Status.RUNNING, Status.QUEUED):
        stop_open_steps(run)
        run.status = Status.QUEUED
        dispatch.wake(run.pk)
    run.lease_until = None
    sql.update(run, "last_event", "status", "lease_until")


def release_abandoned(run_id: UUID) -> None:
    if run := leases.lock(leases.LAPSED, ~leases.CLAIMABLE, pk=run_id):
        release(Lease(run.pk, run.epoch))


def cancel(run: Run, code: str = "", message: str = "") -> None:
    """Stop a locked run, and whoever is executing it."""
    conclude(run, Outcome(Status.CANCELLED, code, message))
    run.save(update_fields=["last_event", *OUTCOME_FIELDS])
    dispatch.halt(run.pk, run.epoch)


def cancel_ownerless(run_id: UUID) -> None:
    if run := leases.lock(leases.OWNERLESS, pk=run_id):
        cancel(run, "owner_left", "The run was stopped because its owner lost their seat.")


def conclude(run: Run, outcome: Outcome) -> None:
    """End a locked run, or make it wait. The caller saves `OUTCOME_FIELDS`."""
    stop_open_steps(run)
    waits = outcome.status in WAITING
    run.status, run.error_code, run.error = outcome.status, outcome.code, outcome.message
    run.finished_at = None if waits else timezone.now()
    type = Type.TASK_WAITING if waits else Type(f"task_{outcome.status}")
    problem = {"code": outcome.code, "message": outcome.message} if outcome.code else {}
    events.append(run, type, status=outcome.status, cost=statements.spent(run.budget_id), **problem)


def stop_open_steps(run: Run) -> None:
    stopped = StepStatus.STOPPED
    for key, agent, attempt in statements.open_steps(run.pk):
        change_step(run.pk, key, status=stopped)
        about = {"step": key, "agent": agent, "attempt": attempt}
        events.append(run, Type.AGENT_STOPPED, **about, status=stopped, message="")


def _about(spec: StepSpec, attempt: int) -> dict[str, Any]:
    return {"step": spec.key, "agent": spec.agent, "attempt": attempt}
