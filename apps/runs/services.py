"""What a person can do with runs, whichever door they come through."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.crypto import salted_hmac
from pydantic import JsonValue

from apps.accounts import audit, scoping
from apps.accounts.models import Membership
from apps.agents.cast import cast_for
from apps.agents.registry import agents_of
from apps.budgets import services as budgets
from apps.core.errors import Invalid, Refusal
from apps.runs import creation, demo, dispatch, events, leases, recipes, search, transitions
from apps.runs.events import Type
from apps.runs.models import DONE, TITLE_LENGTH, Priority, Run, Status, Step, StepStatus
from apps.runs.quotes import AGREED
from apps.runs.recipes import Recipe
from apps.runs.snapshot import Snapshot
from apps.runs.tools import registry
from apps.runs.transitions import OUTCOME_FIELDS

MAX_BRIEF_LENGTH = 100_000


@dataclass(frozen=True)
class Options:
    max_cost: Decimal | None = None
    priority: Priority = Priority.NORMAL
    approve_plan: bool = False
    # Starting twice with one key gives the first run back.
    idempotency_key: str = ""
    inputs: Mapping[str, JsonValue] = field(default_factory=dict)
    listed: bool = True


DEFAULTS = Options()
# Agents whose work is more than an answer, and the recipe that does it.
OWN_RECIPES: dict[str, str] = {}

Watcher = Callable[[UUID], None]
_watchers: list[Watcher] = []


def before_change(watcher: Watcher) -> Watcher:
    """Have `watcher` told of a run that is to be resumed or erased, before it is locked."""
    _watchers.append(watcher)
    return watcher


def _announce_change(run_id: UUID) -> None:
    for watcher in _watchers:
        watcher(run_id)


def agent_recipe(member: Membership, agent_id: str) -> Recipe:
    agent = agents_of(member.team).get(agent_id)
    if agent is None:
        raise Http404
    if agent_id in OWN_RECIPES:
        return recipes.load(OWN_RECIPES[agent_id])
    return recipes.solo(agent_id, agent.name)


def start(member: Membership, brief: str, recipe: Recipe, options: Options = DEFAULTS) -> Run:
    brief = _checked_brief(brief)
    # The chat checks its own messages.
    if settings.DEMO and options.listed and recipe.asks_model:
        brief = demo.scripted_brief(brief, recipe.id)
    if options.approve_plan and all(step.backstage for step in recipe.steps):  # it has no plan yet
        options = replace(options, approve_plan=False, inputs={**options.inputs, "approve_plan": 1})
    key = key_of(member, options)
    request = _digest(brief, recipe.id, recipe.agents, options) if key else ""
    if key and (earlier := _started_before(key, request)):
        return earlier
    run = Run(
        team=member.team,
        owner=member.user,
        title=search.as_title(brief if options.listed else recipe.name, TITLE_LENGTH),
        listed=options.listed,
        recipe=recipe.id,
        priority=options.priority,
        brief=brief,
        idempotency_key=key,
        request_digest=request,
    )
    run.snapshot = _snapshot(member, recipe, options.inputs)
    try:
        creation.create(run, options.max_cost, approve_plan=options.approve_plan)
    except IntegrityError:
        if key and (earlier := _started_before(key, request)):
            return earlier
        raise
    return run


def _checked_brief(brief: str) -> str:
    if len(brief) > MAX_BRIEF_LENGTH:
        message = f"The brief has {len(brief):,} characters. Shorten it to {MAX_BRIEF_LENGTH:,}."
        raise Invalid(message)
    brief = brief.replace("\r\n", "\n").strip()
    if not brief:
        raise Invalid("Write what you want the team to work on.")
    return brief


def key_of(member: Membership, options: Options) -> str:
    """The idempotency key, as it is stored."""
    return _digest(member.pk, options.idempotency_key) if options.idempotency_key else ""


def _digest(*parts: object) -> str:
    return salted_hmac("runs.start", repr(parts), algorithm="sha256").hexdigest()


def _started_before(key: str, request: str) -> Run | None:
    # The exclusion repeats the index's condition, without which SQLite would not use it.
    run = Run.objects.exclude(idempotency_key="").filter(idempotency_key=key).first()
    if run and run.request_digest != request:
        message = "This Idempotency-Key was used for another request. Send a new key."
        raise Refusal(message, code="key_reused", status=409)
    return run


def _snapshot(member: Membership, recipe: Recipe, inputs: Mapping[str, JsonValue]) -> Snapshot:
    team = member.team
    snapshot = Snapshot(
        recipe=recipe.given(inputs),
        inputs=dict(inputs),
        cast=cast_for(team, recipe.agents, need_model=recipe.asks_model),
        date=timezone.localdate(timezone=ZoneInfo(team.time_zone)),
        currency=team.currency,
        locale=team.locale,
    )
    return registry.equipped(snapshot, lambda: member)


def fork(
    member: Membership,
    run_id: UUID,
    *,
    redo: Collection[str],
    inputs: Mapping[str, JsonValue] = {},
    postscript: str = "",
    max_cost: Decimal | None = None,
) -> Run:
    """A new run that keeps every finished step, except those in `redo` and all that follow."""
    original = get(member, run_id)
    snapshot = original.snapshot
    keys = [spec.key for spec in snapshot.recipe.steps if not spec.backstage]
    if not set(redo) <= set(keys):
        message = f"This run has no such step. Choose from: {', '.join(keys)}."
        raise Refusal(message, code="unknown_step", status=422)
    redone = snapshot.recipe.with_descendants(redo) & set(keys)
    replies = {key: reply for key, reply in snapshot.replies.items() if key not in redone}
    inputs = {**snapshot.inputs, **inputs, AGREED: max_cost is not None}
    changes = {"inputs": inputs, "replies": replies}
    run = Run(
        team=member.team,
        owner=member.user,
        parent=original,
        title=original.title,
        renamed=original.renamed,
        recipe=original.recipe,
        brief=f"{original.brief}\n\n{postscript}".strip(),
        snapshot_data=snapshot.model_copy(update=changes).model_dump(mode="json"),
    )
    kept = original.steps.filter(status__in=DONE).exclude(key__in=redone)
    creation.create(run, original.budget.cap if max_cost is None else max_cost, kept=kept)
    return run


def get(member: Membership, run_id: UUID) -> Run:
    return scoping.access(Run, member, run_id)


def history(
    member: Membership, *, query: str = "", status: str = "", wanted: int = 100
) -> QuerySet[Run]:
    """The newest first. `wanted` says how far they will be read, which only affects speed."""
    runs = scoping.rows(Run, member).filter(errand_for=None, listed=True)
    found = search.matching(runs.filter(status=status) if status else runs, query, wanted)
    # A join would also fetch the budget of every run on the pages before.
    return found.prefetch_related("budget").defer("brief", "snapshot_data").order_by("-created_at")


def cancel(member: Membership, run_id: UUID) -> None:
    """Stop the run and keep its finished work. Stopping one that has ended changes nothing."""
    get(member, run_id)
    with transaction.atomic():
        run = _locked(run_id)
        if run.finished_at is None:
            transitions.cancel(run)


def resume(
    member: Membership, run_id: UUID, *, max_cost: Decimal | None = None, reply: str = ""
) -> None:
    """Carry on from the finished steps, none of which is paid for again."""
    get(member, run_id)
    with transaction.atomic():
        _announce_change(run_id)
        run = _locked(run_id)
        if not run.can_resume:
            state = "is already under way" if run.is_active else "is complete"
            raise Refusal(f"This run {state}.", code="not_resumable", status=409)
        if max_cost is not None:
            budgets.raise_cap(run.budget_id, creation.checked_cap(max_cost))
        _answer(run, reply)
        Step.objects.filter(run_id=run.pk).update(crashes=0)
        run.status, run.error, run.error_code, run.finished_at = Status.QUEUED, "", "", None
        events.append(run, Type.TASK_RESUMED, status=run.status)
        run.save(update_fields=["last_event", *OUTCOME_FIELDS])
        dispatch.wake(run.pk)


def _answer(run: Run, reply: str) -> None:
    """Give the reply to the step whose question the run is showing."""
    asking = run.steps.filter(status=StepStatus.WAITING).values_list("key", flat=True).first()
    if asking is None or run.error_code != "question":
        if reply:
            raise Refusal("This run is not waiting for an answer.", code="no_question", status=409)
        return
    if reply and settings.DEMO:
        raise demo.unscripted("act on your answer")
    if len(reply) > MAX_BRIEF_LENGTH:
        message = f"Shorten the answer to {MAX_BRIEF_LENGTH:,} characters."
        raise Invalid(message)
    run.snapshot_data["replies"][asking] = reply
    run.save(update_fields=["snapshot_data"])


def rename(member: Membership, run_id: UUID, title: str) -> None:
    run = get(member, run_id)
    if not (title := search.as_title(title, TITLE_LENGTH)):
        raise Invalid("Give the run a title.")
    with transaction.atomic():
        Run.objects.filter(pk=run.pk).update(title=title, renamed=True)
        search.retitle(run, title)


def delete(member: Membership, run_id: UUID) -> None:
    """Erase the run, its events and its shares. The record of what it spent remains."""
    get(member, run_id)
    with transaction.atomic():
        erase(run_id)
        audit.record(member, "run.deleted", run_id)


def erase(run_id: UUID) -> None:
    """For a caller that has checked whose run it is, and has opened a transaction."""
    _announce_change(run_id)
    # Forks lose their parent. All lock in the heartbeat's order, or the two could deadlock.
    touched = Run.objects.filter(Q(pk=run_id) | Q(errand_for=run_id) | Q(parent=run_id))
    list(touched.select_for_update().order_by("pk").values_list("pk"))
    for errand in Run.objects.filter(errand_for=run_id).values_list("pk", flat=True):
        _erase(errand)
    _erase(run_id)


def _erase(run_id: UUID) -> None:
    run = _locked(run_id)
    dispatch.halt(run.pk, run.epoch)
    transaction.on_commit(lambda: events.announce_deletion(run_id))
    leases.take(run)
    run.delete()


def _locked(run_id: UUID) -> Run:
    run = leases.lock(pk=run_id)
    if run is None:
        raise Http404
    return run
