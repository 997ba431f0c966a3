"""Waiting for a token. One task asks the database for all of a process's calls on a key."""

import asyncio
from datetime import timedelta
from uuid import UUID, uuid4

from apps.core import db
from apps.providers import buckets
from apps.providers.buckets import Want
from apps.providers.errors import Fault
from apps.providers.types import Listener

TICK_SECONDS = 0.2
NOTICE_SECONDS = 1.0  # a shorter wait is not worth a line in the timeline
DEADLINE_SECONDS = 600.0
BEARABLE_PAUSE = timedelta(seconds=120)

_queues: dict[tuple[asyncio.AbstractEventLoop, str], Queue] = {}


async def token(key: str, want: Want, listener: Listener, notice: str) -> None:
    """Return once the call has a token."""
    place = (asyncio.get_running_loop(), key)
    if place not in _queues:
        _queues[place] = Queue(place)
    turn = _queues[place].join(want)
    try:
        await asyncio.wait([turn], timeout=NOTICE_SECONDS)
        if not turn.done():
            await listener.notice(notice)
            await asyncio.wait([turn], timeout=DEADLINE_SECONDS)
        if not turn.done():
            raise Fault("queued_too_long")
        turn.result()
    finally:
        turn.cancel()


class Queue:
    """Lasts while any call waits in it."""

    def __init__(self, place: tuple[asyncio.AbstractEventLoop, str]) -> None:
        self._place, self._id = place, uuid4()
        self._turns: dict[UUID, tuple[Want, asyncio.Future[None]]] = {}
        self._task = asyncio.create_task(self._run())

    def join(self, want: Want) -> asyncio.Future[None]:
        turn: asyncio.Future[None] = asyncio.Future()
        self._turns[uuid4()] = want, turn
        return turn

    async def _run(self) -> None:
        try:
            while await self._deal() or self._open():  # noqa: ASYNC110
                await asyncio.sleep(TICK_SECONDS)
        except Exception as failure:  # each waiting call reports it as its own
            for _, turn in self._open().values():
                turn.set_exception(failure)
        finally:
            del _queues[self._place]

    async def _deal(self) -> bool:
        """Whether any ticket is left in the database, to be renewed or withdrawn."""
        wants = {name: want for name, (want, _) in self._open().items()}
        served, pause = await db.write(buckets.deal, self._place[1], self._id, wants)
        for name, (_, turn) in self._open().items():
            if pause > BEARABLE_PAUSE:
                turn.set_exception(Fault("rate_limited", retry_after=pause.total_seconds()))
            elif name in served:
                turn.set_result(None)
        return bool(wants)

    def _open(self) -> dict[UUID, tuple[Want, asyncio.Future[None]]]:
        self._turns = {name: entry for name, entry in self._turns.items() if not entry[1].done()}
        return self._turns
