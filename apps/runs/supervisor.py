"""One per process that executes runs: claims them, keeps their leases, and hands them over."""

import asyncio
import logging
import time
from contextlib import suppress
from uuid import UUID

from django.db import Error as DatabaseError

from apps.budgets import holds
from apps.budgets.errors import Superseded
from apps.core import cores, db
from apps.providers import gateway
from apps.runs import leases, live, transitions
from apps.runs.chores import CHORES, Chore
from apps.runs.engine import BUG, Execution
from apps.runs.leases import Lease, LeaseLost
from apps.runs.models import Status
from apps.runs.transitions import Claim, Outcome

logger = logging.getLogger(__name__)

RUNS_AT_ONCE = 500
# Beyond those, for whoever has next to none of them, so that one team's backlog shuts nobody out.
SPARE_PLACES = 100
# The longest that a shutdown keeps a run, to store answers that have arrived.
STORING_SECONDS = 5.0
HEARTBEAT_SECONDS = 1.0
SWEEP_SECONDS = 2.0
ORPHAN_SECONDS = 30.0

UNSAVED = Outcome(
    Status.PAUSED,
    "storage",
    "The run's work could not be saved, so it is paused rather than pay for more. "
    "Check that the database is up and that its disk has room, then resume.",
)


class Supervisor:
    def __init__(self) -> None:
        self._carried: dict[asyncio.Task[None], UUID] = {}
        self._executing: dict[Lease, tuple[Execution, asyncio.Task[None]]] = {}
        self.closing = asyncio.Event()

    async def serve(self) -> None:
        """Work until `close()`, then hand every run back for another process to take."""
        async with live.subscribe(live.CONTROL) as inbox, asyncio.TaskGroup() as group:
            chores = [
                group.create_task(self._obey(inbox)),
                group.create_task(_every(HEARTBEAT_SECONDS, self._heartbeat)),
                group.create_task(_every(SWEEP_SECONDS, self._sweep)),
                group.create_task(_every(ORPHAN_SECONDS, holds.charge_orphans)),
                *(group.create_task(_every(seconds, chore)) for seconds, chore in CHORES),
            ]
            await self.closing.wait()
            for chore in chores:
                chore.cancel()
        await self._hand_over()
        await gateway.close()

    async def _hand_over(self) -> None:
        for execution, _ in self._executing.values():
            execution.wind_down()
        if self._carried:
            await asyncio.wait(list(self._carried), timeout=STORING_SECONDS)
        for lease in list(self._executing):
            self._halt(lease)
        await asyncio.gather(*self._carried)

    def close(self) -> None:
        self.closing.set()

    def take_on(self, run_id: UUID, spare_places: int = 0) -> None:
        """Start on a run. One that finds no room here stays queued for a later sweep."""
        if len(self._carried) < RUNS_AT_ONCE + spare_places and not self.closing.is_set():
            task = asyncio.create_task(self.carry(run_id))
            self._carried[task] = run_id
            task.add_done_callback(self._carried.pop)

    async def carry(self, run_id: UUID) -> None:
        """Claim a run and execute it until it ends, waits, or is taken away."""
        try:
            if claim := await db.write(transitions.claim, run_id):
                await self._see_through(claim)
        except Exception:
            logger.exception("Run %s was dropped. It goes on once its lease lapses.", run_id)

    async def _see_through(self, claim: Claim) -> None:
        setback = None
        try:
            await self._execute(claim)
        except* LeaseLost, Superseded:
            pass
        except* DatabaseError as failures:
            logger.error("Run %s could not be saved: %r", claim.lease.run_id, failures.exceptions)
            setback = UNSAVED
        except* Exception:
            logger.exception("Run %s failed unexpectedly.", claim.lease.run_id)
            setback = BUG
        if setback:
            await self._insist_on(claim.lease, setback)
        await db.write(transitions.release, claim.lease)

    async def _insist_on(self, lease: Lease, setback: Outcome) -> None:
        """A disk too full for the run's work may be too full to note that, until it is cleared."""
        while not self.closing.is_set():
            with suppress(DatabaseError):
                with suppress(LeaseLost):
                    await db.write(transitions.finish, lease, setback)
                return
            await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _execute(self, claim: Claim) -> None:
        if self.closing.is_set():
            return
        execution = Execution(claim)
        task = asyncio.create_task(execution.run())
        self._executing[claim.lease] = execution, task
        await asyncio.wait([task])
        self._executing.pop(claim.lease, None)
        if not task.cancelled():
            task.result()

    def _halt(self, lease: Lease) -> None:
        # Forgetting it first ensures one cancellation: a second would interrupt its tidying up.
        if executing := self._executing.pop(lease, None):
            executing[1].cancel()

    async def _obey(self, inbox: live.Inbox) -> None:
        while True:
            for order in await inbox.take(patience=60):
                if "wake" in order:
                    self.take_on(UUID(order["wake"]))
                else:
                    self._halt(Lease(UUID(order["halt"]), order["epoch"]))

    async def _heartbeat(self) -> None:
        cores.suit(len(self._carried))
        drafts = {lease: execution.drafts() for lease, (execution, _) in self._executing.items()}
        if drafts:
            for lost in drafts.keys() - await db.write_first(transitions.save_drafts, drafts):
                self._halt(lost)

    async def _sweep(self) -> None:
        began = time.monotonic()
        for run_id in await db.read(leases.ownerless):
            await db.write(transitions.cancel_ownerless, run_id)
        room = max(0, RUNS_AT_ONCE - len(self._carried))
        unattended = await db.read(leases.unattended, room)
        shut_out = await db.read(leases.shut_out, SPARE_PLACES) if len(unattended) == room else []
        if time.monotonic() - began > SWEEP_SECONDS:
            return  # the database was away, so live holders get a moment to renew
        ours = set(self._carried.values())
        for run_id in dict.fromkeys([*shut_out, *unattended]):
            if run_id not in ours:
                self.take_on(run_id, SPARE_PLACES if run_id in shut_out else 0)
        for run_id in await db.read(leases.abandoned):
            await db.write(transitions.release_abandoned, run_id)


async def _every(seconds: float, chore: Chore) -> None:
    while True:
        try:
            await chore()
        except DatabaseError as failure:
            logger.warning("The database did not answer: %s", failure)
        except Exception:
            logger.exception("A supervisor's chore failed.")
        await asyncio.sleep(seconds)
