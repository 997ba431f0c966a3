from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue

import pytest
from django.db import connection, transaction

from apps.budgets.models import Budget
from commandcenter.sqlite import base
from tests.support.server import wait_for

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="This is about SQLite.")


def test_a_busy_writer_cannot_jump_ahead_of_one_that_waits(transactional_db):
    order = []

    def request():
        with transaction.atomic():
            order.append("request")
        connection.close()

    with ThreadPoolExecutor() as pool:
        with suppress(KeyError), transaction.atomic():
            pool.submit(request)
            wait_for(base._next_in_line.locked)
            raise KeyError  # a rollback ends a turn too
        with transaction.atomic():
            order.append("engine")
    assert order == ["request", "engine"] and not base._writing.locked()


def test_a_reused_connection_sees_the_present(transactional_db, monkeypatch):
    monkeypatch.setattr(base.DatabaseWrapper, "spares", LifoQueue(1))
    Budget.objects.bulk_create([Budget(), Budget()])
    first, second = connection.copy(), connection.copy()
    (half_read := first.cursor()).execute("SELECT id FROM budgets_budget")
    raw, _ = first.connection, half_read.fetchone()
    first.close()
    Budget.objects.create()

    assert second.cursor().execute("SELECT count(*) FROM budgets_budget").fetchone() == (3,)
    assert second.connection is raw
    raw.close()
