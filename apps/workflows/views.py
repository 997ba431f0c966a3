from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.decorators import team_page
from apps.accounts.models import Membership
from apps.agents.registry import agents_of
from apps.core.errors import Refusal
from apps.runs import recipes
from apps.runs.recipes import InvalidRecipe
from apps.runs.services import Options
from apps.workflows import catalogue, services
from apps.workflows.catalogue import Entry
from apps.workflows.forms import RunForm, SourceForm
from apps.workflows.graph import graph_of, outline_of

require_form = require_http_methods(["GET", "HEAD", "POST"])


@require_safe
@team_page
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    agents = agents_of(member.team)
    cards = [
        (entry, entry.recipe and outline_of(recipes.read(entry.id, entry.source), agents))
        for entry in catalogue.entries_of(member.team).values()
    ]
    context = {
        "own": [card for card in cards if card[0].row],
        "shipped": [card for card in cards if not card[0].row],
    }
    return render(request, "workflows/index.html", context)


@require_safe
@team_page
def show(request: HttpRequest, member: Membership, recipe_id: str) -> HttpResponse:
    return _page(request, member, services.get(member, recipe_id))


def _page(
    request: HttpRequest, member: Membership, entry: Entry, form: RunForm | None = None
) -> HttpResponse:
    context: dict[str, object] = {"entry": entry, "editable": entry.editable_by(member)}
    if entry.recipe:
        graph = graph_of(recipes.read(entry.id, entry.source), agents_of(member.team))
        context |= {"recipe": entry.recipe, "graph": graph, "form": form or RunForm(entry.recipe)}
    return render(request, "workflows/workflow.html", context)


@require_POST
@team_page
def run(request: HttpRequest, member: Membership, recipe_id: str) -> HttpResponse:
    entry = services.get(member, recipe_id)
    form = RunForm(entry.recipe, request.POST) if entry.recipe else None
    if form and form.is_valid():
        given = form.cleaned_data
        options = Options(max_cost=given["max_cost"], idempotency_key=_key(form))
        try:
            return redirect(services.run(member, recipe_id, given["request"], form.slots, options))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return _page(request, member, entry, form)


def _key(form: RunForm) -> str:
    """Going back and changing an answer makes a new run."""
    return repr(form.cleaned_data)


@require_form
@team_page
def new(request: HttpRequest, member: Membership) -> HttpResponse:
    if original := request.GET.get("from"):
        source = services.get(member, original).source
    else:
        source = (settings.FIXTURES_DIR / "workflow.yaml").read_text("utf-8")
    return _editor(request, member, None, {"source": source})


@require_form
@team_page
def edit(request: HttpRequest, member: Membership, recipe_id: str) -> HttpResponse:
    try:
        entry = services.editable(member, recipe_id)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("workflow", team=member.team.slug, recipe_id=recipe_id)
    return _editor(request, member, entry, {"source": entry.source, "version": entry.version})


def _editor(
    request: HttpRequest, member: Membership, entry: Entry | None, initial: dict[str, object]
) -> HttpResponse:
    typed = request.POST.copy()
    form = SourceForm(typed or None, initial=initial)
    context: dict[str, object] = {"entry": entry, "form": form, "agents": agents_of(member.team)}
    try:
        if form.is_valid():
            return _save(request, member, entry, form)
    except InvalidRecipe as invalid:
        lines = dict(enumerate(form.cleaned_data["source"].split("\n"), 1))
        context["faults"] = [(fault, lines.get(fault.line, "")) for fault in invalid.faults]
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        if entry and refusal.code == "stale":
            form.add_error(None, "Your text is kept below. Saving again replaces theirs.")
            typed["version"] = str(entry.version)
    return render(request, "workflows/editor.html", context)


def _save(
    request: HttpRequest, member: Membership, entry: Entry | None, form: SourceForm
) -> HttpResponse:
    if entry:
        saved = services.update(member, entry.id, **form.cleaned_data)
    else:
        saved = services.create(member, form.cleaned_data["source"])
    messages.success(request, "The workflow is saved.")
    return redirect("workflow", team=member.team.slug, recipe_id=saved.id)


@require_POST
@team_page
def delete(request: HttpRequest, member: Membership, recipe_id: str) -> HttpResponse:
    try:
        services.delete(member, recipe_id)
        messages.success(request, "The workflow was deleted. Its runs are kept.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("workflows", team=member.team.slug)
