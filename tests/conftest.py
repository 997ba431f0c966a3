import asyncio
import gc
import os
import threading
from functools import partial

import pytest
from django.db import connections
from django.db.models.signals import post_migrate
from hypothesis import settings

from apps.core import db

gc.set_threshold(20_000)  # as the `commandcenter` command does

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOWEST_FIRST = ["recovery", "tenancy", "operating", "browser", "outbox", "api", "cli"]

pytest_plugins = [
    "tests.support.api",
    "tests.support.browser",
    "tests.support.gateway",
    "tests.support.google",
    "tests.support.loopback",
    "tests.support.people",
    "tests.support.standin",
    "tests.support.server",
    "tests.support.scaled",
    "tests.support.migrated",
    "tests.support.listener",
    "tests.support.mail",
    "tests.support.engine",
    "tests.support.prompts",
    "tests.tenancy.fixtures",
]


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """The engine's threads hang up first, or PostgreSQL would not drop the database."""

    def hang_up(everyone):
        connections.close_all()
        everyone.wait(30)  # so that no thread takes two turns

    async def all_hang_up():
        for crew in (db._writers, db._first_writer, db._readers):
            job = partial(hang_up, threading.Barrier(crew.size))
            await asyncio.gather(*(crew.do(job) for _ in range(crew.size)))

    # Each flush would make hundreds of permissions again, and nobody has any.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    yield
    with django_db_blocker.unblock():
        asyncio.run(all_hang_up())


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a server or a lease."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


def pytest_collection_finish():
    gc.freeze()  # what is imported by now lives for good, and each collection would scan it
