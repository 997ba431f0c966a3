"""What a person can do with workflows. Any member may write one; its author and admins edit it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import Signal
from django.http import Http404
from django.utils.text import slugify

from apps.accounts import audit, scoping
from apps.accounts.models import Membership, Team
from apps.agents.registry import agents_of
from apps.core.errors import Invalid, Refusal
from apps.runs import credentials, recipes, search
from apps.runs import services as runs
from apps.runs.envelopes import with_answers
from apps.runs.models import TITLE_LENGTH, Run
from apps.runs.recipes import Recipe
from apps.workflows import catalogue, validation
from apps.workflows.catalogue import Entry
from apps.workflows.models import Workflow

MAX_WORKFLOWS = 100
MAX_ANSWERS_LENGTH = 100_000
# Ids that the product's own runs and pages use.
TAKEN = frozenset({"agent", "chat", "new", "plan", "planner", "rewrite", "triage"})

# Sent in the edit's transaction, with `member`, `slug`, and the source `before` and `after`.
edited = Signal()


def get(member: Membership, recipe_id: str) -> Entry:
    if entry := catalogue.entries_of(member.team).get(recipe_id):
        return entry
    raise Http404


def editable(member: Membership, recipe_id: str) -> Entry:
    entry = get(member, recipe_id)
    if entry.row is None:
        raise Refusal("A shipped workflow cannot be changed. Copy it.", code="shipped", status=409)
    if not entry.editable_by(member):
        raise PermissionDenied("Only its author and the team's admins can change this workflow.")
    return entry


def check(member: Membership, source: str) -> Recipe:
    recipe = validation.checked("new", source, tuple(agents_of(member.team)), shipped=False)
    validation.refuse_secrets(source)
    return recipe


def create(member: Membership, source: str) -> Entry:
    name = check(member, source).name
    with transaction.atomic():
        Team.objects.select_for_update().get(pk=member.team_id)
        own = set(scoping.rows(Workflow, member).values_list("slug", flat=True))
        if len(own) >= MAX_WORKFLOWS:
            message = f"Your team has {MAX_WORKFLOWS} workflows, its limit. Delete one first."
            raise Refusal(message, code="too_many_workflows", status=409)
        slug = _free_slug(name, {*own, *recipes.sources(), *TAKEN})
        Workflow.objects.create(team=member.team, slug=slug, source=source, author=member.user)
        audit.record(member, "workflow.created", slug)
    return get(member, slug)


def _free_slug(name: str, taken: set[str]) -> str:
    stem = slugify(name)[:70] or "workflow"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug not in taken)


def update(member: Membership, recipe_id: str, source: str, version: int | None = None) -> Entry:
    """`version` is the one that was edited. Runs under way keep the recipe they started with."""
    editable(member, recipe_id)
    check(member, source)
    with transaction.atomic():
        row = scoping.rows(Workflow, member).select_for_update().filter(slug=recipe_id).first()
        if row is None:
            raise Http404
        if version not in (None, row.version):
            message = "Someone changed this workflow while you were editing it."
            raise Refusal(message, code="stale", status=409)
        edited.send(Workflow, member=member, slug=row.slug, before=row.source, after=source)
        row.source, row.version = source, row.version + 1
        row.save(update_fields=["source", "version"])
        audit.record(member, "workflow.changed", recipe_id, version=row.version)
    return get(member, recipe_id)


@transaction.atomic
def delete(member: Membership, recipe_id: str) -> None:
    editable(member, recipe_id)
    scoping.rows(Workflow, member).filter(slug=recipe_id).delete()
    audit.record(member, "workflow.deleted", recipe_id)


def run(
    member: Membership,
    recipe_id: str,
    request: str = "",
    slots: Mapping[str, str] = {},
    options: runs.Options = runs.DEFAULTS,
) -> Run:
    recipe = get(member, recipe_id).runnable()
    answers = checked_slots(recipe, slots)
    credentials.refuse_any({"The request": request})
    options = replace(options, inputs={**options.inputs, "slots": {**answers}})
    request = request.strip() or _as_request(recipe, answers)
    with transaction.atomic():
        run = runs.start(member, with_answers(request, recipe, answers), recipe, options)
        if answers and run.title == search.as_title(run.brief, TITLE_LENGTH):
            run.title = search.as_title(request, TITLE_LENGTH)
            run.save(update_fields=["title"])
    return run


def checked_slots(recipe: Recipe, slots: Mapping[str, str]) -> dict[str, str]:
    names = [slot.name for slot in recipe.slots]
    if not set(slots) <= set(names):
        raise Invalid(f"This workflow has no such slot. It has: {', '.join(names) or 'none'}.")
    if sum(map(len, slots.values())) > MAX_ANSWERS_LENGTH:
        raise Invalid(f"Shorten the answers to {MAX_ANSWERS_LENGTH:,} characters in all.")
    answers = recipe.filled({name: text.replace("\r\n", "\n") for name, text in slots.items()})
    if missing := [slot for slot in recipe.slots if slot.required and slot.name not in answers]:
        questions = " ".join(f"{slot.name}: {slot.question}" for slot in missing)
        raise Invalid(f"This workflow needs an answer to each of these. {questions}")
    credentials.refuse_any({f"The answer for {name}": {name: answers[name]} for name in answers})
    return answers


def _as_request(recipe: Recipe, answers: Mapping[str, str]) -> str:
    for slot in recipe.slots[:1]:
        if (answer := answers.get(slot.name, "")) != slot.default and len(answer) <= 80:
            return f"{recipe.name}: {answer}"
    return recipe.name
