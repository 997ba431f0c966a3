from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.core.errors import Refusal
from apps.mcp import downloads


@require_safe
def download(request: HttpRequest, ticket: str) -> HttpResponse:
    try:
        return downloads.fetch(ticket).as_response()
    except Http404, Refusal:
        remedy = "Ask for a new one, or sign in and download the file from its run."
        return render(request, "accounts/dead_link.html", {"remedy": remedy}, status=404)
