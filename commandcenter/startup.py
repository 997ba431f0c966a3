"""What a server and a worker both do before they begin."""

import gc
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from apps.accounts import keys
from apps.providers import gateway


def open_database() -> None:
    try:
        _migrate()
        keys.verify()
    except OperationalError as failure:
        raise ImproperlyConfigured(f"The database cannot be used: {failure}") from None
    connection.close()


def _migrate() -> None:
    """Even with nothing to apply, `migrate` builds a copy of every model."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)
        gc.collect()  # those copies, before anything else needs the room
    else:
        call_command("createcachetable", verbosity=0)  # in case a first start was cut short


def warm_up() -> None:
    # A database thread gives up the GIL at each query. Under load it would wait 5 ms for it.
    sys.setswitchinterval(0.001)
    gateway.warm_up()
    # What start-up made lives for good, and collections that skip it are shorter pauses.
    gc.collect()
    gc.freeze()
