import json
from dataclasses import replace
from decimal import Decimal

import pytest
from pydantic import BaseModel, Field, create_model

from apps.budgets.errors import CapReached
from apps.budgets.models import Budget
from apps.core.errors import Refusal
from apps.providers import metered, searching, toolschemas
from apps.providers.adapters.chat import Chat
from apps.providers.errors import CallFailed
from apps.providers.types import Message, Picture, Source, ToolResult, ToolSpec
from commandcenter.standin import Rule
from commandcenter.standin.schemas import strict_problems
from tests.support.gateway import prompt_of

PROVIDERS = ["anthropic", "openai", "gemini", "groq", "xai", "ollama"]
PNG = Picture("image/png", b"\x89PNG\r\n\x1a\n" + bytes(40))
PAGES = [
    {"url": "https://a.example/", "title": "A"},
    {"url": "https://b.example/", "title": "B", "snippet": "Tees sell."},
]


class Costing(BaseModel):
    cost: float = Field(gt=0)
    note: str | None = None


class Verdict(BaseModel):
    price: int


class Tree(BaseModel):
    branches: list[Tree]


CALC = ToolSpec("calc", "Works out a price.", Costing.model_json_schema())
STOCK = ToolSpec("stock", "Counts stock.", {"type": "object"})


def with_tools(**options):
    return replace(prompt_of(**options), tools=(CALC, STOCK))


def observed(prompt, answer, text="It came to 27."):
    results = tuple(ToolResult(call.id, text, call.name == "stock") for call in answer.calls)
    stored = replace(answer.message, replay=json.loads(json.dumps(answer.replay, sort_keys=True)))
    return replace(
        prompt, messages=(*prompt.messages, stored, Message("user", "", results=results))
    )


def route_to(desk, provider):
    return desk.route(provider).model_copy(update={"context_window": 32_000})


def code_of(work):
    with pytest.raises(CallFailed) as raised:
        work()
    return raised.value.code


def test_every_provider_calls_in_parallel_reads_the_results_and_ends_in_a_typed_answer(desk):
    desk.standin.script(
        Rule(calls=[("calc", {"cost": 9}), ("stock", {})], thought="Cost first."),
        Rule(calls=[("calc", '{"cost": ')], reply="Once more."),
        Rule(when="It came to 27.", after="stock", reply={"price": 27}),
    )
    for provider in PROVIDERS:
        route, prompt = route_to(desk, provider), with_tools(schema=Verdict)
        first = desk.ask(prompt, route)
        made = [(call.name, json.loads(call.arguments)) for call in first.calls]
        assert (made, first.value) == ([("calc", {"cost": 9}), ("stock", {})], None)
        assert first.thinking == ("" if provider in ("gemini", "ollama") else "Cost first.")
        second = desk.ask(prompt := observed(prompt, first), route)
        assert (second.text, second.calls[0].arguments) == ("Once more.", '{"cost": ')
        assert desk.ask(observed(prompt, second), route).value == Verdict(price=27)
        sent = json.dumps(desk.standin.calls[-1].body)
        states = sent.count('signature"') + sent.count('"encrypted_content":')
        assert states == (2 if provider in PROVIDERS[:3] else 0)
        assert "skip_thought" not in sent
    for ours, theirs in zip(desk.calls, desk.standin.calls, strict=True):
        assert ours.cost == theirs.cost <= ours.held
    assert len(desk.calls) == 3 * len(PROVIDERS)


def test_a_loop_survives_a_change_of_provider_or_prompt_and_a_ban_on_calls(desk):
    desk.standin.script(Rule(calls=[("calc", {"cost": 9})], repeat=True), Rule(reply="Done."))
    prompt = with_tools()
    for provider in (*PROVIDERS[:4], "anthropic"):
        prompt = observed(prompt, desk.ask(prompt, desk.route(provider)))
    assert desk.ask(replace(prompt, shared="A new canon.")).calls
    for provider in PROVIDERS:
        answer = desk.ask(replace(prompt, may_call=False), route_to(desk, provider))
        assert (answer.text, answer.calls) == ("Done.", ())
    assert {call.outcome for call in desk.standin.calls} == {"completed"}


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_later_rounds_read_earlier_ones_from_the_cache(desk, provider):
    desk.standin.script(Rule(calls=[("calc", {"cost": 9})], repeat=True))
    prompt = with_tools(text="A long brief. " * 2000)
    for _ in range(3):
        prompt = observed(prompt, desk.ask(prompt, desk.route(provider)))
    first, _, third = desk.calls
    assert first.cache_write_tokens == 0
    assert third.cached_tokens > 7000
    assert third.cost < first.cost / 5


def test_calls_from_a_failed_or_cut_response_are_never_returned(desk):
    for provider, fault in [
        ("anthropic", "bad_call"),
        ("groq", "bad_call"),
        *((name, "token_limit") for name in PROVIDERS[:3]),
    ]:
        bad = Rule(calls=[("stock", {})], fault=fault, times=1)
        desk.standin.script(bad, Rule(calls=[("calc", {"cost": 9})]), first=True)
        answer = desk.ask(with_tools(), desk.route(provider))
        assert [call.name for call in answer.calls] == ["calc"]
        assert [call.outcome for call in desk.standin.calls[-2:]] == [fault, "completed"]


def test_a_model_that_cannot_use_tools_or_summarise_still_answers(desk, monkeypatch):
    assert desk.ask(with_tools(), desk.route("ollama", model="gemma3")).text
    assert desk.ask(with_tools(schema=Verdict), desk.route("ollama")).value
    assert desk.notices == [
        "gemma3 cannot use tools, so it is answering without them.",
        "llama3.2:3b has too small a context window for tools, so it is answering without them.",
    ]
    route = desk.route("openai")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unverified")
    assert desk.ask(with_tools(), route).text
    assert [call.outcome for call in desk.standin.calls[-2:]] == ["rejected", "completed"]


def test_a_repair_keeps_the_results_and_calls_nothing(desk):
    desk.standin.script(
        Rule(calls=[("calc", {"cost": 9})]),
        Rule(when=("could not be used", "It came to 27."), reply={"price": 27}),
        Rule(when="could not be used", calls=[("stock", {})]),
        Rule(reply="About thirty."),
    )
    for route in (desk.route("anthropic"), desk.route("groq")):
        prompt = with_tools(schema=Verdict)
        assert desk.ask(observed(prompt, desk.ask(prompt, route)), route).value.price == 27
    route = route_to(desk, "ollama")
    assert desk.ask(observed(prompt, desk.ask(prompt, route)), route).value.price == 27
    assert "response_format" in desk.standin.calls[-1].body


def test_anthropic_takes_as_many_tools_as_an_executive_has_at_the_first_try(desk):
    tools = tuple(replace(CALC, name=f"calc{n}") for n in range(12))
    assert desk.ask(replace(prompt_of(schema=Verdict), tools=tools)).value
    [call] = desk.standin.calls
    assert len(call.tools) == 12


def test_a_schema_too_large_to_compile_is_shown_and_the_loop_keeps_its_thinking(desk):
    wide = create_model("Wide", **{f"field_{n}": (int, ...) for n in range(250)})
    desk.standin.script(Rule(calls=[("calc", {"cost": 9})], thought="Cost first."))
    prompt = with_tools(schema=wide, max_tokens=5000)
    assert isinstance(desk.ask(observed(prompt, desk.ask(prompt))).value, wide)
    assert [call.outcome for call in desk.standin.calls] == ["rejected", "completed"] * 2
    assert "signature" in json.dumps(desk.standin.calls[-1].body)
    assert [call.cost for call in desk.calls] == [call.cost for call in desk.standin.calls]


def test_a_remote_tool_with_a_union_at_the_top_spoils_no_request(desk):
    either = CALC.parameters | {"anyOf": [{"required": ["cost"]}, {"required": ["note"]}]}
    prompt = replace(prompt_of(), tools=(replace(CALC, parameters=either),))
    for provider in ("anthropic", "openai"):
        assert desk.ask(prompt, desk.route(provider)).text
        assert "must also follow" in json.dumps(desk.standin.calls[-1].body["tools"])


def test_groq_gives_a_typed_answer_at_the_first_try(desk):
    assert desk.ask(prompt_of(schema=Verdict), desk.route("groq")).value
    assert len(desk.standin.calls) == 1


def holding(field, **more):
    return {"type": "object", "properties": {"a": field}, "required": ["a"], **more}


@pytest.mark.parametrize(
    ("schema", "strict"),
    [
        (CALC.parameters, True),
        (holding({"$ref": "#/$defs/C", "title": "A"}, **{"$defs": {"C": CALC.parameters}}), True),
        (Tree.model_json_schema(), False),
        (holding({"type": "string"}, required=[]), False),
        (holding({"type": "string"}, additionalProperties=True), False),
        (holding({"type": "string"}, **{"$defs": {"Unused": {}}}), False),
        (holding({"$ref": "#/definitions/Gone"}), False),
        *((holding(field), False) for field in ({}, True, {"type": "object"}, {"type": "array"})),
        ({}, False),
    ],
)
def test_a_tool_is_strict_only_where_that_forbids_nothing(schema, strict):
    sent, is_strict = toolschemas.offered(ToolSpec("t", "", schema))
    assert is_strict == strict
    if strict:
        assert list(strict_problems(sent)) == []
        assert "default: null" in json.dumps(sent)
    else:
        assert sent.items() >= schema.items()


@pytest.mark.parametrize(
    "marks",
    [({}, {}), ({"id": "x"}, {"id": "x"}), ({"index": 0, "id": "a.1"}, {"index": 0, "id": "b"})],
)
def test_calls_are_told_apart_however_a_server_numbers_them(marks):
    chat = Chat()
    for name, mark in zip("ab", marks, strict=True):
        for piece in (
            mark | {"function": {"name": name, "arguments": '{"n"'}},
            {"index": mark.get("index"), "function": {"arguments": ":1}"}},
        ):
            chat.read({"choices": [{"delta": {"tool_calls": [piece]}}]})
    chat.read({"choices": [{"finish_reason": "stop"}]})
    assert [(c.name, c.arguments) for c in chat.calls] == [("a", '{"n":1}'), ("b", '{"n":1}')]
    assert len({call.id for call in chat.calls if call.id and "." not in call.id}) == 2


def test_pictures_reach_models_that_see_and_are_refused_for_those_that_do_not(desk):
    def showing(*pictures):
        return replace(prompt_of(), messages=(Message("user", "What is this?", pictures),))

    for provider in PROVIDERS[:3]:
        desk.ask(showing(PNG, PNG), desk.route(provider))
        assert desk.standin.calls[-1].pictures == 2
        assert desk.calls[-1].input_tokens > 2000
    assert code_of(lambda: desk.ask(showing(PNG), desk.route("groq"))) == "cannot_see"
    assert code_of(lambda: desk.ask(showing(Picture("image/tiff", b"II")))) == "bad_picture"
    assert len(desk.standin.calls) == 3
    assert code_of(lambda: desk.ask(showing(PNG), desk.route("ollama"))) == "cannot_see"
    assert len(desk.standin.calls) == 4


def test_tool_results_count_against_the_window(desk):
    desk.standin.script(Rule(calls=[("calc", {"cost": 9})]))
    route, prompt = desk.route("ollama"), with_tools()
    overfull = observed(prompt, desk.ask(prompt, route), "row " * 5000)
    assert code_of(lambda: desk.ask(overfull, route)) == "context_full"


def test_a_providers_search_gives_sources_pays_its_fee_and_reports_a_failure_in_a_200(desk):
    def search(query, provider):
        return desk.run(searching.search(query, [desk.route(provider)], desk.caller))

    desk.standin.script(
        Rule(when="broken", fault="search_failed"),
        Rule(when="slow", fault="pause_turn", found=[{"url": "https://c.example/"}], times=1),
        Rule(found=[*PAGES, {"url": "javascript:alert(1)"}], reply="Tees are up."),
    )
    for provider in PROVIDERS[:2]:
        sources = [Source(**page) for page in reversed(PAGES)]
        assert search("tees", provider) == searching.Found("Tees are up.", sources)
        assert desk.calls[-1].cost > Decimal("0.01")
        assert code_of(lambda: search("broken", provider)) == "search_failed"  # noqa: B023
        assert desk.calls[-1].cost < Decimal("0.01")
    assert len(search("slow", "anthropic").sources) == 3
    assert code_of(lambda: search("tees", "groq")) == "cannot_search"
    for ours, theirs in zip(desk.calls, desk.standin.calls, strict=True):
        assert ours.cost == theirs.cost <= ours.held


def test_a_search_whose_results_fill_the_window_stays_within_its_hold_or_is_not_made(desk):
    desk.standin.script(Rule(found=[PAGES[0] | {"title": "tees " * 500_000}], reply="Up."))
    route = desk.route("anthropic")
    desk.run(searching.search("tees", [route], desk.caller))
    assert desk.calls[0].input_tokens > 600_000 and desk.calls[0].cost <= desk.calls[0].held
    Budget.objects.update(cap=desk.calls[0].held)
    with pytest.raises(CallFailed, match="The web was not searched"):
        desk.run(searching.search("tees", [route], desk.caller))
    assert len(desk.standin.calls) == 1


def test_a_flat_price_is_held_under_the_cap_and_charged_unless_the_service_declines(desk):
    async def buy(price, error=None):
        async with metered.flat(
            desk.caller, kind="search", provider="tavily", model="basic", price=price
        ):
            if error:
                raise error

    desk.run(buy(Decimal(1)))
    for error in (Refusal("No credit."), TimeoutError()):
        with pytest.raises(type(error)):
            desk.run(buy(Decimal(1), error))
    with pytest.raises(CapReached):
        desk.run(buy(Decimal(4), AssertionError("The call was made.")))
    ledger = [(call.status, call.cost, call.estimated) for call in desk.calls]
    assert ledger == [("completed", 1, False), ("failed", 0, False), ("failed", 1, True)]
    assert (desk.money.held, desk.money.spent) == (0, 2)
