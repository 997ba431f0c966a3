"""Database work for coroutines, on threads that belong to no request."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from django.db import Error, InterfaceError, OperationalError, connection, transaction

from apps.core.crews import Crew

# Long enough for PostgreSQL to restart, so that an answer that was paid for is still stored.
PATIENCE_SECONDS = 60.0
RETRY_SECONDS = 0.25
# SQLSTATE classes: connection lost, deadlock, shutting down or starting, frozen too long, and
# a lock that was not had in time.
PASSING = ("08", "40", "57P", "25P03", "55P03")

# SQLite has one writer, and a queue here is cheaper than its busy-waiting. On PostgreSQL, a
# writer waits for the GIL after each statement, so two fall behind a busy event loop.
_writers = Crew("db-write", 1 if connection.vendor == "sqlite" else 4)
_first_writer = _writers if connection.vendor == "sqlite" else Crew("db-write-first", 1)
_readers = Crew("db-read", 2)


def write[**P, T](
    function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
) -> asyncio.Future[T]:
    """Run `function` in one transaction. It goes through even if the caller is cancelled.

    A connection can break after a commit and before its answer, so it may run twice.
    """
    return _submit(_writers, partial(_atomically, partial(function, *args, **kwargs)))


def write_first[**P, T](
    function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
) -> asyncio.Future[T]:
    """As `write`, but not behind writes that wait for another process's locks."""
    return _submit(_first_writer, partial(_atomically, partial(function, *args, **kwargs)))


def read[**P, T](
    function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
) -> asyncio.Future[T]:
    return _submit(_readers, partial(function, *args, **kwargs))


async def aside[**P, T](function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """For work that also waits or computes, and so must not take a thread from the runs."""

    def work() -> T:
        try:
            return function(*args, **kwargs)
        finally:
            connection.close()

    return await asyncio.to_thread(work)


def _atomically[T](work: Callable[[], T]) -> T:
    connection.will_retry = True  # type: ignore[attr-defined]
    with transaction.atomic():
        return work()


def _submit[T](crew: Crew, work: Callable[[], T]) -> asyncio.Future[T]:
    return crew.do(partial(_patiently, work, time.monotonic() + PATIENCE_SECONDS))


def _patiently[T](work: Callable[[], T], deadline: float) -> T:
    while True:
        try:
            return work()
        except Error as failure:
            connection.close()  # it may be broken, and the next query opens a new one
            if not _will_pass(failure) or time.monotonic() > deadline:
                raise
        time.sleep(RETRY_SECONDS)


def _will_pass(failure: Error) -> bool:
    if connection.vendor == "sqlite":
        return False
    if state := getattr(failure.__cause__, "sqlstate", None):
        return bool(state.startswith(PASSING))
    return isinstance(failure, OperationalError | InterfaceError)
