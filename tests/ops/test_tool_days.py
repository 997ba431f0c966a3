import random
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.db import transaction
from django.utils import timezone

from apps.ops import tool_days, tool_use
from apps.ops.models import ToolDay
from apps.ops.selection import Selection
from apps.runs import services as runs
from apps.runs.models import ToolRecord


def test_any_range_reads_the_same_from_the_days_as_from_the_calls(
    transactional_db, standin, owner, teammate, outsider
):
    dice, now = random.Random(1), timezone.now()

    def moment():
        return now - timedelta(minutes=30 * dice.randrange(48 * 6))

    people = (owner, owner, teammate, outsider)
    started = [runs.start(each, "Go", runs.agent_recipe(each, "cmo")) for each in people]
    ToolRecord.objects.bulk_create(
        ToolRecord(
            run=dice.choice(started),
            key=str(number),
            position=number,
            agent=dice.choice(["cmo", "ceo"]),
            tool=dice.choice(["calculate", "search", ""]),
            ok=dice.choice([True, True, False, None]),
            seconds=dice.randrange(40) / 8,
            created_at=moment(),
            data={},
        )
        for number in range(300)
    )
    filters = [Selection(), Selection(agent="ceo"), Selection(person_id=teammate.user_id)]
    asked = [(dice.choice(filters), *sorted([moment(), moment()])) for _ in range(30)]

    def answers():
        return [tool_use.between(owner.team_id, *each) for each in asked]

    expected = answers()
    transaction.atomic(runs.erase)(started[0].pk)
    for _ in range(2):
        async_to_sync(tool_days.sum_due)()
        assert answers() == expected
    transaction.atomic(runs.erase)(started[1].pk)
    assert answers() == expected
    assert any(expected) and ToolDay.objects.values("start").distinct().count() >= 4
