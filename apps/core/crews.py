"""Threads that work for coroutines. An executor's futures would cost more than a query does."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any

logger = logging.getLogger(__name__)


class Crew:
    def __init__(self, name: str, size: int) -> None:
        self.size = size
        self._jobs: SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]]] = SimpleQueue()
        self._unstarted = [Thread(target=self._work, name=name, daemon=True) for _ in range(size)]

    def do[T](self, job: Callable[[], T]) -> asyncio.Future[T]:
        """Jobs begin in order. Cancelling the future does not stop its job."""
        while self._unstarted:
            with suppress(IndexError):  # another loop's thread took the last
                self._unstarted.pop().start()
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((job, outcome))
        return outcome

    def _work(self) -> None:
        while True:
            _perform(*self._jobs.get())


def _perform[T](job: Callable[[], T], outcome: asyncio.Future[T]) -> None:
    result = failure = None
    try:
        result = job()
    except BaseException as caught:
        failure = caught
    with suppress(RuntimeError):  # its loop has closed
        outcome.get_loop().call_soon_threadsafe(_report, outcome, result, failure)


def _report(outcome: asyncio.Future[Any], result: object, failure: BaseException | None) -> None:
    if outcome.cancelled():
        if failure:  # usually no fault: a run was taken away, which also cancelled its caller
            logger.warning("A job that nobody waited for ended in %s.", type(failure).__name__)
    elif failure:
        outcome.set_exception(failure)
    else:
        outcome.set_result(result)
