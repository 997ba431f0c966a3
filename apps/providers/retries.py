"""Getting one answer from one model: wait for its limits, and try again while there is hope."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from math import inf

from apps.core import db
from apps.providers import breakers, queues
from apps.providers.buckets import Want
from apps.providers.connections import Endpoint
from apps.providers.errors import OUTAGES, TRANSIENT, Fault
from apps.providers.gates import Gate, NoToken
from apps.providers.types import Caller, Listener

# If a tenth of all calls fail, eight attempts lose one answer in a hundred million.
ATTEMPTS = 8
ATTEMPTS_BEFORE_A_FALLBACK = 4
BACKOFF_SECONDS = 1.0
LONGEST_BACKOFF_SECONDS = 30.0
DEADLINE_SECONDS = 120.0  # from the first fault to the start of the last attempt
POLL_SECONDS = 1.0


@dataclass
class Retries[T]:
    new_gate: Callable[[], Gate]
    caller: Caller
    listener: Listener
    attempt: Callable[[Gate], Awaitable[T]]
    announce: Callable[[str], Awaitable[None]]  # voids what a failed attempt streamed
    has_fallback: bool
    deadline: float = inf

    async def answer(self) -> T:
        for retry in range((ATTEMPTS_BEFORE_A_FALLBACK if self.has_fallback else ATTEMPTS) - 1):
            try:
                return await self._admitted()
            except Fault as fault:
                backoff = min(BACKOFF_SECONDS * 2**retry, LONGEST_BACKOFF_SECONDS)
                wait = max(fault.retry_after, backoff * random.uniform(0.5, 1))
                if fault.code not in TRANSIENT or wait > self._time_left():
                    raise
            await self.announce(
                f"{self.new_gate().circuit.subject} did not complete its answer. Trying again."
            )
            await asyncio.sleep(wait)
        return await self._admitted()

    async def _admitted(self) -> T:
        gate = self.new_gate()
        while True:
            try:
                return await self._attempted(gate)
            except NoToken:
                await self._queue(gate.endpoint)
                gate.has_token = True
            except breakers.Open as block:
                if self.has_fallback:
                    raise Fault("breaker_open") from None
                # Waiting mends no key. The provider's own answer is free, and says what is wrong.
                gate.forced = block.cause not in OUTAGES
                if not gate.forced:
                    await self._wait_out(gate.circuit, block)
                    gate.has_token = False

    async def _attempted(self, gate: Gate) -> T:
        began = time.monotonic()
        try:
            return await self.attempt(gate)
        finally:
            # A wait for room under a cap says nothing of the provider.
            self.deadline += max(0, gate.reached_at - began)

    async def _queue(self, endpoint: Endpoint) -> None:
        want = Want(self.caller.team_id, self.caller.priority, endpoint.interval)
        notice = f"Waiting for a turn under {endpoint.preset.label}’s rate limit."
        joined = time.monotonic()
        await queues.token(endpoint.digest, want, self.listener, notice)
        self.deadline += time.monotonic() - joined  # the queue has a deadline of its own

    async def _wait_out(self, circuit: breakers.Circuit, block: breakers.Open | None) -> None:
        await self.listener.notice(f"{circuit.subject} is failing. Waiting for it to recover.")
        while block and block.cause in OUTAGES:
            # A probe that is still answering is good news, so it is heard out.
            grace = breakers.PROBE_LIFE.total_seconds() if block.probing else 0
            if self._time_left() + grace <= 0:
                raise Fault(block.cause)
            await asyncio.sleep(POLL_SECONDS * random.uniform(0.5, 1.5))
            block = await db.read(circuit.blocked)

    def _time_left(self) -> float:
        """The clock starts when this is first asked."""
        self.deadline = min(self.deadline, time.monotonic() + DEADLINE_SECONDS)
        return self.deadline - time.monotonic()
