"""Holding a call's worst-case cost while it runs, however it ends."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakValueDictionary

from apps.budgets import services, tabs, tallies
from apps.budgets.errors import Crowded
from apps.budgets.models import Call
from apps.budgets.services import Hook
from apps.core import db

POLL_SECONDS = 0.5  # a hold released by another process wakes nobody here
QUIET_SECONDS = 2.0  # a shorter wait is not worth a notice
WAITING = (
    "Other calls hold what is left under a spending cap, so this one is waiting for them to end. "
    "A higher cap lets more run at once."
)

Notice = Callable[[str], Awaitable[None]]


@dataclass
class Queue:
    """The calls that wait for room under one cap. Only the first of them asks the database."""

    key: str
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    released: asyncio.Event = field(default_factory=asyncio.Event)

    async def through(self, place: Callable[[], Awaitable[None]]) -> None:
        """Raises `Crowded` if another cap turns out to be in the way."""
        async with self.turn:
            while True:
                self.released.clear()
                try:
                    return await place()
                except Crowded as crowded:
                    if crowded.key != self.key:
                        raise
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self.released.wait()


_queues: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], Queue] = WeakValueDictionary()
_undoing: set[asyncio.Task[None]] = set()


@asynccontextmanager
async def holding(
    call: Call,
    placed: Hook | None = None,
    settled: Hook | None = None,
    *,
    wary: bool = False,
    notice: Notice | None = None,
) -> AsyncIterator[None]:
    """Hold `call.held`, waiting for room, and settle to whatever the body writes on `call`."""
    tabs.begin(call)
    await _in_turn(call, partial(_place, call, placed, settled, wary), notice)
    try:
        yield
    finally:
        await _settle(call, settled)


async def charge_orphans() -> None:
    for call in await db.read(services.orphans):
        await db.write(services.abandon, call)


async def _in_turn(call: Call, place: Callable[[], Awaitable[None]], notice: Notice | None) -> None:
    # Small calls join a queue too, or they could pass a large one for ever.
    queue = next(iter(_queues_of(call)), None)
    telling = None
    try:
        while True:
            if queue and notice and not telling:
                telling = asyncio.create_task(_tell_of_wait(notice))
            try:
                return await (queue.through(place) if queue else place())
            except Crowded as crowded:
                key = crowded.key
            queue = _queues.setdefault((asyncio.get_running_loop(), key), Queue(key))
    finally:
        if telling:
            telling.cancel()


async def _tell_of_wait(notice: Notice) -> None:
    await asyncio.sleep(QUIET_SECONDS)
    with suppress(Exception):  # if the run is lost, the hold itself is refused
        await notice(WAITING)


def _queues_of(call: Call) -> list[Queue]:
    if not _queues:
        return []
    loop, keys = asyncio.get_running_loop(), [str(call.budget_id), *tallies.keys_of(call)]
    return [queue for key in keys if (queue := _queues.get((loop, key)))]


async def _place(call: Call, placed: Hook | None, settled: Hook | None, wary: bool) -> None:
    placing = db.write(services.place_hold, call, placed, wary)
    try:
        await asyncio.wait([placing])
    except asyncio.CancelledError:
        # The write goes through regardless, so its undoing must survive a second cancellation.
        undoing = asyncio.create_task(_undo(placing, call, settled))
        _undoing.add(undoing)
        undoing.add_done_callback(_undoing.discard)
        await asyncio.shield(undoing)
        raise
    placing.result()


async def _undo(placing: asyncio.Future[None], call: Call, settled: Hook | None) -> None:
    (refusal,) = await asyncio.gather(placing, return_exceptions=True)
    if refusal is None:
        await _settle(call, settled)


async def _settle(call: Call, settled: Hook | None) -> None:
    if call.status == Call.Status.HELD:
        call.status = Call.Status.CANCELLED
    await db.write(services.settle, call, settled)
    for queue in _queues_of(call):
        queue.released.set()
