import datetime
import json
from typing import Literal

import anthropic
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field, create_model

from commandcenter.standin import Rule
from commandcenter.standin.filler import DEMO_NOTICE, Writer
from tests.standin.asking import message, user


class Figure(BaseModel):
    key: str = Field(pattern=r"^[a-z_]+$")
    role: Literal["price", "spend"]
    share: float = Field(gt=0, lt=1)
    value: float | None
    formula: str | None


class Position(BaseModel):
    title: str = Field(max_length=20)
    summary: str
    launch: datetime.date
    figures: list[Figure] = Field(min_length=3)
    risks: list[str]


class Tree(BaseModel):
    branches: list[Tree]
    parent: Tree | None


def position(claude):
    return claude.messages.parse(
        model="claude-sonnet-5-6", max_tokens=2000, messages=user("Hi"), output_format=Position
    )


def test_filler_has_the_length_that_is_asked_for(standin, claude):
    standin.configure(filler_tokens=50)
    standin.script(Rule(when="report", filler_tokens=700))
    assert message(claude).usage.output_tokens == 50
    assert message(claude, "A report").usage.output_tokens == 700


def test_filler_json_is_valid_and_reads_as_words(standin, claude):
    standin.configure(filler_tokens=400)
    answer = position(claude)
    assert len(answer.parsed_output.summary.split()) > 20
    assert 300 < answer.usage.output_tokens <= 400


def test_with_only_the_script_any_other_request_gets_the_notice(standin, claude):
    standin.configure(only_script=True)
    assert message(claude).content[0].text == DEMO_NOTICE
    assert position(claude).parsed_output.summary == DEMO_NOTICE


def test_a_recursive_schema_gets_a_finite_answer():
    assert Tree.model_validate_json(Writer(Tree.model_json_schema(), 0, 20).document()).branches


@given(low=st.integers(-500, 500), span=st.integers(0, 30), size=st.integers(0, 200))
def test_filler_keeps_to_any_bounds_whether_keywords_or_hints(low, span, size):
    shape = create_model(
        "Bounded",
        whole=(int, Field(ge=low, le=low + span)),
        below=(int, Field(lt=low)),
        between=(float, Field(gt=low, lt=low + span + 1)),
        text=(str, Field(min_length=span, max_length=span * 2)),
        items=(list[int], Field(min_length=span // 3, max_length=span)),
    )
    for schema in (shape.model_json_schema(), anthropic.transform_schema(shape)):
        document = Writer(schema, low, size).document()
        assert shape.model_validate_json(document).model_dump() == json.loads(document)
