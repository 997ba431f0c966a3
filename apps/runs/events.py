"""A run's numbered event log. Only code that has locked the run's row may append to it."""

from enum import StrEnum, auto
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction

from apps.core import sql
from apps.runs import live
from apps.runs.models import Event, Run


class Type(StrEnum):
    TASK_STARTED = auto()
    ROUTED = auto()
    PLAN_CREATED = auto()  # again whenever steps are added, with the whole plan
    AGENT_STARTED = auto()  # with a higher attempt, it voids the step's earlier text
    AGENT_TOKEN = auto()  # never a row: a step keeps its own text
    AGENT_NOTICE = auto()
    AGENT_COMPLETED = auto()
    AGENT_SKIPPED = auto()
    AGENT_STOPPED = auto()  # without an answer: its text is unfinished
    TOOL_CALLED = auto()
    TOOL_RESULT = auto()
    HANDOFF = auto()
    BUDGET_WARNING = auto()
    TASK_WAITING = auto()
    TASK_RESUMED = auto()
    TASK_COMPLETED = auto()
    TASK_FAILED = auto()
    TASK_CANCELLED = auto()


ENDS_A_STEP = {Type.AGENT_COMPLETED, Type.AGENT_STOPPED}
ENDS_A_STREAM = {Type.TASK_WAITING, Type.TASK_COMPLETED, Type.TASK_FAILED, Type.TASK_CANCELLED}


def append(run: Run, type: Type, **data: Any) -> None:
    """Log an event, and tell viewers once it is committed. The caller saves `run.last_event`."""
    run.last_event += 1
    sql.insert(Event(run_id=run.pk, number=run.last_event, type=type.value, data=data))
    message = {"number": run.last_event, "type": type.value, "data": data}
    transaction.on_commit(partial(live.publish, run.pk, [message]))


def announce_deletion(run_id: UUID) -> None:
    """Make viewers read again, and find the run gone."""
    live.publish(run_id, [{"number": None, "type": Type.TASK_CANCELLED.value, "data": {}}])
