"""The daily and monthly caps, as people meet them: in runs, Settings, the API and the admin."""

import json
from decimal import Decimal

import pytest
from django.urls import reverse

from apps.accounts.models import AuditEntry
from apps.budgets import limits
from apps.budgets.limits import Amounts
from apps.budgets.models import Call, Cap, Scope
from apps.runs import caps, services, transitions
from apps.runs.models import Event
from tests.budgets.test_ledger import spend
from tests.support.bindings import bind
from tests.support.engine import execute
from tests.support.people import MemberFactory

SMALL, STANDARD = "claude-haiku-5-5", "claude-sonnet-5-6"


def set_daily(member, dollars, scope=Scope.TEAM):
    caps.change(member, scope, "", Amounts(Decimal(dollars), Decimal(100)))


def in_force(member, scope, subject=""):
    return limits.Caps(member.team_id).of(scope, str(subject))


def ask_cmo(member):
    return execute(services.start(member, "Name our drop", services.agent_recipe(member, "cmo")))


def logged(run, type):
    return [event.data for event in Event.objects.filter(run=run, type=type)]


def put(client, path, **body):
    return client.put(f"/api/v1/caps/{path}", json.dumps(body), "application/json")


def make_operator(member):
    member.user.is_operator = True
    member.user.save()


def test_a_run_pauses_inside_the_teams_cap_and_a_raise_resumes_it(run_team, owner, standin, client):
    standin.configure(thinking_tokens=2000)
    set_daily(owner, "0.25")
    run = run_team()
    finished = run.steps.filter(status="completed").count()
    assert (run.status, run.error_code) == ("paused", "team_cap_reached") and finished
    assert sum(call.cost for call in standin.calls) <= Decimal("0.25")
    client.force_login(owner.user)
    page = client.get(run.get_absolute_url()).text
    assert "the team’s daily cap of $0.25. A team admin can raise it" in page
    assert "New cost cap" not in page

    set_daily(owner, 10)
    assert execute(run).status == "completed"
    bill = sum(call.cost for call in standin.calls)
    services.delete(owner, run.pk)
    assert {usage.spent for usage in limits.usage(owner) if usage.scope != "agent"} == {bill}


@pytest.mark.parametrize(("first", "fallback"), [(STANDARD, SMALL), (SMALL, STANDARD)])
def test_at_80_percent_the_person_is_told_once_and_only_a_cheaper_fallback_takes_over(
    transactional_db, owner, standin, client, first, fallback
):
    models = {"model": first, "fallback_model": fallback}
    bind(owner, provider="anthropic", fallback_provider="anthropic", **models)
    set_daily(owner, 10)
    spend(owner, Decimal("7.9"))
    calm = ask_cmo(owner)
    spend(owner, Decimal("0.1"))
    warned, later = ask_cmo(owner), ask_cmo(owner)
    assert [call.model for call in standin.calls] == [first, SMALL, SMALL]
    assert [len(logged(run, "budget_warning")) for run in (calm, warned, later)] == [0, 1, 0]
    assert len(logged(later, "agent_notice")) == (fallback == SMALL)
    client.force_login(owner.user)
    page = client.get(f"{warned.get_absolute_url()}rounds/").text
    assert "80% or more of the team’s daily cap of $10.00 is spent" in page


def test_the_operators_cap_pauses_another_teams_run_until_the_operator_raises_it(
    transactional_db, owner, outsider, standin, api
):
    make_operator(owner)
    set_daily(owner, 0, Scope.OPERATOR)
    run = ask_cmo(outsider)
    assert (run.error_code, standin.calls) == ("operator_cap_reached", [])
    assert put(api(outsider), "operator", daily=5, monthly=5).status_code == 403
    assert put(api(owner), "operator", daily=5, monthly=5).status_code == 200
    assert execute(run).status == "completed" and Call.objects.get().on_operator_key


def test_a_raise_just_before_the_run_pauses_still_resumes_it(
    transactional_db, owner, standin, monkeypatch
):
    set_daily(owner, 0)
    stop_step = transitions.stop_step
    monkeypatch.setattr(transitions, "stop_step", lambda *a: (stop_step(*a), set_daily(owner, 5)))
    run = ask_cmo(owner)
    assert run.status == "queued" and execute(run).status == "completed"


def test_an_admin_sets_and_resets_a_persons_cap_through_the_api(owner, teammate, api):
    path = f"person?subject={teammate.user.email}"
    assert put(api(teammate), path, daily=99, monthly=99).status_code == 403
    assert put(api(owner), path, daily=1.5, monthly=9).status_code == 200
    spend(teammate)
    seen = api(teammate).get("/api/v1/caps").json()["items"]
    assert {(c["scope"], c["cap"], c["spent"]) for c in seen} == {
        ("person", 1.5, 0.1),
        ("person", 9, 0.1),
    }
    entry = AuditEntry.objects.get(action="cap.changed")
    assert (entry.target, entry.detail["daily"]) == (f"person {teammate.user}", "$25.00 → $1.50")
    assert api(owner).delete(f"/api/v1/caps/{path}").status_code == 204
    assert in_force(owner, Scope.PERSON, teammate.user_id) == limits.DEFAULTS[Scope.PERSON]


@pytest.mark.parametrize(
    ("path", "daily", "status"),
    [
        ("team", -1, 422),
        ("team", "NaN", 422),
        ("team", 1e7, 422),
        ("team", 0.001, 422),
        ("run", 1, 422),
        ("team?subject=cmo", 1, 404),
        ("agent?subject=nobody", 1, 404),
        ("person?subject=nobody", 1, 404),
    ],
)
def test_a_cap_that_makes_no_sense_is_refused(owner, api, path, daily, status):
    assert put(api(owner), path, daily=daily, monthly=1).status_code == status
    assert not Cap.objects.exists()


def test_settings_saves_a_cap_and_keeps_what_was_typed_wrongly(owner, teammate, client):
    url = reverse("settings-caps", args=[owner.team.slug])
    form = {"scope": "agent", "subject": "cmo", "daily": "3", "monthly": "30"}
    client.force_login(owner.user)
    assert 'value="-3"' in client.post(url, form | {"daily": "-3"}).text
    spend(owner)
    assert "$0.10 of $3.00" in client.post(url, form, follow=True).text
    client.force_login(teammate.user)
    assert "Change" not in client.get(url).text.partition("<h1>")[2]
    own = {"scope": "person", "subject": teammate.user_id}
    assert client.post(url, form | own).status_code == 403


def test_the_page_takes_no_more_queries_for_more_people(
    owner, client, django_assert_max_num_queries
):
    client.force_login(owner.user)
    client.get(url := reverse("settings-caps", args=[owner.team.slug]))
    with django_assert_max_num_queries(20) as alone:
        client.get(url)
    count = len(alone)
    for member in MemberFactory.create_batch(3, team=owner.team):
        spend(member)
    with django_assert_max_num_queries(count):
        client.get(url)


def test_the_django_admin_edits_caps_by_the_same_rules(owner, teammate, client):
    make_operator(owner)
    client.force_login(owner.user)
    form = {"team": owner.team_id, "scope": "person", "daily": 2, "monthly": 20}
    add = reverse("admin:budgets_cap_add")
    assert "no such person" in client.post(add, form | {"subject": "x@example.com"}).text
    client.post(add, form | {"subject": teammate.user.email})
    client.post(reverse("admin:budgets_operatorcap_add"), {"daily": 3, "monthly": 30})
    assert in_force(owner, Scope.PERSON, teammate.user_id) == (2, 20)
    assert in_force(owner, Scope.OPERATOR) == (3, 30)
    assert AuditEntry.objects.filter(action="cap.changed").count() == 1
