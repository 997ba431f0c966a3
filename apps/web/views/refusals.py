from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from apps.core.errors import Refusal


@contextmanager
def as_message(request: HttpRequest) -> Iterator[None]:
    """Ends the block at a refusal, which the next page shows."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


def in_plain_text[**P](view: Callable[P, HttpResponse]) -> Callable[P, HttpResponse]:
    """For a view that a script calls, which shows the refusal beside what was typed."""

    @wraps(view)
    def refusing(*args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        except Refusal as refusal:
            return HttpResponse(str(refusal), "text/plain; charset=utf-8", status=refusal.status)

    return refusing
