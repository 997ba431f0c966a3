from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.accounts.decorators import team_page
from apps.accounts.models import Membership
from apps.runs import services
from apps.web.forms import HistoryForm

PAGE_SIZE = 25


@team_page
def history(request: HttpRequest, member: Membership) -> HttpResponse:
    form = HistoryForm(request.GET)
    form.full_clean()
    query, status = form.cleaned_data.get("q", ""), form.cleaned_data.get("status", "")
    page = form.cleaned_data.get("page") or 1
    # One row too many shows that there is a next page, where a count would read every run.
    start, end = (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1
    runs = list(services.history(member, query=query, status=status, wanted=end)[start:end])
    context = {
        "form": form,
        "runs": runs[:PAGE_SIZE],
        "narrowed": query or status or page > 1,
        "newer": page - 1,
        "older": page + 1 if len(runs) > PAGE_SIZE else None,
    }
    return render(request, "web/history.html", context)
