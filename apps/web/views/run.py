from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.decorators import team_page
from apps.accounts.models import Membership
from apps.runs import services
from apps.runs.models import Run, Status
from apps.strategy import editing
from apps.web.forms import ResumeForm, cleaned
from apps.web.pauses import Pause
from apps.web.timeline import Timeline
from apps.web.views.refusals import as_message
from apps.web.views.whatif import result_of

MOST_FORKS = 10


@team_page
def show(request: HttpRequest, member: Membership, run_id: UUID) -> HttpResponse:
    return _page(request, member, services.get(member, run_id))


def _page(request: HttpRequest, member: Membership, run: Run, reply: str = "") -> HttpResponse:
    context = {
        "run": run,
        "timeline": Timeline.with_texts(run),
        "forks": services.history(member).filter(parent=run)[:MOST_FORKS],
        "rewrite_cost": editing.cost_of_rewrites(run),
    }
    if run.status == Status.COMPLETED:
        context |= result_of(run)
    elif run.can_resume:
        context |= {"pause": Pause(run), "reply": reply}
    return render(request, "web/run.html", context)


@team_page
def rounds(request: HttpRequest, member: Membership, run_id: UUID) -> HttpResponse:
    """A completed run's page folds these away, and asks for them when they are opened."""
    run = services.get(member, run_id)
    context = {"run": run, "timeline": Timeline.with_texts(run), "team": member.team.slug}
    return render(request, "web/run/rounds.html", context)


@team_page
@require_POST
def stop(request: HttpRequest, member: Membership, run_id: UUID) -> HttpResponse:
    services.cancel(member, run_id)
    return _back_to_run(member, run_id)


@team_page
@require_POST
def resume(request: HttpRequest, member: Membership, run_id: UUID) -> HttpResponse:
    run = services.get(member, run_id)
    with as_message(request):
        services.resume(member, run_id, **cleaned(ResumeForm(request.POST)))
        return _back_to_run(member, run_id)
    if reply := request.POST.get("reply"):
        return _page(request, member, run, reply)
    return _back_to_run(member, run_id)


@team_page
@require_POST
def rename(request: HttpRequest, member: Membership, run_id: UUID) -> HttpResponse:
    with as_message(request):
        services.rename(member, run_id, request.POST.get("title", ""))
    return _back_to_run(member, run_id)


@team_page
@require_POST
def delete(request: HttpRequest, member: Membership, run_id: UUID) -> HttpResponse:
    services.delete(member, run_id)
    messages.success(request, "The run was deleted.")
    return redirect("runs", team=member.team.slug)


def _back_to_run(member: Membership, run_id: UUID) -> HttpResponse:
    return redirect("run", team=member.team.slug, run_id=run_id)
