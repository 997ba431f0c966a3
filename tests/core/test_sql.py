from decimal import Decimal

import pytest

from apps.budgets.models import Budget
from apps.core.compiling import compiled, instances

pytestmark = pytest.mark.django_db


def test_a_compiled_query_is_built_once_and_reads_afresh_what_the_orm_would():
    built = []

    @compiled
    def above(cap):
        built.append(cap)
        return Budget.objects.filter(cap__gt=cap).order_by("cap")

    assert above(1) == []
    Budget.objects.bulk_create(Budget(cap=Decimal(cap)) for cap in ("0.5", "1.0000000001", "3"))

    stored = list(Budget.objects.filter(cap__gt=1).order_by("cap").values())
    assert [{name: getattr(row, name) for name in stored[0]} for row in above(1)] == stored
    assert [row.cap for row in above(2)] == [3]
    assert built == [1, 2]


def test_a_statements_columns_reach_their_fields_in_any_order():
    budget = Budget.objects.create(cap=Decimal("2.5"), spent=Decimal("0.1"), epoch=7)

    columns = ("spent", "id", "cap")
    (row,) = instances(Budget, columns, "SELECT spent, id, cap FROM budgets_budget", [])

    assert (row.pk, row.cap, row.spent) == (budget.pk, Decimal("2.5"), Decimal("0.1"))
    assert row.epoch == 7
