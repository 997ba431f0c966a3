import anthropic
import httpx2
import openai
import pytest
from pydantic import BaseModel, Field

from commandcenter.standin import API_KEY
from tests.standin.asking import chat, message, response, user

TEXT = {"type": "string"}
BREAKPOINT = {"type": "text", "text": "Shared", "cache_control": {"type": "ephemeral"}}


class Tree(BaseModel):
    branches: list[Tree]


class Score(BaseModel):
    points: int = Field(ge=1, le=5)
    note: str | None = None


def closed(properties, **keywords):
    base = {"type": "object", "additionalProperties": False, "required": list(properties)}
    return base | {"properties": properties} | keywords


def many(count, schema):
    return {f"field{n}": schema for n in range(count)}


def shaped(schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def strictly(schema):
    format = {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}
    return {"text": {"format": format}}


ANTHROPIC_REFUSES = {
    "colour: Extra inputs": {"extra_body": {"colour": "red"}},
    "temperature": {"model": "claude-haiku-4-5", "extra_body": {"temperature": 0.2}},
    "effort 'low'": {"model": "claude-haiku-4-5", "output_config": {"effort": "low"}},
    "effort 'none'": {"output_config": {"effort": "none"}},
    "thinking.type.disabled": {"thinking": {"type": "disabled"}},
    "prefill": {"messages": [*user("Hi"), {"role": "assistant", "content": "{"}]},
    "non-whitespace": {"messages": user(" ")},
    "at least 1 item": {"messages": []},
    "Found 5": {"system": [BREAKPOINT] * 5},
    "the maximum": {"max_tokens": 200_000, "stream": True},
    "prompt is too long": {"model": "claude-haiku-4-5", "messages": user("word" * 200_001)},
    "anthropic-version": {"extra_headers": {"anthropic-version": anthropic.omit}},
    "additionalProperties": shaped(closed({"inner": {"type": "object"}})),
    "'minimum'": shaped(closed({"n": {"type": "integer", "minimum": 1}})),
    "minItems": shaped(closed({"list": {"type": "array", "items": TEXT, "minItems": 2}})),
    "recursive": shaped(anthropic.transform_schema(Tree)),
    "does not resolve": shaped(closed({"lost": {"$ref": "#/$defs/Lost"}})),
    "optional parameters": shaped(closed(many(25, TEXT), required=[])),
    "union types": shaped(closed(many(17, {"anyOf": [TEXT, {"type": "null"}]}))),
}

RESPONSES_REFUSES = {
    "max_tokens: Extra inputs": {"extra_body": {"max_tokens": 100}},
    "greater than or equal to 16": {"max_output_tokens": 15},
    "'temperature'": {"temperature": 0.2},
    "'none' is not supported": {"model": "gpt-6.2-sol", "reasoning": {"effort": "none"}},
    "'input_text' is not supported": {
        "input": [{"role": "assistant", "content": [{"type": "input_text", "text": "Hi"}]}]
    },
    "context window": {"input": "word" * 1_050_001},
    "Missing 'note'": strictly(closed({"note": TEXT}, required=[])),
    "additionalProperties": strictly(Score.model_json_schema()),
    "cannot have keywords": strictly(closed({"a": {"$ref": "#", "description": "A"}})),
}

CHAT_REFUSES = {
    "max_completion_tokens": {"model": "gpt-6-luna", "max_tokens": 100},
    "only allowed when": {"stream_options": {"include_usage": True}},
    "'max' is not supported": {"model": "openai/gpt-oss-20b", "reasoning_effort": "max"},
    "Unknown name": {"model": "gemini-3.8-flash", "store": False},
    "the word 'json'": {"model": "gpt-6-luna", "response_format": {"type": "json_object"}},
    "available context size": {"model": "small.gguf", "messages": user("word" * 4097)},
}


@pytest.mark.parametrize("reason", ANTHROPIC_REFUSES)
def test_messages_refuses(standin, claude, reason):
    with pytest.raises(anthropic.BadRequestError) as raised:
        message(claude, **ANTHROPIC_REFUSES[reason])
    assert raised.value.type == "invalid_request_error"
    assert reason in raised.value.body["error"]["message"]
    assert [(call.outcome, call.cost) for call in standin.calls] == [("rejected", 0)]


@pytest.mark.parametrize(
    ("ask", "reason", "options"),
    [pytest.param(response, *case, id=case[0]) for case in RESPONSES_REFUSES.items()]
    + [pytest.param(chat, *case, id=case[0]) for case in CHAT_REFUSES.items()],
)
def test_openai_protocols_refuse(gpt, ask, reason, options):
    with pytest.raises(openai.BadRequestError) as raised:
        ask(gpt, **options)
    assert raised.value.type == "invalid_request_error"
    assert reason in raised.value.body["message"]


def test_schemas_that_the_sdks_adapt_are_accepted_and_answered(claude, gpt):
    asked = {"model": "claude-haiku-5-5", "max_tokens": 500, "messages": user("Hi")}
    scores = [
        claude.messages.parse(**asked, output_format=Score).parsed_output,
        gpt.responses.parse(model="gpt-6-luna", input="Hi", text_format=Score).output_parsed,
        gpt.chat.completions.parse(model="gpt-6-luna", messages=user("Hi"), response_format=Score)
        .choices[0]
        .message.parsed,
    ]
    assert [type(score) for score in scores] == [Score] * 3


def test_the_newest_claude_takes_larger_schemas(claude):
    large = shaped(closed(many(25, TEXT), required=[]))
    assert message(claude, model="claude-sonnet-5-6", **large).stop_reason == "end_turn"


def test_retired_and_unknown_models_are_not_found(claude, gpt):
    with pytest.raises(anthropic.NotFoundError):
        message(claude, model="claude-sonnet-4-5")
    for ask, model in ((response, "gpt-5"), (response, "grok-4.3"), (chat, "gpt-5-mini")):
        with pytest.raises(openai.NotFoundError) as raised:
            ask(gpt, model=model)
        assert raised.value.code == "model_not_found"


def test_a_bad_key_is_refused_everywhere(claude, gpt):
    claude, gpt = claude.with_options(api_key="sk-bad"), gpt.with_options(api_key="sk-bad")
    for attempt in (claude.models.list, lambda: message(claude)):
        with pytest.raises(anthropic.AuthenticationError):
            attempt()
    for attempt in (gpt.models.list, lambda: response(gpt), lambda: chat(gpt)):
        with pytest.raises(openai.AuthenticationError):
            attempt()


@pytest.mark.parametrize(
    ("path", "model", "status"),
    [
        ("messages", "claude-haiku-5-5", 401),
        ("responses", "gpt-6-luna", 401),
        ("chat/completions", "gpt-6-luna", 401),
        ("chat/completions", "mine", 200),
    ],
)
def test_only_a_local_model_needs_no_key(standin, path, model, status):
    body = {"model": model, "messages": user("Hi")}
    assert httpx2.post(f"{standin.url}/v1/{path}", json=body).status_code == status


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff"])
def test_a_body_must_be_a_json_object(standin, body):
    answer = httpx2.post(f"{standin.url}/v1/messages", content=body, headers={"x-api-key": API_KEY})
    assert (answer.status_code, answer.json()["type"]) == (400, "error")
