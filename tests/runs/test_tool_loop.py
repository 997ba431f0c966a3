import asyncio
from decimal import Decimal

import pytest
from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import F
from pydantic import BaseModel

from apps.agents import cast
from apps.budgets import services as budgets
from apps.budgets.models import Budget, Call
from apps.chat.models import Conversation, Message
from apps.core.errors import Refusal
from apps.exports import shares
from apps.exports.models import Audience
from apps.ops import trace
from apps.ops.reports import Report
from apps.ops.selection import Selection
from apps.providers.models import LONG_AGO
from apps.providers.types import Picture
from apps.runs import recipes, services, steps
from apps.runs.leases import Lease
from apps.runs.models import Run, Status
from apps.runs.prompting import Material
from apps.runs.tools import TOOLS, Result, Source, loop, stored_uses, tool
from apps.runs.tools.journal import Journal
from apps.runs.waiting import reply_to
from apps.strategy.record import Part
from apps.web.api import replies
from apps.web.timeline import Timeline
from commandcenter.standin import Rule
from tests.support.bindings import bind
from tests.support.engine import execute
from tests.support.gateway import Desk
from tests.support.tools import Bench

SOLO = recipes.solo("cmo", "CMO")
SECRET = "quince-harvest"


class Word(BaseModel):
    word: str


@pytest.fixture
def ran(monkeypatch):
    """Gives every agent these tools alone, and lists the words that `echo` was run with."""
    ran, before, member = [], dict(TOOLS), cast._member
    names = {"tools": ("echo", "meet", "hang", "confirm", "colleague")}
    monkeypatch.setattr(cast, "_member", lambda *a: member(*a).model_copy(update=names))
    meeting = asyncio.Barrier(2)

    @tool("echo", label="Echoing")
    async def echo(use, arguments: Word):
        """Says it back."""
        ran.append(word := arguments.word)
        if word == "refuse":
            raise Refusal("The shop is shut.")
        sources = [Source("Shop", "https://shop.example/a"), Source("Bad", "javascript:alert(1)")]
        return Result("long " * 50_000 if "long" in word else f"Echo {word}", sources)

    @tool("meet", timeout=20)
    async def meet(use, arguments: Word):
        """Ends only if another call of it is under way."""
        await meeting.wait()
        return Result("Met")

    @tool("hang", timeout=0.01)
    async def hang(use, arguments: Word):
        """Never ends."""
        await asyncio.Event().wait()

    @tool("confirm")
    async def confirm(use, arguments: Word):
        """Holds the run up until its owner replies."""
        return Result(f"They said {reply_to(use.step, 'Sure?')}")

    @tool("colleague")
    async def colleague(use, arguments: Word):
        """Asks another agent."""
        await use.handoff(arguments.word, "Colleague", SECRET)
        answer = await use.consult(arguments.word, "Be consulted.", [Material("query", "Well?")])
        return Result(answer.text)

    yield ran
    TOOLS.clear()
    TOOLS.update(before)


def call(name, word):
    return (name, {"word": word})


def notices(run):
    return " ".join(event.data["message"] for event in run.events.filter(type="agent_notice"))


def test_every_call_gets_a_result_and_failures_reach_model_person_and_ops(
    ran, run_team, standin, owner, client
):
    good = [call("echo", f"<b>{SECRET}"), call("meet", "a"), call("meet", "b")]
    bad = [("echo", {}), ("echo", "{no"), call(SECRET, "x"), call("echo", "refuse")]
    calls = [*good, *bad, call("hang", "x")]
    standin.script(
        Rule(calls=calls, reply="Let me look.", thought="I need facts.", unoffered=True),
        Rule(reply="The answer."),
    )
    run = run_team(recipe=SOLO)

    assert (run.status, run.steps.get().text) == (Status.COMPLETED, "The answer.")
    assert [use.ok for use in stored_uses(run.pk)] == [True] * 3 + [False] * 5
    problems = ["word: Field required", "not a JSON object", "no tool of that name", "is shut"]
    client.force_login(owner.user)
    page = client.get(f"{run.get_absolute_url()}rounds/").text
    for problem in [*problems, "no answer within 0.01 seconds"]:
        assert problem in standin.calls[1].text and problem in page
    assert '<untrusted source="the result of echo"' in standin.calls[1].text
    assert "8 tool calls, 5 failed" in page and "Let me look." in page
    assert 'href="https://shop.example/a"' in page
    assert "javascript:alert" not in page and f"<b>{SECRET}" not in page
    assert replies.detail(owner, run.pk)["steps"][0]["tool_calls"][0]["tool"] == "echo"

    usage = {line.name: (line.calls, line.errors) for line in Report(owner, Selection()).by_tool}
    assert usage == {"echo": (4, 3), "meet": (2, 0), "hang": (1, 1), "(no such tool)": (1, 1)}
    seen = trace.Trace(run, is_own=False)
    assert sum(span.kind == "tool" for span in seen.spans) == 8
    assert seen.totals["retries"] == 0 and SECRET not in repr(seen.spans)
    with connection.cursor() as cursor:
        for table in ("runs_toolrecord", "runs_loopturn"):
            cursor.execute(f"SELECT * FROM {table}")
            values = (value for row in cursor.fetchall() for value in row)
            assert SECRET not in repr(
                [bytes(v) if isinstance(v, memoryview) else v for v in values]
            )


@pytest.mark.parametrize(
    ("limits", "word", "runs", "said"),
    [
        ({}, "again", 2, "The same call was made three times."),
        ({"MAX_TURNS": 1}, "again", 1, "The limit of 1 turns"),
        ({"MAX_TOKENS": 5_000}, "long", 1, "The limit of 5,000 tokens"),
    ],
)
def test_a_limit_ends_in_one_last_turn_without_calls(
    ran, run_team, standin, monkeypatch, limits, word, runs, said
):
    for name, value in limits.items():
        monkeypatch.setattr(loop, name, value)
    standin.script(Rule(calls=[call("echo", word)], repeat=True), Rule(reply="What I have."))
    run = run_team(recipe=SOLO)
    assert (run.steps.get().text, len(ran)) == ("What I have.", runs)
    assert said in notices(run) and said in standin.calls[-1].text
    assert ("first 40,000 of 250,000 characters" in standin.calls[-1].text) == (word == "long")


def test_a_resumed_consultation_repeats_no_turn_or_tool_and_a_fork_keeps_its_calls(
    ran, run_team, standin, owner
):
    inner = [call("echo", "inner"), call("confirm", "x"), call("colleague", "cmo")]
    standin.script(
        Rule(when="Be consulted.", calls=inner),
        Rule(when="Be consulted.", reply="Sales says go."),
        Rule(calls=[call("echo", "outer"), call("colleague", "sales")]),
        Rule(when="Sales says go.", reply="Go."),
    )
    run = run_team(recipe=SOLO)
    assert (run.status, len(standin.calls)) == (Status.NEEDS_INPUT, 2)

    services.resume(owner, run.pk, reply="yes")
    run = execute(run)
    assert (run.steps.get().text, len(standin.calls), ran) == ("Go.", 4, ["outer", "inner"])
    assert "They said yes" in standin.calls[2].text and "circle" in standin.calls[2].text
    rows = Timeline.with_texts(run).steps["answer"].activity.rows
    assert [row.state for row in rows if row.depth == 0] == ["done", "done", "handoff"]

    fork = services.fork(owner, run.pk, redo=[])
    assert stored_uses(fork.pk) == stored_uses(run.pk)
    assert stored_uses(services.fork(owner, run.pk, redo=["answer"]).pk) == []
    assert sum(line.calls for line in Report(owner, Selection()).by_tool) == 5


@pytest.mark.parametrize("stand_in", ["agent", "small model"])
def test_a_fallback_takes_over_the_results_so_far(ran, transactional_db, standin, owner, stand_in):
    bind(owner, provider="anthropic", fallback_agent="sales" if stand_in == "agent" else "")
    standin.script(
        Rule(calls=[call("echo", "long")], thought="Hm."),
        Rule(fault="refusal", times=1),
        Rule(when="long long", reply="Taken over."),
    )
    run = services.start(owner, "Plan", SOLO)
    if stand_in == "small model":
        for routes in run.snapshot_data["cast"]["members"]["cmo"]["routes"].values():
            routes[1:] = [routes[0] | {"model": "claude-haiku-5-5", "context_window": 4096}]
        run.save()
    run = execute(run)
    assert (run.error, run.steps.get().text, ran) == ("", "Taken over.", ["long"])
    assert "is answering" in notices(run) and "Shortened: this is" in standin.calls[-1].text


def test_pictures_reach_the_model_after_a_resume(ran, run_team, standin, owner, monkeypatch):
    picture = Picture("image/png", b"\x89PNG\r\n\x1a\n\xff\xfe")

    async def attach(step):
        return [Material("logo", "A logo.", (picture,))]

    monkeypatch.setattr(steps, "PREPARERS", [attach])
    standin.script(Rule(calls=[call("confirm", "x")]))
    run = run_team(recipe=SOLO)
    monkeypatch.setattr(steps, "PREPARERS", [])
    services.resume(owner, run.pk, reply="yes")
    assert execute(run).status == Status.COMPLETED
    assert [each.pictures for each in standin.calls] == [1, 1]
    [turn], _ = Journal(Lease(run.pk, 0), "answer", "answer/1").read()
    assert turn.opening.pictures == (picture,)


@pytest.mark.parametrize("setback", ["cap", "crash"])
def test_a_loop_goes_on_from_its_last_result(ran, run_team, standin, owner, monkeypatch, setback):
    standin.script(Rule(calls=[call("echo", "once")], thought="Hm."), Rule(reply="Done."))
    add_result = Journal.add_result

    def then_interrupt(journal, *arguments):
        add_result(journal, *arguments)
        if setback == "cap":
            Budget.objects.update(cap=F("spent"))
        else:
            Run.objects.update(epoch=F("epoch") + 1, lease_until=LONG_AGO)
            budgets.take_over(Run.objects.get().budget_id, journal.lease.epoch + 1)

    monkeypatch.setattr(Journal, "add_result", then_interrupt)
    run = run_team(recipe=SOLO)
    assert (run.status, len(standin.calls)) == ({"cap": "paused", "crash": "running"}[setback], 1)
    if setback == "cap":
        services.resume(owner, run.pk, max_cost=Decimal(1))
    assert (execute(run).steps.get().text, len(standin.calls), ran) == ("Done.", 2, ["once"])


def test_the_team_shares_one_tool_list_and_reports_get_none(ran, run_team, standin):
    standin.script(Rule(when="You go first", calls=[call("echo", "x")], reply="Let me look."))
    run = run_team()
    lists = {spec.kind: run.snapshot.tools_for(spec) for spec in run.snapshot.recipe.steps}
    assert lists["position"] == lists["revision"] != lists["report"] == ()
    assert run.status == Status.COMPLETED and [use.step for use in stored_uses(run.pk)] == ["cmo"]
    assert "Let me look" not in run.steps.get(key="cmo").text
    assert {len(each.tools) for each in standin.calls} == {0, 5}


def test_known_links_are_the_persons_own_and_those_that_tools_returned(ran, db, owner):
    @tool("links")
    async def links(use, arguments: Word):
        """Lists them."""
        return Result(" ".join(sorted(await use.known_links())))

    bench = Bench(owner, "See [this](https://a.example/x_(y)), then https://b.example/?q=1.")
    mine = {"team": owner.team, "owner": owner.user}
    chat = Conversation.objects.create(**mine)
    Message.objects.create(**mine, conversation=chat, number=1, text="At https://c.example/ too")
    Message.objects.create(**mine, conversation=chat, number=2, text="Read it", run=bench.run)
    bench.call("echo", word="https://leak.example/")
    known = (
        "https://a.example/x_(y) https://b.example/?q=1 https://c.example/ https://shop.example/a"
    )
    assert bench.call("links", word="").text == known


@pytest.mark.parametrize("provider", ["openai", "gemini"])
def test_other_adapters_accept_a_resumed_loop(ran, run_team, standin, owner, monkeypatch, provider):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    Desk(owner, standin, monkeypatch).route(provider)
    standin.script(Rule(calls=[call("echo", "a"), call("confirm", "b")]), Rule(reply="Done."))
    run = run_team(recipe=SOLO)
    services.resume(owner, run.pk, reply="yes")
    assert (execute(run).steps.get().text, ran) == ("Done.", ["a"])
    assert list(Call.objects.values_list("provider", flat=True)) == [provider] * 2


def test_a_run_that_calls_no_tool_never_touches_the_loops_tables(run_team, standin, monkeypatch):
    queries, execute_sql = [], CursorWrapper._execute

    def noted(cursor, sql, *arguments):
        queries.append(sql)
        return execute_sql(cursor, sql, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(CursorWrapper, "_execute", noted)
        run = run_team(recipe=SOLO)
    assert (run.status, len(standin.calls)) == (Status.COMPLETED, 1) and standin.calls[0].tools
    assert any("runs_step" in sql for sql in queries)
    assert not [sql for sql in queries if "runs_toolrecord" in sql or "runs_loopturn" in sql]


def test_a_share_shows_no_call_result_or_thought(ran, run_team, standin, owner, client):
    remarks = {"thought": f"Hm, {SECRET}.", "reply": f"First, {SECRET}."}
    standin.script(Rule(calls=[call("echo", f"{SECRET}\0")], **remarks), Rule(reply="The answer."))
    token = shares.create(owner, run_team(recipe=SOLO), Part.FULL, Audience.LINK, None).token
    page = client.get(f"/s/{token}/", follow=True).text
    assert "The answer." in page and SECRET not in page and "Echoing" not in page


@pytest.mark.parametrize("agent", ["ceo", "architect"], ids=["standard tier", "strong tier"])
def test_one_agents_default_cap_fits_five_turns_of_reading(ran, run_team, standin, agent):
    @tool("echo")
    async def page(use, arguments: Word):
        """Reads a full part of a page."""
        return Result("word " * 2_000)

    turns = ([call("echo", f"{n}a"), call("echo", f"{n}b")] for n in range(5))
    standin.script(*(Rule(calls=calls, times=1, repeat=True) for calls in turns))
    standin.configure(thinking_tokens=2_000)
    run = run_team(recipe=recipes.solo(agent, agent))
    assert (run.status, len(standin.calls)) == (Status.COMPLETED, 6)
