import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.strategy import citations, layouts
from apps.strategy.positions import Position
from apps.strategy.rulings import Briefing, Judgement, Scan, Strategy
from apps.strategy.writer import Presenter, ProsePresenter
from tests.strategy.sample import (
    blank,
    figure,
    plan_with,
    saying,
    scripted,
    whole_briefing,
    whole_strategy,
)
from tests.support.engine import BRIEF

PLAN = plan_with(figure("price", 40), figure("rate", 5, unit="%"))
PIECES = ["{price}", "{own}", "{rate}", "{", "}", "$", "%", " ", "\n", '"', "\\", "é", "😀", "a"]
prose = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def position():
    return layouts.PositionLayout(PLAN, "position", "cmo")


def watch(new_writer, raw):
    """The text after each character, checking that it only grows."""
    present, seen = Presenter(new_writer), [""]
    for end in range(1, len(raw) + 1):
        seen.append(present(raw[:end]))
        assert seen[-1].startswith(seen[-2])
    return seen


@pytest.mark.parametrize(
    ("reply", "schema", "new_writer"),
    [
        (whole_briefing(), Briefing, lambda: layouts.BriefingLayout(blank(), BRIEF)),
        (scripted("Market and positioning"), Position, position),
        (scripted("Roadmap"), Position, position),
        (scripted("Conflict scan"), Scan, lambda: layouts.ScanLayout(PLAN)),
        (scripted("Decisions"), Judgement, lambda: layouts.ResolutionLayout(PLAN)),
        (whole_strategy(), Strategy, lambda: layouts.StrategyLayout(PLAN)),
    ],
)
def test_a_reply_streams_steadily_into_its_final_text(reply, schema, new_writer):
    seen = watch(new_writer, json.dumps(reply))
    assert seen[-1] == new_writer().finish(schema.model_validate(reply))
    assert len(set(seen)) > 300
    assert not set(seen[-1]) & set('{}"')


@given(prose, prose, prose, st.permutations(range(6)), st.sampled_from(["", "```json\n"]))
def test_every_prefix_shows_a_prefix_of_the_final_text(summary, choice, reason, order, lead):
    fields = [
        ("summary", f"So {summary}"),
        ("dropped", []),
        ("figures", [figure("own", None, "price * later"), figure("later", 2)]),
        ("milestones", [{"key": "m", "title": f"T{choice}", "start_day": 0, "end_day": 9}]),
        ("decisions", [{"reason": reason, "topic": "Topic", "choice": choice}]),
        ("risks", [{"risk": f"R{reason}", "response": summary}]),
    ]
    reply = dict(fields[index] for index in order)
    seen = watch(position, lead + json.dumps(reply))
    assert position().finish(Position.model_validate(reply)).startswith(seen[-1])


@given(st.recursive(st.none() | st.integers() | prose, st.lists, max_leaves=4))
def test_a_reply_of_the_wrong_shape_does_not_break_the_stream(junk):
    reply = dict.fromkeys(Position.model_fields, junk) | {"summary": "Fine."}
    assert watch(position, json.dumps(reply))[-1].startswith("Fine.")


@given(prose)
def test_a_report_never_shows_half_a_citation(text):
    for end in range(len(text)):
        assert PLAN.cite(text).startswith(PLAN.cite(text[: citations.settled(text[:end])]))


def test_a_summary_may_cite_a_figure_that_comes_after_it():
    reply = saying(figure("own", 7), milestones=[], risks=[]) | {"summary": "Charge {own} each."}
    reply = {"summary": "", "dropped": []} | reply
    assert watch(position, json.dumps(reply))[-1].startswith("Charge $7 each.")


def test_a_retry_starts_the_text_afresh():
    present = Presenter(position)
    assert present('{"summary": "First try') == "First try"
    assert present('{"summary": "Second') == "Second"


def test_a_revision_shows_what_changed():
    change = Position.model_validate(saying(figure("price", 35), dropped=["rate"]))
    text = layouts.PositionLayout(PLAN, "revision", "sales").finish(change)
    assert "~~Rate~~" in text
    assert "- Price: $40 → **$35**" in text


@given(st.lists(st.sampled_from([*PIECES, "\n\n", "6", ",000", " dollars", "`"]), max_size=14))
def test_prose_is_shown_as_it_will_read_whole_and_a_retry_starts_afresh(pieces):
    raw, shown = "".join(pieces) + " and that is all there is to say.", ""
    present = ProsePresenter(PLAN)
    present("An earlier attempt.\n\nIt broke off")
    for end in range(1, len(raw) + 1):
        shown, before = present(raw[:end]), shown
        assert shown.startswith(before)
    assert shown == citations.marked(raw, PLAN)
