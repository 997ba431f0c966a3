"""Reads open streams together, on a beat. Waking for each delta costs several times more."""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aiohttp import ClientResponse

BEAT_SECONDS = 0.1
# Runs take turns within the beat, so that no text waits while everybody else's is worked on.
TURNS = 4
# Beyond so many open streams, fewer and larger batches leave time for the runs themselves.
STREAMS_A_BEAT = 800


class Beat:
    """It belongs to one event loop, and stands still while no stream is open."""

    def __init__(self) -> None:
        self._turns: list[dict[_Reading, None]] = [{} for _ in range(TURNS)]
        self._timer: asyncio.TimerHandle | None = None

    async def read(
        self,
        response: ClientResponse,
        take: Callable[[bytes], object],
        patience: float,
        party: Hashable,
    ) -> None:
        """Pass the rest of the body to `take`: a part on each beat, and its end at once.

        One party's streams are read together. A silence of `patience` seconds is a `TimeoutError`.
        """
        reading, turn = _Reading(response, take, patience), self._turns[hash(party) % TURNS]
        turn[reading] = None
        self._timer = self._timer or self._after(asyncio.get_running_loop().time(), 0)
        try:
            await reading.finished()
        finally:
            del turn[reading]

    def _after(self, due: float, turn: int) -> asyncio.TimerHandle | None:
        if not (streams := sum(map(len, self._turns))):
            return None
        loop = asyncio.get_running_loop()
        due = max(loop.time(), due + BEAT_SECONDS / TURNS * max(1, streams / STREAMS_A_BEAT))
        return loop.call_at(due, self._strike, due, (turn + 1) % TURNS)

    def _strike(self, due: float, turn: int) -> None:
        self._timer = self._after(due, turn)
        now = time.monotonic()
        for reading in self._turns[turn]:
            reading.catch_up(now)


class _Reading:
    def __init__(
        self, response: ClientResponse, take: Callable[[bytes], object], patience: float
    ) -> None:
        self._body, self._take, self._patience = response.content, take, patience
        self._heard_at = time.monotonic()
        self._failure: Exception | None = None
        if response.connection and (protocol := response.connection.protocol) is not None:
            protocol.read_timeout = None  # it sets a timer for each delta

    def catch_up(self, now: float) -> None:
        if self._failure or self._body.exception() or self._body.is_eof():
            return  # `finished` is about to wake
        try:
            if arrived := self._body.read_nowait():
                self._heard_at = now
                self._take(arrived)
            elif now - self._heard_at > self._patience:
                raise TimeoutError
        except Exception as failure:
            self._failure = failure
            self._body.set_exception(failure)

    async def finished(self) -> None:
        broken = self._body.exception()
        try:
            if not broken:
                await self._body.wait_eof()
        except Exception as failure:
            broken = failure
        # What came before a break was paid for, and may say why. `read_nowait` withholds it.
        while not (self._failure or self._body.at_eof()) and (left := self._body._read_nowait(-1)):
            self._take(left)
        if broken:
            raise broken
