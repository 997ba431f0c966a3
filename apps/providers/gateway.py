"""The one way to a model: retries, a repair for structured output, then the next route."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from django.db import connection as database

from apps.budgets.errors import NearlySpent
from apps.budgets.limits import Usage
from apps.core import db
from apps.providers import clients, connections, pictures, pricing, schemas, thrift, window
from apps.providers.attempts import Attempt, Line, Reply
from apps.providers.catalog import PRESETS
from apps.providers.connections import Endpoint
from apps.providers.errors import CallFailed, Fault
from apps.providers.gates import Gate
from apps.providers.models import Connection
from apps.providers.retries import Retries
from apps.providers.types import Answer, Caller, Listener, Message, Prompt, Route

REPAIR = (
    "That reply could not be used: {problem}. "
    "Answer again with the whole corrected JSON object, and nothing else."
)
MAX_PAUSES = 3

_pools: dict[asyncio.AbstractEventLoop, clients.Pool] = {}


def pool() -> clients.Pool:
    loop = asyncio.get_running_loop()
    return _pools.get(loop) or _pools.setdefault(loop, clients.Pool())


async def complete(
    prompt: Prompt,
    routes: Sequence[Route],
    caller: Caller,
    listener: Listener,
    *,
    has_fallback: bool = False,
    warn: Callable[[list[Usage]], Awaitable[None]] | None = None,
) -> Answer:
    """The first complete answer that `routes` give, tried in order.

    `has_fallback` says that the caller has somewhere else to turn, so no outage is waited out.
    `warn` is told of caps that are nearly spent, and a fallback that is no dearer then goes first.
    """
    request = Request(caller, listener, pool(), wary=warn is not None)
    try:
        return await _first_answer(request, prompt, routes, has_fallback)
    except NearlySpent as nearly:
        usages, request.wary = nearly.usages, False
    if warn:
        await warn(usages)
    if cheaper := await db.read(thrift.cheaper_fallback, caller.team_id, prompt, routes):
        routes = [cheaper, *(route for route in routes if route != cheaper)]
        await listener.notice(
            f"Most of {usages[0].title} is spent, so the fallback, {cheaper.model}, is answering."
        )
    return await _first_answer(request, prompt, routes, has_fallback)


async def _first_answer(
    request: Request, prompt: Prompt, routes: Sequence[Route], has_fallback: bool
) -> Answer:
    failures: list[CallFailed] = []
    for number, route in enumerate(routes, 1):
        request.has_fallback = has_fallback or number < len(routes)
        if failures:
            await request.void(str(failures[-1]))
            notice = f"{failures[-1]} The fallback, {route.model}, is answering."
            await request.listener.notice(notice)
        try:
            return await request.through(route, prompt)
        except CallFailed as failure:
            failures.append(failure)
    raise CallFailed(" The fallback failed too: ".join(map(str, failures)), code=failures[0].code)


@dataclass
class Request:
    """The attempts that one answer takes."""

    caller: Caller
    listener: Listener
    pool: clients.Pool
    trial: bool = False  # a single attempt, which no breaker or bucket holds back
    has_fallback: bool = False
    wary: bool = False  # of caps that are nearly spent, until the first request is sent
    cost: Decimal = Decimal(0)
    streamed: bool = False

    async def through(self, route: Route, prompt: Prompt, given: Endpoint | None = None) -> Answer:
        endpoint, tariff = await self._terms(route, given)
        await clients.loaded(endpoint.preset.protocol)
        try:
            pictures.check(prompt, route)
            if window.room(prompt, route) < 0:
                raise Fault("context_full", _overfull(prompt, route))
            line = Line(route, self.pool.client(endpoint), tariff, endpoint)
            return await self._within_means(prompt, line)
        except Fault as fault:
            raise endpoint.explain(fault, route.model) from None

    async def _terms(self, route: Route, given: Endpoint | None) -> tuple[Endpoint, pricing.Tariff]:
        """The calls that a run begins together look up their key and price once."""
        look_up, caller = partial(db.read, self._look_up, route, given), self.caller
        if given or not caller.run_id:
            return await look_up()
        return await self.pool.shared((caller.run_id, caller.epoch, route), look_up)

    def _look_up(self, route: Route, given: Endpoint | None) -> tuple[Endpoint, pricing.Tariff]:
        endpoint = given or connections.endpoint_of(self.caller.team_id, route.provider)
        return endpoint, pricing.tariff_of(endpoint, route.model)

    async def _within_means(self, prompt: Prompt, line: Line) -> Answer:
        """A model that cannot use tools, take the schema or summarise still answers."""
        why = "has too small a context window for tools"
        if window.usable_tools(prompt, line.route) == prompt.tools:
            try:
                return await self._validated(prompt, line)
            except Fault as fault:
                if fault.code == "no_summaries" and prompt.summaries:
                    return await self._within_means(replace(prompt, summaries=False), line)
                if fault.code == "no_schema" and prompt.schema and prompt.enforced:
                    return await self._within_means(replace(prompt, enforced=False), line)
                if fault.code != "no_tools" or not prompt.tools:
                    raise
            why = "cannot use tools"
        await self.listener.notice(f"{line.route.model} {why}, so it is answering without them.")
        return await self._validated(replace(prompt, tools=()), line)

    async def _validated(self, prompt: Prompt, line: Line, *, repair: bool = True) -> Answer:
        reply = await self._unpaused(prompt, line)
        if prompt.searches and not reply.searched:
            raise Fault("search_failed")
        schema = None if reply.calls else prompt.schema
        try:
            value = schemas.parse(reply.text, schema) if schema else None
        except ValueError as invalid:
            problem = str(invalid)
        else:
            return Answer(
                reply.text,
                value,
                line.route,
                self.cost,
                calls=reply.calls,
                thinking=reply.thinking,
                replay=reply.replay,
                output_tokens=reply.output_tokens,
                sources=reply.sources,
            )
        if not repair:
            raise Fault("invalid_output", problem)
        await self.void("The answer was not in the required format, so it is being corrected.")
        again = _repair(replace(prompt, may_call=False), reply.text, problem, line.route)
        return await self._validated(again, line, repair=False)

    async def _unpaused(self, prompt: Prompt, line: Line, pauses: int = MAX_PAUSES) -> Reply:
        reply = await self._whole(prompt, line)
        if not reply.paused:
            return reply
        if not pauses:
            raise Fault("stalled")
        so_far = (*prompt.messages, Message("assistant", reply.text, replay=reply.replay))
        rest = await self._unpaused(replace(prompt, messages=so_far), line, pauses - 1)
        return replace(
            rest,
            text=reply.text + rest.text,
            output_tokens=reply.output_tokens + rest.output_tokens,
            sources=reply.sources + rest.sources,
            searched=reply.searched or rest.searched,
        )

    async def _whole(self, prompt: Prompt, line: Line) -> Reply:
        """An answer that hit its limit gets one more try with twice the room, if there is any."""
        try:
            return await self._retried(prompt, line)
        except Fault as fault:
            limit = window.output_tokens(prompt, line.route)
            roomier = replace(prompt, max_tokens=prompt.max_tokens + limit)
            if fault.code != "token_limit" or window.output_tokens(roomier, line.route) <= limit:
                raise
        await self.void("The answer hit its length limit, so it is starting again with more room.")
        return await self._retried(roomier, line)

    async def _retried(self, prompt: Prompt, line: Line) -> Reply:
        attempt = partial(self._attempt, prompt, line)
        if self.trial:
            return await attempt(replace(line.gate(), forced=True, has_token=True))
        retries = Retries(
            line.gate, self.caller, self.listener, attempt, self._announce, self.has_fallback
        )
        return await retries.answer()

    async def _announce(self, reason: str) -> None:
        await (self.void(reason) if self.streamed else self.listener.notice(reason))

    async def _attempt(self, prompt: Prompt, line: Line, gate: Gate) -> Reply:
        attempt = Attempt(prompt, line, self.caller, self.listener.text)
        try:
            return await attempt.make(gate, wary=self.wary, notice=self.listener.notice)
        finally:
            self.wary = self.wary and not attempt.started
            self.cost += attempt.call.cost
            self.streamed = bool(attempt.parts)

    async def void(self, reason: str) -> None:
        if self.streamed:
            self.streamed = False
            await self.listener.restart(reason)


def _overfull(prompt: Prompt, route: Route) -> str:
    return (
        f"nothing was sent: it needs about {window.input_tokens(prompt, route):,} tokens "
        f"and room to answer, and the window is {route.context_window:,}"
    )


def _repair(prompt: Prompt, reply: str, problem: str, route: Route) -> Prompt:
    """The prompt with the bad reply and the complaint, or with as much of them as fits."""
    complaint = Message("user", REPAIR.format(problem=problem))
    *earlier, last = prompt.messages
    for messages in (
        (*prompt.messages, Message("assistant", reply), complaint),
        (*earlier, replace(last, text=f"{last.text}\n\nYou answered once. {complaint.text}")),
    ):
        if window.room(longer := replace(prompt, messages=messages), route) >= 0:
            return longer
    return prompt


def warm_up() -> None:
    """Import the SDKs in use, so that the first call does not wait for them."""
    in_use = set(Connection.objects.values_list("provider", flat=True).distinct())
    database.close()
    for preset in PRESETS.values():
        with suppress(CallFailed):  # a bad setting is reported to whoever makes a call
            if preset.id in in_use or connections.from_environment(preset):
                clients.load(preset.protocol)


async def close() -> None:
    if opened := _pools.pop(asyncio.get_running_loop(), None):
        await opened.aclose()
