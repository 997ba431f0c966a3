"""Every page that the URL map holds, in a real browser."""

import re
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.urls import reverse

from tests.support import browser
from tests.tenancy import routes
from tests.tenancy.visits import address

pytestmark = [pytest.mark.timeout(600), pytest.mark.usefixtures("no_outside_work")]

ADMIN_TABLE_PAGE = re.compile(r"admin:\w+_\w+_(changelist|add|change|history|delete)")
GETS = [case for case in routes.http_cases() if case.method == "GET" and not case.is_api]


def addresses(world, *, public):
    """Django draws all the admin's tables with the same few templates, so one of each will do."""
    values = world.values | {"team": world.team.slug}
    found = {}
    for case in GETS:
        if case.is_public == public and not case.probe.refused:
            url = address(case, values)
            of_table = ADMIN_TABLE_PAGE.fullmatch(case.name)
            found.setdefault(of_table[1] if of_table else url, url)
    return list(found.values())


def is_page(page, url):
    """Fragments, files and redirects are not."""
    return page.request.get(url, max_redirects=0).body().lstrip()[:9].lower() == b"<!doctype"


def test_no_page_fails_axe_overflows_a_phone_or_logs_an_error(
    world, live_server, page, console_errors
):
    # The public routes' probes hold wrong secrets, so the right ones are added.
    invitation = urlsplit(world.values["invitation_link"]).path
    shared = reverse("link", args=[world.link_token])
    visits = [
        (world.anonymous, [*addresses(world, public=True), invitation, shared, "/missing/"]),
        (world.owner, addresses(world, public=False)),
    ]
    page.route_web_socket("**", lambda _: None)  # this server has none: tests/browser uses them
    browser.keep_axe(page)
    faults = {}
    for visitor, paths in visits:
        cookie = {"name": settings.SESSION_COOKIE_NAME, "value": visitor.session}
        page.context.add_cookies([cookie | {"url": live_server.url}])
        for path in paths:
            if is_page(page, url := live_server.url + path):
                status = page.goto(url).status
                faults[path] = [*browser.faults(page), *console_errors]
                if visitor is world.anonymous:  # the console repeats an error page's status
                    faults[path] = [one for one in faults[path] if f"status of {status}" not in one]
                console_errors.clear()

    assert len(faults) > 80
    assert [f"{path}: {fault}" for path in faults for fault in faults[path]] == []
