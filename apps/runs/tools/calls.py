"""Carries out one call: checks it, runs it against the clock, and says how it went."""

import asyncio
import logging
import re
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.db import Error as DatabaseError
from django.http import Http404
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from apps.accounts.models import Membership
from apps.budgets.errors import CapReached, Superseded
from apps.core import db
from apps.core.errors import Refusal
from apps.runs.leases import LeaseLost
from apps.runs.tools import registry
from apps.runs.tools.journal import Observation
from apps.runs.tools.types import Result, Source, Tool, Use
from apps.runs.tools.use import ToolUse
from apps.runs.waiting import Waiting

if TYPE_CHECKING:
    from apps.runs.steps import StepContext

logger = logging.getLogger(__name__)

MAX_RESULT_LENGTH = 40_000
SHORTENED = "\n[Shortened: this is the first {kept:,} of {whole:,} characters. Ask for less.]"
LINKABLE = re.compile(r"https?://|/\w", re.IGNORECASE)
# These concern the run, not the call, which is made again when the run resumes.
INTERRUPTIONS = (CapReached, Waiting, LeaseLost, Superseded, DatabaseError)


def arguments_of(raw: str) -> dict[str, Any] | None:
    try:
        value = from_json(raw.strip() or "{}", allow_inf_nan=False)
    except ValueError, TypeError:
        return None
    return value if isinstance(value, dict) else None


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[:limit] + SHORTENED.format(kept=limit, whole=len(text))


async def perform(step: StepContext, call: Use, schema: type[BaseModel] | None) -> Observation:
    """The call with its result. A failure is a result too."""
    started = time.monotonic()
    try:
        member, tool = await db.read(_look_up, step, call.name)
        result = await run(tool, ToolUse(step, member, call, schema), call.arguments)
    except INTERRUPTIONS:
        raise
    except Refusal as refusal:
        seen = failed(call, str(refusal))
    except Http404:
        seen = failed(call, "That was not found. It may have been deleted.")
    except Exception:
        logger.exception("A tool failed unexpectedly.")
        seen = failed(call, "The tool broke, and Command Center's log says why.")
    else:
        seen = observed(call, result)
    timed = seen.use.model_copy(update={"seconds": round(time.monotonic() - started, 3)})
    return seen.model_copy(update={"use": timed})


async def run(tool: Tool, use: ToolUse, arguments: dict[str, Any]) -> Result:
    valid = _validated(tool, arguments)
    try:
        async with asyncio.timeout(tool.timeout):
            return await tool.run(use, valid)
    except TimeoutError:
        raise Refusal(f"It gave no answer within {tool.timeout:g} seconds.") from None


def failed(call: Use, why: str) -> Observation:
    text = _storable(why)
    return Observation(use=call.model_copy(update={"ok": False, "text": text, "summary": text}))


def observed(call: Use, result: Result) -> Observation:
    outcome = {
        "ok": True,
        "text": result.text if result.final else _storable(result.text),
        "summary": _storable(result.summary),
        "sources": tuple(dict.fromkeys(map(_linkable, result.sources))),
        "links": tuple(result.links),
        "action_id": None if result.action_id is None else str(result.action_id),
        "data": dict(result.data),
        "final": result.final,
    }
    return Observation(use=call.model_copy(update=outcome), pictures=tuple(result.pictures))


def _linkable(source: Source) -> Source:
    return source if LINKABLE.match(source.url) else replace(source, url="")


def _storable(text: str) -> str:
    return shortened(text, MAX_RESULT_LENGTH).encode(errors="replace").decode()


def _look_up(step: StepContext, name: str) -> tuple[Membership, Tool]:
    agent, caller = step.spec.agent, step.caller
    own = step.snapshot.toolkit.grants.get(agent, ())
    if name not in own:
        raise Refusal(f"You have no tool of that name. Yours are: {', '.join(own) or 'none'}.")
    member = registry.seat_of(caller.team_id, caller.user_id)
    if member is None:
        raise Refusal("The run's owner is no longer in the team.")
    if tool := registry.find(member, agent, name):
        return member, tool
    raise Refusal("This tool has been withdrawn since the run began.")


def _validated(tool: Tool, arguments: dict[str, Any]) -> object:
    if tool.arguments is None:
        return arguments
    try:
        return tool.arguments.model_validate_json(to_json(arguments))
    except ValidationError as invalid:
        problems = [(error["loc"], error["msg"]) for error in invalid.errors()]
    said = (f"{'.'.join(map(str, path)) or 'arguments'}: {what}" for path, what in problems[:10])
    raise Refusal(f"The arguments are not valid. {'; '.join(said)}.")
