from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import anthropic
import pytest

from commandcenter.standin import Rule
from tests.standin.asking import message, response

SHARED = "word" * 2048


def system(text=SHARED, **control):
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral", **control}}]


def cached(usage):
    return usage.cache_creation_input_tokens, usage.cache_read_input_tokens, usage.input_tokens


def test_a_prefix_is_written_once_and_then_read_at_its_own_price(standin, claude):
    standin.script(Rule(reply="Done"))

    assert cached(message(claude, "One", system=system()).usage) == (2048, 0, 1)
    assert cached(message(claude, "Two", system=system()).usage) == (0, 2048, 1)

    assert [call.cost * 10**6 for call in standin.calls] == [5132, Decimal("216.8")]


def test_keeping_it_for_an_hour_costs_double(standin, claude):
    standin.script(Rule(reply="Done"))
    message(claude, "One", system=system(ttl="1h"))
    assert standin.calls[0].cost * 10**6 == 2048 * 4 + 2 + 10


@pytest.mark.parametrize("prefix", [system("word" * 511), SHARED], ids=["short", "unmarked"])
def test_some_prefixes_are_silently_uncached(claude, prefix):
    message(claude, system=prefix)
    assert cached(message(claude, system=prefix).usage)[:2] == (0, 0)


@pytest.mark.parametrize(
    "change",
    [
        {"model": "claude-opus-5-5"},
        {"extra_headers": {"x-api-key": "sk-another"}},
        {"system": system(SHARED + "!")},
        {"output_config": {"format": {"type": "json_schema", "schema": {"type": "string"}}}},
    ],
    ids=["model", "key", "text", "schema"],
)
def test_a_change_misses_the_cache(claude, change):
    message(claude, system=system())
    assert message(claude, **{"system": system()} | change).usage.cache_read_input_tokens == 0


def test_a_change_of_effort_misses_only_for_the_messages(claude):
    options = {"system": system(), "cache_control": {"type": "ephemeral"}}
    message(claude, "word" * 100, **options)
    usage = message(claude, "word" * 100, output_config={"effort": "low"}, **options).usage
    assert cached(usage) == (100, 2048, 0)


def test_a_prefix_cannot_be_read_before_its_first_response_starts(standin, claude):
    standin.script(Rule(when="Slow", first_token=60))
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(message, claude, "Slow", system=system())
        standin.wait_until(lambda: standin.open_streams)
        usage = message(claude, "One", system=system()).usage
        standin.reset()
    assert isinstance(slow.exception(), anthropic.APIConnectionError)
    assert cached(usage) == (2048, 0, 1)


def test_openai_writes_the_whole_prompt_unasked_and_reads_it_only_whole(gpt):
    first, second, third = (response(gpt, SHARED + end).usage for end in ("One", "Two", "One"))

    assert first.input_tokens == second.input_tokens == 2049
    assert first.input_tokens_details.cache_write_tokens == 2049
    assert second.input_tokens_details.cached_tokens == 0
    assert third.input_tokens_details.cached_tokens == 2049


def test_openai_in_explicit_mode_writes_only_up_to_a_breakpoint(gpt):
    content = [
        {"type": "input_text", "text": SHARED, "prompt_cache_breakpoint": {"mode": "explicit"}},
        {"type": "input_text", "text": SHARED},
    ]
    asked = [{"role": "user", "content": content}]
    usage = response(gpt, asked, prompt_cache_options={"mode": "explicit"}).usage
    assert (usage.input_tokens, usage.input_tokens_details.cache_write_tokens) == (4096, 2048)
