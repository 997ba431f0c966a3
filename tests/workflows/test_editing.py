import pytest
from django.urls import reverse

from apps.accounts.models import AuditEntry
from apps.chat.routes import Roster
from apps.runs.models import Run
from apps.runs.recipes import InvalidRecipe
from apps.workflows import catalogue, services
from apps.workflows.models import Workflow

SOURCE = """\
name: Tagline
phrases: [pricing review]
slots:
  - {name: product, question: Which product, required: true}
steps:
  - key: draft
    agent: cmo
    instruction: Write one for {{ slots.product }}.
"""
MAIL = "  - key: send\n    kind: email\n    needs: draft\n    params:\n"


@pytest.fixture
def pages(client, owner):
    client.force_login(owner.user)

    def visit(name, data=None, query="", **path):
        url = reverse(name, kwargs={"team": owner.team.slug, **path}) + query
        return client.get(url) if data is None else client.post(url, data)

    return visit


def send(client, method, path, body=None):
    return getattr(client, method)(f"/api/v1{path}", body, content_type="application/json")


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        (SOURCE.replace("cmo", "[cmo, cfo]"), "Line 7: There is no agent `cfo`"),
        (SOURCE + "    kind: magic", "Line 9: A step cannot be of the kind `magic`"),
        (SOURCE + "    kind: rewrite", "Line 9: A step cannot be of the kind `rewrite`"),
        (SOURCE + "    kind: position", "Line 9: A `position` step needs a `briefing`"),
        (SOURCE + "    kind: briefing", "Line 9: Checked figures need a `strategy`"),
        (SOURCE + "internal: true", "Line 9: A team’s workflow cannot be `internal`"),
        (SOURCE + "  - key: idle", "Line 9: Give this step an `instruction`"),
        (SOURCE + MAIL + "      to: '{{ draft }}'", "Line 13: A model may not choose"),
        (SOURCE + MAIL + "      to: me\n      bcc: you", "Line 14: A step of the kind `email`"),
        (SOURCE + MAIL + "      to: me\n      format: exe", "Line 14: `format` must be pdf or"),
        (SOURCE + "# password: hunter22", "Line 9: Remove what looks like a password"),
    ],
    ids=lambda value: value[:40] if value.startswith("Line") else "",
)
def test_a_teams_recipe_is_checked_on_save(owner, source, fault):
    with pytest.raises(InvalidRecipe) as caught:
        services.create(owner, source)
    assert str(caught.value).startswith(fault)
    assert not Workflow.objects.exists()


def test_one_that_has_become_invalid_is_shown_with_its_fault_and_cannot_run(owner, pages, api):
    Workflow.objects.create(team=owner.team, slug="old", source=SOURCE.replace("cmo", "gone"))
    assert "old" not in catalogue.recipes_of(owner.team)
    assert "Line 7: There is no agent" in pages("workflows").text
    assert "cannot run until" in pages("workflow-run", {"nonce": "1"}, recipe_id="old").text
    assert send(api(owner), "post", "/workflows/old/run", {}).status_code == 409


def test_a_teams_own_phrase_beats_a_shipped_one_for_that_team_alone(owner, outsider):
    services.create(owner, SOURCE)
    assert Roster.of(owner.team).triggered_by("Pricing review") == "workflow:tagline"
    assert Roster.of(outsider.team).triggered_by("Pricing review") == "workflow:pricing-review"


def test_the_editor_opens_on_a_valid_example_or_on_a_copy(owner, pages):
    assert services.check(owner, pages("workflow-new").context["form"]["source"].value())
    assert "name: Pre-mortem" in pages("workflow-new", query="?from=pre-mortem").text


def test_the_editor_shows_the_line_at_fault_and_keeps_the_text(pages):
    typed = SOURCE.replace("cmo", "cfo").replace("\n", "\r\n")
    page = pages("workflow-new", {"source": typed}).text
    assert 'data-line="7"' in page
    assert "<pre>agent: cfo</pre>" in page
    assert typed in page


def test_an_edit_of_an_old_version_is_kept_but_not_saved(owner, pages):
    services.create(owner, SOURCE)
    services.update(owner, "tagline", SOURCE + "# theirs")
    page = pages("workflow-edit", {"source": SOURCE + "# mine", "version": 1}, recipe_id="tagline")
    assert "Someone changed" in page.text
    assert "# mine" in page.text
    assert 'name="version" value="2"' in page.text
    assert services.get(owner, "tagline").source.endswith("# theirs")


def test_the_form_asks_for_the_slots_and_starts_one_run(owner, pages, standin):
    services.create(owner, SOURCE)
    answers = {"nonce": "1", "request": "Keep it short"}
    assert "Keep it short" in pages("workflow-run", answers, recipe_id="tagline").text
    for _ in range(2):
        reply = pages("workflow-run", answers | {"slot-product": "Tees"}, recipe_id="tagline")
    run = Run.objects.get()
    assert reply.url == run.get_absolute_url()
    assert run.snapshot.inputs == {"slots": {"product": "Tees"}}


def test_the_graph_says_in_words_what_follows_what(pages):
    page = pages("workflow", recipe_id="pre-mortem").text
    for words in ("CMO, Sales Planner, Project Manager", "After The call.", "is “test first”"):
        assert words in page


def test_a_long_recipes_card_shows_its_rounds(pages):
    cards = pages("workflows").text
    assert "Creative and sales" in cards and "Brief for the CMO" not in cards
    assert "Brief for the CMO" in pages("workflow", recipe_id="executive-team").text


def test_the_list_takes_as_many_queries_for_many_as_for_one(
    owner, pages, django_assert_num_queries
):
    services.create(owner, SOURCE)
    pages("workflows")
    with django_assert_num_queries(99, exact=False) as one:
        pages("workflows")
    count = len(one)
    for _ in range(4):
        services.create(owner, SOURCE)
    with django_assert_num_queries(count):
        assert "tagline-5" in pages("workflows").text


def test_the_api_copies_changes_runs_and_deletes_and_all_is_audited(owner, api, standin):
    client = api(owner)
    source = client.get("/api/v1/workflows/weekly-priorities").json()["source"]
    copy = send(client, "post", "/workflows", {"source": source}).json()
    assert (copy["id"], copy["maxCost"], copy["shipped"]) == ("weekly-priorities-2", 0.3, False)
    path = f"/workflows/{copy['id']}"
    assert send(client, "put", path, {"source": SOURCE, "version": 1}).json()["version"] == 2
    assert "Which product" in send(client, "post", f"{path}/run", {}).json()["error"]["message"]
    assert send(client, "post", f"{path}/run", {"slots": {"typo": "x"}}).status_code == 422
    assert send(client, "post", f"{path}/run", {"slots": {"product": "Tees"}}).status_code == 202
    assert send(client, "delete", path).status_code == 204
    assert Run.objects.get().title == "Tagline: Tees"
    audited = AuditEntry.objects.filter(target=copy["id"]).values_list("action", flat=True)
    assert set(audited) == {"workflow.created", "workflow.changed", "workflow.deleted"}


def test_only_its_author_and_admins_change_a_workflow(owner, teammate, api):
    theirs, own = services.create(owner, SOURCE).id, services.create(teammate, SOURCE).id
    change = {"source": SOURCE}
    assert send(api(teammate), "put", f"/workflows/{theirs}", change).status_code == 403
    assert send(api(teammate), "delete", f"/workflows/{theirs}").status_code == 403
    assert send(api(teammate), "put", f"/workflows/{own}", change).status_code == 200
    assert send(api(owner), "delete", f"/workflows/{own}").status_code == 204
    assert send(api(owner), "put", "/workflows/pre-mortem", change).status_code == 409


def test_the_recipe_in_the_manual_is_valid(owner, settings):
    manual = (settings.PROMPTS_DIR.parent / "docs" / "workflows.md").read_text()
    assert services.check(owner, manual.split("```yaml")[1].split("```")[0]).result == "letter"
