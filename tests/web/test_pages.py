from decimal import Decimal
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from apps.brand import business
from apps.brand import services as brand
from apps.chat import services as chat
from apps.runs import services
from apps.runs.models import Run, Status
from apps.web.templatetags.money import dollars
from tests.support.people import MemberFactory, UserFactory


def url(name, member, **kwargs):
    return reverse(name, kwargs={"team": member.team.slug, **kwargs})


@pytest.fixture
def client(client, owner):
    client.force_login(owner.user)
    return client


@pytest.fixture
def start(owner, standin):
    def start(brief="Name our shop", member=owner):
        return services.start(member, brief, services.agent_recipe(member, "cmo"))

    return start


def test_the_root_leads_to_a_team_or_to_making_one(client, owner):
    assertRedirects(client.get("/"), url("home", owner))
    client.force_login(UserFactory())
    assertRedirects(client.get("/"), reverse("team-create"))


def test_health_is_reported_under_any_host_name_and_nothing_else_is(client):
    assert client.get("/healthz", headers={"host": "10.1.2.3:8000"}).status_code == 200
    assert client.get("/", headers={"host": "10.1.2.3:8000"}).status_code == 400


def test_health_fails_without_the_database(client):
    with mock.patch("django.db.backends.utils.CursorWrapper.execute", side_effect=OperationalError):
        assert client.get("/healthz").status_code == 503


def test_the_switcher_lists_only_ones_own_teams(client, owner, outsider):
    second = MemberFactory(user=owner.user)
    page = client.get(url("home", owner))
    assertContains(page, url("home", second))
    assertNotContains(page, url("home", outsider))


@pytest.mark.parametrize("path", ["/", "/missing/", "/accounts/password/change/"])
def test_the_demo_is_labelled_on_every_kind_of_page(client, settings, path):
    assert b"Scripted demo" not in client.get(path, follow=True).content
    settings.DEMO = True
    assert b"Scripted demo" in client.get(path, follow=True).content


def test_without_a_model_home_tells_an_admin_how_and_a_member_whom_to_ask(client, owner, teammate):
    assertContains(client.get(url("home", owner)), url("settings-models", owner))
    client.force_login(teammate.user)
    page = client.get(url("home", owner))
    assertContains(page, "owners or admins")
    assertNotContains(page, url("settings-models", owner))


def test_a_first_visit_asks_about_the_brand_once(client, owner, standin):
    assertContains(client.get(url("home", owner)), "What do you sell?")
    client.post(url("introduce", owner), {"sells": "Tees", "primary_colour": "#123456"})
    assert business.profile_of(owner.team).sells == "Tees"
    assert brand.brand_of(owner.team).primary_colour == "#123456"
    assertNotContains(client.get(url("home", owner)), "What do you sell?")


def test_a_refused_introduction_saves_nothing_and_keeps_what_was_typed(client, owner, standin):
    typed = {"sells": "Felt hats", "primary_colour": "#123456"}
    for wrong in ({"logo": SimpleUploadedFile("logo.png", b"text")}, {"primary_colour": "teal?"}):
        page = client.post(url("introduce", owner), typed | wrong)
        assertContains(page, 'value="Felt hats"')
        assertContains(page, "errorlist")
        assertContains(page, f'action="{url("home", owner)}" class="composer"')
        assert business.profile_of(owner.team).sells == ""


def test_home_suggests_the_brand_kit_until_there_is_one(client, owner, standin):
    chat.send(owner, chat.open(owner), "Name our shop", route="agent:cmo")
    assertContains(client.get(url("home", owner)), "Fill in your brand kit")
    brand.update(owner, voice="Plain.")
    assertNotContains(client.get(url("home", owner)), "Fill in your brand kit")


def test_a_run_is_renamed_stopped_resumed_and_deleted(client, owner, start):
    run = start()

    def post(action, **data):
        return client.post(url(f"run-{action}", owner, run_id=run.pk), data, follow=True)

    assertContains(post("rename", title="<i>Hats</i>"), "&lt;i&gt;Hats&lt;/i&gt;</h1>")
    assertContains(post("rename", title=" "), "Give the run a title.")
    assertContains(post("resume"), "already under way")
    assertContains(post("stop"), "You stopped this run")
    assertContains(post("resume", max_cost="lots"), "must be a number")
    assert post("resume", max_cost="3").context["run"].budget.cap == 3
    assertContains(post("delete"), "No runs yet")


@pytest.mark.parametrize("action", ["stop", "resume", "rename", "delete"])
def test_only_its_owner_changes_a_run_and_never_by_a_link(client, owner, teammate, start, action):
    path = url(f"run-{action}", owner, run_id=start().pk)
    assert client.get(path).status_code == 405
    client.force_login(teammate.user)
    assert client.post(path, {"title": "Mine", "max_cost": "x"}).status_code == 404
    assert Run.objects.values_list("title", "status").get() == ("Name our shop", Status.QUEUED)


def test_a_finished_run_leads_with_its_result_and_needs_no_socket(client, run_team):
    page = run_team().get_absolute_url()
    html = client.get(page).text
    assert html.index('aria-label="Result"') < html.index(f'hx-get="{page}rounds/"')
    assert client.get(f"{page}rounds/").text.count('class="round"') == 7
    assert "format=pdf" in html
    assert "run.js" not in html


def test_history_searches_filters_and_shows_only_ones_own(client, owner, teammate, start):
    hats, socks = start("Sell hats"), start("Sell socks")
    start("Sell more hats", teammate)
    services.cancel(owner, socks.pk)

    def found(**query):
        return client.get(url("runs", owner), query).context["runs"]

    assert found() == found(status="nonsense", page="-3") == [socks, hats]
    assert found(q="HATS") == [hats]
    assert found(status="cancelled") == [socks]
    assertContains(client.get(url("runs", owner), {"q": "gloves"}), "No runs match")


def test_history_pages_keep_the_search(client, owner, start):
    oldest, *_ = [start(f"Plan {n}") for n in range(26)]
    assertContains(client.get(url("runs", owner), {"q": "plan"}), "?q=plan&amp;page=2")
    last = client.get(url("runs", owner), {"q": "plan", "page": 2})
    assert last.context["runs"] == [oldest]
    assertNotContains(last, "Older")


@pytest.mark.parametrize(("name", "most"), [("runs", 7), ("home", 15)])
def test_lists_take_few_queries(client, owner, start, django_assert_max_num_queries, name, most):
    for _ in range(12):
        start()
    with django_assert_max_num_queries(most):
        client.get(url(name, owner))


@pytest.mark.parametrize(
    ("amount", "shown"),
    [(0, "$0.00"), (0.0042, "$0.0042"), (Decimal("0.05"), "$0.05"), (1234.567, "$1,234.57")],
)
def test_small_costs_are_not_rounded_to_nothing(amount, shown):
    assert dollars(amount) == shown
