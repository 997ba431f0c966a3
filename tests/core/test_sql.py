from contextlib import suppress
from decimal import Decimal
from itertools import permutations
from uuid import uuid4

import pytest
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.forms import model_to_dict

from apps.budgets.models import Budget, Call
from apps.core import sql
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


def test_one_compilation_serves_every_id():
    built, budgets = [], Budget.objects.bulk_create(Budget(cap=cap) for cap in (1, 2, 3))

    @compiled
    def either_but(first, second):
        built.append(first)
        return Budget.objects.filter(pk__in=[first, second]).exclude(pk=second)

    for one, other in permutations(budgets, 2):
        assert either_but(one.pk, other.pk) == [one]
    assert len(built) == 1


def test_an_id_that_is_changed_on_its_way_into_the_queryset_is_refused():
    by_text = compiled(lambda pk: Call.objects.filter(step=f"of {pk}"))
    with pytest.raises(TypeError, match="as it is"):
        by_text(uuid4())


def test_rows_are_inserted_and_updated_as_the_orm_would():
    ids = {"team_id": uuid4(), "budget_id": uuid4()}
    calls = [Call(**ids, step=f"100% 'ünï' \\ {n}", held=Decimal("1e-10")) for n in range(120)]
    assert sql.insert(*calls) == 120 and sql.insert(calls[0], unless_there=True) == 0

    calls[0].status, calls[0].estimated = Call.Status.FAILED, True
    held = "status = 'held'"
    assert [sql.update(calls[0], "estimated", "status", provided=held) for _ in "12"] == [1, 0]

    stored = Call.objects.in_bulk()
    for call in calls:
        assert model_to_dict(stored[call.pk]) == model_to_dict(call)


def test_a_statement_belongs_to_its_transaction(transactional_db):
    kept, undone = Budget(), Budget()
    with pytest.raises(KeyError), transaction.atomic():
        sql.insert(undone)
        raise KeyError
    with transaction.atomic():
        sql.insert(kept)
        with pytest.raises(IntegrityError), transaction.atomic():
            sql.insert(undone)
            sql.insert(kept)
    assert list(Budget.objects.all()) == [kept]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite prepares again by itself.")
def test_a_connection_that_has_lost_its_prepared_statements_recovers(transactional_db):
    sql.insert(Budget())
    with connection.cursor() as cursor:
        cursor.execute("DEALLOCATE ALL")
    with suppress(DatabaseError):
        sql.insert(Budget())
    assert sql.insert(Budget()) == 1
