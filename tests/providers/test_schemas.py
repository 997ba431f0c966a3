import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from apps.providers import schemas, window
from apps.providers.types import Route
from tests.support.gateway import prompt_of

WRAPPINGS = [
    "%s",
    "```json\n%s\n```",
    "\ufeffHere is the plan:\r\n\r\n```\r\n%s\r\n```\r\nAnything else?",
    "I filled {text} in, and left no {} or stray { behind: %s",
]


class Note(BaseModel):
    text: str = Field("", max_length=500)


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@given(st.text(max_size=50))
def test_json_parses_bare_fenced_or_after_prose_with_a_fence_in_a_string(wrapping, noise):
    note = Note(text=f'```json\n{{"text": "decoy"}}\n```{noise}')
    assert schemas.parse(wrapping % note.model_dump_json(), Note) == note


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("Sorry.", "no JSON object"),
        ('{"a": 1,, "b": {"text": "a piece of a broken object"}}', "broken"),
        ('{"text": NaN}', "NaN"),
        ('{"text": 3}', "text: Input should be a valid string"),
        ('{"a":' * 500_000, "too deeply"),
    ],
    ids=range(5),
)
def test_a_bad_reply_gets_a_reason(reply, problem):
    with pytest.raises(ValueError, match=problem):
        schemas.parse(reply, Note)


def test_a_bound_that_providers_reject_becomes_a_description():
    assert json.loads(schemas.as_text(Note)) == {
        "type": "object",
        "properties": {"text": {"type": "string", "description": "(maxLength: 500)"}},
        "required": ["text"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("text", "least"), [("新品发布", 8), ("🧥👕", 6), ("12345", 5), ("a tee", 2)]
)
def test_wide_characters_and_digits_are_not_undercounted(text, least):
    assert window.estimate_tokens(text) >= least


@given(st.text(min_size=1, max_size=20), st.integers(1, 800), st.integers(1, 20_000))
def test_a_prompt_with_room_leaves_its_answer_a_fair_share(text, times, max_tokens):
    route = Route(provider="ollama", model="m", context_window=4096)
    prompt = prompt_of(text * times, max_tokens=max_tokens)
    assert window.most_input_tokens(prompt) > len(text.encode()) * times
    if window.room(prompt, route) >= 0:
        limit = window.output_tokens(prompt, route)
        assert 4096 // 3 <= limit <= 4096 - window.input_tokens(prompt, route)
