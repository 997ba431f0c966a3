from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from apps.accounts.decorators import team_page
from apps.accounts.models import Membership
from apps.core.errors import Refusal
from apps.runs.recipes import Recipe
from apps.schedules import services
from apps.schedules.forms import ScheduleForm, TimingForm
from apps.schedules.models import Schedule
from apps.workflows import catalogue


@team_page
@require_GET
def schedules(request: HttpRequest, member: Membership) -> HttpResponse:
    context = {
        "schedules": services.schedules_of(member),
        "workflows": catalogue.recipes_of(member.team).values(),
    }
    return render(request, "schedules/list.html", context)


@team_page
def new(request: HttpRequest, member: Membership) -> HttpResponse:
    try:
        recipe = services.workflow(member, request.GET.get("workflow", ""))
    except Refusal as refusal:
        return _refused(request, member, refusal)
    create = partial(services.create, member, recipe.id)
    return _form_page(request, services.draft(member, recipe), recipe, create)


@team_page
@require_POST
def accept(request: HttpRequest, member: Membership) -> HttpResponse:
    try:
        schedule = services.accept_suggestion(member, request.POST.get("workflow", ""))
    except Refusal as refusal:
        return _refused(request, member, refusal)
    messages.success(
        request, f"“{schedule}” is scheduled. {schedule.timing}, {schedule.time_zone}."
    )
    return _back(request, member)


@team_page
def edit(request: HttpRequest, member: Membership, schedule_id: UUID) -> HttpResponse:
    schedule = services.get(member, schedule_id)
    try:
        recipe = services.workflow(member, schedule.workflow)
    except Refusal:
        gone = Refusal(f"The workflow of “{schedule}” is gone. Restore it, or delete the schedule.")
        return _refused(request, member, gone)
    return _form_page(request, schedule, recipe, partial(services.edit, member, schedule_id))


def _form_page(
    request: HttpRequest,
    schedule: Schedule,
    recipe: Recipe,
    save: Callable[[dict[str, Any]], Schedule],
) -> HttpResponse:
    form = ScheduleForm(request.POST if request.method == "POST" else None, schedule, recipe)
    if form.is_valid():
        try:
            messages.success(request, f"Saved “{save(form.values())}”.")
            return redirect("schedules", team=schedule.team.slug)
        except Refusal as refusal:
            field = getattr(refusal, "field", None)
            form.add_error(field if field in form.fields else None, str(refusal))
    context = {"form": form, "schedule": schedule, "recipe": recipe, "new": schedule._state.adding}
    return render(request, "schedules/form.html", context)


@team_page
@require_GET
def preview(request: HttpRequest, member: Membership) -> HttpResponse:
    return render(request, "schedules/preview.html", {"form": TimingForm(request.GET)})


@team_page
@require_POST
def run_now(request: HttpRequest, member: Membership, schedule_id: UUID) -> HttpResponse:
    try:
        return redirect(services.run_now(member, schedule_id))
    except Refusal as refusal:
        return _refused(request, member, refusal)


@team_page
@require_POST
def pause(request: HttpRequest, member: Membership, schedule_id: UUID) -> HttpResponse:
    services.set_paused(member, schedule_id, "resume" not in request.POST)
    return _back(request, member)


@team_page
@require_POST
def dismiss(request: HttpRequest, member: Membership, schedule_id: UUID) -> HttpResponse:
    services.dismiss(member, schedule_id)
    return _back(request, member)


@team_page
@require_POST
def delete(request: HttpRequest, member: Membership, schedule_id: UUID) -> HttpResponse:
    services.delete(member, schedule_id)
    messages.success(request, "The schedule is deleted. Its runs are kept.")
    return _back(request, member)


def _refused(request: HttpRequest, member: Membership, refusal: Refusal) -> HttpResponse:
    messages.error(request, str(refusal))
    return _back(request, member)


def _back(request: HttpRequest, member: Membership) -> HttpResponse:
    target = request.POST.get("next", "")
    if target.startswith("/") and url_has_allowed_host_and_scheme(target, None):
        return redirect(target)
    return redirect("schedules", team=member.team.slug)
