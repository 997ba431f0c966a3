"""Ends a piece of work early, without throwing away an answer that has been paid for."""

import asyncio
from collections.abc import Coroutine
from contextvars import ContextVar, copy_context
from typing import Any

from apps.budgets.models import Call

_current: ContextVar[Tab | None] = ContextVar("tab", default=None)


class Tab:
    """Runs the work, and knows the latest call of its task and of each task that it starts."""

    def __init__(self, work: Coroutine[Any, Any, None], group: asyncio.TaskGroup) -> None:
        context = copy_context()
        context.run(_current.set, self)
        self.task = group.create_task(work, context=context)
        self._calls: dict[asyncio.Task[Any] | None, Call] = {}
        self._closed = False

    def close(self) -> None:
        """Cancel open calls now, and the rest of the work once it has no answer left to store."""
        self._closed = True
        if not self._has_answer():
            self.task.cancel()
            return
        for task, call in self._calls.items():
            if task and call.status == Call.Status.HELD:
                task.cancel()

    def begin(self, call: Call) -> None:
        self.stored()
        if self._closed:
            raise asyncio.CancelledError
        self._calls[asyncio.current_task()] = call

    def stored(self) -> None:
        task = asyncio.current_task()
        if task is self.task:  # it has gathered what its own tasks bought
            self._calls.clear()
        self._calls.pop(task, None)
        if self._closed and not self._has_answer() and not self.task.cancelling():
            self.task.cancel()

    def _has_answer(self) -> bool:
        return any(call.status == Call.Status.COMPLETED for call in self._calls.values())


def begin(call: Call) -> None:
    if tab := _current.get():
        tab.begin(call)


def stored() -> None:
    """Say that this task's last answer is safe, so that a shutdown need not wait for it."""
    if tab := _current.get():
        tab.stored()
