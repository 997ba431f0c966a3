import asyncio

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from platformdirs import user_cache_path
from pytest_django.asserts import assertContains, assertNotContains

from apps.core.errors import Refusal
from apps.core.processes import Pool
from apps.exports import searching, shares
from apps.exports.models import Audience
from apps.knowledge import outcomes
from apps.knowledge.models import Document, Passage, Subject
from apps.knowledge.search import find, finding, index, keywords, meaning, past_runs, startup, tools
from apps.runs import search as run_search
from apps.runs import services as runs
from apps.runs.models import Run
from apps.runs.recipes import Recipe
from apps.runs.tools import stored_uses
from apps.strategy import editing
from apps.strategy.document import Part
from commandcenter.standin import Rule
from tests.support.engine import execute

pytestmark = pytest.mark.usefixtures("standin")

JSON = "application/json"


@pytest.fixture(params=[finding.MOST_LISTED, -1], ids=["few", "many"])
def few_or_many(request, monkeypatch):
    """What a person may read is listed if it is little, and otherwise checked at each match."""
    monkeypatch.setattr(finding, "MOST_LISTED", request.param)


def file(member, name, *pages, shared=False):
    about = {"team": member.team, "owner": member.user, "status": "ready", "shared": shared}
    document = Document.objects.create(name=name, media_type="text/plain", size=1, **about)
    index.put(document, [(f"page {n}", text) for n, text in enumerate(pages, 1)])
    return document


def finished(member, title="Hoodie drop", listed=True):
    steps = [{"key": key, "title": key, "agent": "cmo"} for key in ("notes", "answer")]
    steps = [step | {"instruction": "Write."} for step in steps]
    recipe = Recipe.model_validate({"id": "two", "name": "Two", "steps": steps, "result": "answer"})
    run = runs.start(member, title, recipe, runs.Options(listed=listed))
    for step in run.steps.all():
        step.status = "completed"
        step.text = {"notes": "Payroll is tight", "answer": "Print 200 in Porto"}[step.key]
        step.save()
    Run.objects.filter(pk=run.pk).update(status="completed")
    run_search.index(run)
    return runs.get(member, run.pk)


def found(member, query, **options):
    return [(hit.kind, hit.title) for hit in find(member, query, **options)]


def test_accents_scripts_plurals_and_identifiers_are_found(owner):
    pages = {
        "Le CAFÉ d’Évora": ["cafe", "ÉVORA", "e\u0301vora"],
        "Straße in Łódź": ["strasse", "lodz"],
        "東京都の売上は好調": ["東京", "売上", "都"],
        "서울에서 판매했다": ["서울"],
        "किताब की बिक्री": ["किताब"],
        "ยอดขายเสื้อ": ["เสื้อ"],
        "def getUserName(parse_HTTPHeader)": ["getUserName", "get_user_name", "user", "http"],
        "Two hoodies for $2,400\0": ["hoodie", "2400", "what about the hoodies?"],
    }
    file(owner, "Notes", *pages)
    for number, queries in enumerate(pages.values(), 1):
        for query in queries:
            assert [hit.locator for hit in find(owner, query)] == [f"page {number}"], query


def test_what_a_person_types_is_never_query_syntax(owner):
    file(owner, "Notes", "alpha", "beta")
    for query in ("alpha NOT beta", "alpha & !beta", '"alpha" -beta', "words:alpha ^beta*"):
        assert len(find(owner, query)) == 2, query

    @examples(max_examples=30)
    @given(st.text("'\"\\*:&|!()<->%_\0 aé東ำ⅞"))
    def harmless(query):
        assert not find(owner, query)
        assert not runs.history(owner, query=query)

    harmless()
    with pytest.raises(Refusal, match="Shorten"):
        find(owner, "a" * 1001)


@examples(max_examples=30)
@given(st.lists(st.sampled_from(["word ", "x" * 700, "\n\n", ". ", "東" * 300]), max_size=30))
def test_cutting_loses_nothing(pieces):
    passages = list(index.cut(text := "".join(pieces)))
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(len(passage) <= index.PASSAGE_LENGTH for passage in passages)


def test_rare_words_and_whole_matches_lead_and_no_file_fills_the_list(owner, monkeypatch):
    monkeypatch.setattr(keywords, "COMMON", 3)
    long = file(owner, "Long", *["cotton"] * 6, "cotton price", *["price"] * 6, "price", "cotton")
    file(owner, "Short", "zeppelin")
    assert find(owner, "cotton price").hits[0].locator == "page 7"
    assert found(owner, "cotton zeppelin") == [("file", "Short"), *[("file", "Long")] * 3]
    assert set(found(owner, "cotton zeppelin", within=[long.pk])) == {("file", "Long")}
    assert not find(owner, "cotton", within=[])


@pytest.mark.usefixtures("few_or_many")
def test_files_are_found_only_while_they_are_shared_and_exist(owner, teammate, outsider):
    document = file(owner, "Lease", "zeppelin", shared=True)
    assert found(teammate, "zeppelin") == [("file", "Lease")]
    assert not find(outsider, "zeppelin", within=[document.pk])
    Document.objects.update(shared=False)
    assert (len(find(teammate, "zeppelin")), len(find(owner, "zeppelin"))) == (0, 1)
    Document.objects.get().delete()
    index.put(document, [("", "A reader that finished late")])
    assert not Passage.objects.exists()


@pytest.mark.usefixtures("few_or_many")
def test_a_teammate_finds_only_the_shared_part_of_a_run(owner, teammate):
    run = finished(owner)
    outcomes.record(owner, run.pk, "We sold 140")
    shares.create(owner, run, Part.FULL, Audience.LINK, None)
    assert found(owner, "payroll") == [("run", "Hoodie drop")]
    assert not find(teammate, "porto payroll sold")

    share = shares.create(owner, run, Part.STRATEGY, Audience.TEAM, None)
    editing.edit(owner, run.pk, "answer", "Print 300 in Braga")
    assert [hit.url for hit in find(teammate, "porto")] == [share.get_absolute_url()]
    assert not find(teammate, "payroll sold braga")
    assert (len(find(owner, "braga")), len(find(owner, "porto"))) == (1, 0)

    Subject.objects.filter(kind="share").delete()  # as before an upgrade
    searching.add_missing()
    assert find(teammate, "porto")
    shares.revoke(owner, share.pk)
    assert not find(teammate, "porto")
    runs.delete(owner, run.pk)
    assert not Passage.objects.exists()


def test_chat_is_never_indexed(owner):
    turn = finished(owner, listed=False)
    assert not (past_runs.read_next() or find(owner, "porto"))
    with pytest.raises(Refusal, match="Only a completed run"):
        outcomes.record(owner, turn.pk, "Sold out")


def test_the_runs_page_finds_part_of_a_word(owner, teammate):
    run, _ = finished(owner, "Sweatshirt drop"), finished(teammate, "Sweatshirt drop")
    for query in ("shirt", "roll", "SHIRT orto"):
        assert list(runs.history(owner, query=query)) == [run]


@pytest.mark.parametrize(("scanned", "many"), [(0, 1), (0, 100), (100, 100)])
def test_the_runs_page_finds_the_same_among_few_or_many(
    owner, teammate, monkeypatch, scanned, many
):
    monkeypatch.setattr(run_search, "SCANNED", scanned)
    monkeypatch.setattr(run_search, "MANY", many)
    monkeypatch.setattr(run_search, "DEEPEST", 1)
    run, _ = finished(owner), finished(teammate)
    queued = runs.start(owner, "Porto shop", runs.agent_recipe(owner, "cmo"))
    runs.rename(owner, run.pk, "Été 東京店")
    for query, expected in {"port": [queued, run], "ete 東京 pay": [run], "hoodie": []}.items():
        assert list(runs.history(owner, query=query)) == expected
    assert list(runs.history(owner, query="porto", status="queued")) == [queued]


def test_outcomes_are_recorded_found_and_deleted_by_page_and_api(owner, client, api):
    run, rest = finished(owner), api(owner)
    client.force_login(owner.user)
    page, route = run.get_absolute_url(), f"/api/v1/tasks/{run.pk}/outcomes"
    saved = client.post(f"{page}outcomes/", {"text": "We sold <b>140</b> of 200"}, follow=True)
    assertContains(saved, "We sold &lt;b&gt;140")
    assertContains(client.post(f"{page}outcomes/", {"text": "x" * 4001}), "x" * 4001, 1, 422)
    assert rest.post(route, {"text": " "}, content_type=JSON).status_code == 422
    second = rest.post(route, {"text": "Nine were returned"}, content_type=JSON).json()
    assert rest.get(route).json()["count"] == 2

    results = client.get(f"/t/{owner.team.slug}/search/", {"q": "sold"})
    assertContains(results, "We <mark>sold</mark> &lt;b&gt;140")
    assertContains(results, "keyword only")
    answer = rest.get("/api/v1/search", {"q": "returned porto", "kind": "outcome"}).json()
    assert [hit["id"] for hit in answer["hits"]] == [second["outcomeId"]]
    assert (answer["byMeaning"], "keyword only" in answer["note"]) == (False, True)
    assert rest.get("/api/v1/search", {"q": "a", "kind": "chat"}).status_code == 422
    rest.delete(f"/api/v1/outcomes/{second['outcomeId']}")
    assert not find(owner, "returned")
    for query in ("", "sold", "porto"):
        assert "We sold <b>140" in tools.past(owner, query).text
    assert not tools.past(owner, "zeppelin").sources


def test_an_agent_gets_records_and_outcomes_with_their_sources(transactional_db, owner, standin):
    earlier, lease = finished(owner), file(owner, "Lease.pdf", "Cover", "The deposit is 900")
    outcomes.record(owner, earlier.pk, "We sold 140 of 200")
    asyncio.run(startup.read_finished_runs())
    assert Passage.objects.filter(subject__key=earlier.pk, text="Print 200 in Porto").exists()
    calls = [("search_records", {"query": "deposit"}), ("get_past_runs", {"query": "hoodies"})]
    reply = Rule(when=["The deposit is 900", "We sold 140 of 200"], reply="Print 150")
    standin.script(Rule(calls=calls), reply)
    run = execute(runs.start(owner, "Plan the next", runs.agent_recipe(owner, "cmo")))
    assert run.steps.get().text == "Print 150"
    assert [(s.url, s.locator) for use in stored_uses(run.pk) for s in use.sources] == [
        (lease.get_absolute_url(), "page 2"),
        (earlier.get_absolute_url(), ""),
    ]


def test_only_an_admin_downloads_and_a_failure_says_what_to_do(
    owner, teammate, api, client, settings, tmp_path
):
    (tmp_path / "taken").touch()
    settings.EMBEDDING_MODEL_DIR = tmp_path / "taken"
    client.force_login(teammate.user)
    assertNotContains(client.get(f"/t/{owner.team.slug}/search/"), "Download (90 MB)")
    assert api(teammate).post("/api/v1/search/model").status_code == 403
    failure = api(owner).post("/api/v1/search/model")
    assertContains(failure, "EMBEDDING_MODEL_DIR", status_code=502)


def test_the_real_model_finds_by_meaning_and_obeys_sharing(owner, teammate, settings, monkeypatch):
    settings.EMBEDDING_MODEL_DIR = user_cache_path("commandcenter-tests") / "model"
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "120")  # one of many years overflows its client
    monkeypatch.setattr(meaning, "_downloads", Pool(size=1, idle_seconds=0))
    try:
        call_command("downloadmodel")
    except CommandError as failure:
        assert "could not be downloaded" in str(failure)
        pytest.skip(str(failure))
    monkeypatch.setattr(meaning, "pool", Pool(size=1, idle_seconds=30))
    file(owner, "A", "Our landlord raised the monthly lease to 2,400", shared=True)
    file(owner, "B", *["The supplier ships cotton in six weeks"] * 5, "We sold 140 hoodies")
    assert "still being read" in find(owner, "rent").note
    while meaning.embed_next():
        assert found(owner, "how much is the rent") == [("file", "A")]
    hits = find(owner, "sweatshirt sales")
    assert (hits.hits[0].locator, hits.by_meaning, hits.note) == ("page 6", True, "")
    assert not find(owner, "giraffe")
    assert (len(find(teammate, "rent")), len(find(teammate, "sweatshirt sales"))) == (1, 0)
    Document.objects.update(shared=False)
    assert not find(teammate, "rent")

    # Another server process holds its own vectors, and is told of no deletion.
    first = meaning.pool
    monkeypatch.setattr(meaning, "pool", Pool(size=1, idle_seconds=1))
    assert found(owner, "rent") == [("file", "A")]
    Document.objects.get(name="A").delete()
    file(owner, "C", "A giraffe at the zoo")
    meaning.embed_next()
    monkeypatch.setattr(meaning, "pool", first)
    assert (found(owner, "rent"), found(owner, "tall animal")) == ([], [("file", "C")])

    settings.EMBEDDING_MODEL_DIR /= "missing"
    monkeypatch.setattr(meaning, "is_ready", lambda: True)
    hits = find(owner, "giraffe")
    assert (len(hits), hits.by_meaning, "failed" in hits.note) == (1, False, True)
