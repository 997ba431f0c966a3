"""What every tool does around its own work: check the scope, leave the loop, word the refusals."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from pydantic import Field

from apps.core import db
from apps.core.errors import Refusal
from apps.mcp import bearer
from apps.mcp.callers import Caller
from apps.mcp.scopes import CREATE
from apps.mcp.tools import reports
from apps.runs.models import ACTIVE, Run

# Many clients give up on a call after a minute.
USUAL_WAIT = 45
POLL_SECONDS = 0.25

Wait = Annotated[
    int, Field(ge=0, le=240, description="Seconds to wait for the run to end before answering.")
]


async def call[T](scope: str, work: Callable[[Caller], T]) -> T:
    caller = bearer.caller()
    if scope not in caller.scopes:
        raise ToolError(f"This connection lacks the `{scope}` scope. Connect again and ask for it.")
    try:
        return await db.aside(work, caller)
    except (Refusal, PermissionDenied) as refusal:
        raise ToolError(str(refusal)) from None
    except ValidationError as invalid:
        raise ToolError(" ".join(invalid.messages)) from None
    except Http404:
        raise ToolError("You have nothing with that id in this team.") from None


async def start(work: Callable[[Caller], Run], wait: int) -> CallToolResult:
    """Start a run, and report on it when it ends or the wait is over."""
    run = await call(CREATE, work)
    await settled(run.pk, wait)
    return await call(CREATE, lambda caller: reports.report(caller, run.pk))


async def settled(run_id: UUID, wait: int) -> None:
    deadline = time.monotonic() + wait
    active = Run.objects.filter(pk=run_id, status__in=ACTIVE)
    # Another process may be executing it, so there is no event to wait on.
    while time.monotonic() < deadline and await db.read(active.exists):  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)
