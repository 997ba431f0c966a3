"""An action's card. Each view answers htmx with the card, and anyone else with a whole page."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.decorators import team_page
from apps.accounts.models import Membership
from apps.core.errors import Refusal
from apps.outbox import services
from apps.outbox.models import Action

ACTIONS_A_PAGE = 50


@team_page
def history(request: HttpRequest, member: Membership) -> HttpResponse:
    page = Paginator(services.visible(member), ACTIONS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "outbox/history.html", {"page": page})


@never_cache
@team_page
def show(request: HttpRequest, member: Membership, action_id: UUID) -> HttpResponse:
    action = services.get(member, action_id)
    if request.GET.get("unless") == action.status and _is_htmx(request):
        return HttpResponse(status=204)
    return _card(request, action)


@never_cache
@team_page
def edit(request: HttpRequest, member: Membership, action_id: UUID) -> HttpResponse:
    action = services.get(member, action_id)
    data = request.POST if request.method == "POST" else None
    if data is None and not action.is_editable:
        return _card(request, action)
    form = action.handler.form(data, initial=action.payload, auto_id=f"%s-{action.pk}")
    if form.is_valid():
        try:
            edited = services.edit(member, action_id, form.cleaned_data, _version(request))
            return _changed(request, edited)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return _card(request, action, form=form)


@team_page
@require_POST
def confirm(request: HttpRequest, member: Membership, action_id: UUID) -> HttpResponse:
    services.get(member, action_id)
    return _attempt(request, services.confirm, member, action_id, _version(request))


@team_page
@require_POST
def act(
    request: HttpRequest, member: Membership, action_id: UUID, service: Callable[..., Action]
) -> HttpResponse:
    return _attempt(request, service, member, action_id)


@team_page
@require_safe
def attachment(
    request: HttpRequest, member: Membership, action_id: UUID, number: int
) -> HttpResponse:
    return services.attachment(member, action_id, number).as_response()


@team_page
@require_safe
def download(request: HttpRequest, member: Membership, action_id: UUID) -> HttpResponse:
    return services.as_file(member, action_id).as_response()


def _attempt(
    request: HttpRequest,
    service: Callable[..., Action],
    member: Membership,
    action_id: UUID,
    *args: int,
) -> HttpResponse:
    try:
        return _changed(request, service(member, action_id, *args))
    except Refusal as refusal:
        return _card(request, services.get(member, action_id), problem=str(refusal))


def _changed(request: HttpRequest, action: Action) -> HttpResponse:
    return _card(request, action) if _is_htmx(request) else redirect(action)


def _card(request: HttpRequest, action: Action, **context: Any) -> HttpResponse:
    template = "outbox/update.html" if _is_htmx(request) else "outbox/action.html"
    return render(request, template, {"action": action, **context})


def _is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def _version(request: HttpRequest) -> int:
    try:
        return int(request.POST["version"])
    except KeyError, ValueError:
        raise BadRequest("Invalid version.") from None
