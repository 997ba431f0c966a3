"""One run alone, many at once, and the ladder. Each is the same for every side."""

import asyncio
import os
import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from benchmarks import rig
from benchmarks.compare import fairness
from benchmarks.compare.method import TOLERATED_SLOWDOWN, Pace
from benchmarks.compare.sides import Side, new_brief
from benchmarks.compare.viewing import Viewer
from commandcenter.standin.calls import Call

# A higher rung is given up once a run has taken this many times as long as one alone.
HOPELESS_SLOWDOWN = 1.4
PATIENCE_SECONDS = 900


@dataclass(frozen=True)
class Single:
    brief: str
    seconds: float
    stamps_seen: int
    calls: list[Call]

    @property
    def cost(self) -> Decimal:
        return sum((call.cost for call in self.calls), Decimal(0))


async def single(side: Side, pace: Pace) -> Single:
    await side.provider.reset(pace)
    brief, before = new_brief(), await side.completed()
    viewer = await side.run(brief)
    calls = await side.provider.calls()
    fairness.check(calls, side.provider.replies)
    if await side.completed() != before + 1:
        raise fairness.Unfair("The run made all its calls, but did not complete.")
    return Single(brief, viewer.seconds, len(viewer.seen), calls)


@dataclass(frozen=True)
class Load:
    runs: int
    unfinished: int  # when the rung was given up
    lost: int  # ended without completing, or with text that never reached the viewer
    extra_calls: int
    slowest: float
    slowdown: float
    delay_p95: float
    seconds: float
    server: rig.Usage
    backends: rig.Usage
    standin: rig.Usage
    viewers_cpu: float

    @property
    def holds(self) -> bool:
        return self.slowdown <= TOLERATED_SLOWDOWN and not (self.unfinished or self.lost)

    @property
    def cpu_a_run(self) -> float:
        return (self.server.cpu_seconds + self.backends.cpu_seconds) / self.runs


async def load(side: Side, pace: Pace, alone: Single, runs: int, patience: float) -> Load:
    await side.provider.reset(pace, record=False)
    before = await side.completed()
    async with (
        rig.metered(*side.pids) as server,
        rig.metered(*side.backend_pids) as backends,
        rig.metered(side.provider.pid) as standin,
    ):
        began, own_cpu = time.monotonic(), sum(os.times()[:2])
        starts = (began + pace.spread * number / runs for number in range(runs))
        tasks = [asyncio.create_task(side.run_at(moment)) for moment in starts]
        done, unfinished = await asyncio.wait(tasks, timeout=pace.spread + patience)
        seconds, own_cpu = time.monotonic() - began, sum(os.times()[:2]) - own_cpu
    for task in unfinished:
        task.cancel()
    viewers = [task.result() for task in done if not task.exception()]
    losses = [loss for task in done if (loss := _loss_of(task, alone))]
    print(*losses, sep="\n", end="\n" * bool(losses), file=sys.stderr)
    whole = len(done) - len(losses)
    slowest = max([viewer.seconds for viewer in viewers] + [patience if unfinished else 0])
    delays = [delay for viewer in viewers for delay in viewer.delays.values()]
    return Load(
        runs,
        unfinished=len(unfinished),
        lost=len(done) - min(whole, await side.completed() - before),
        extra_calls=len(await side.provider.calls()) - runs * len(alone.calls),
        slowest=slowest,
        slowdown=slowest / alone.seconds,
        delay_p95=statistics.quantiles(delays, n=20)[-1] if delays else float("nan"),
        seconds=seconds,
        server=server,
        backends=backends,
        standin=standin,
        viewers_cpu=own_cpu,
    )


def _loss_of(watching: asyncio.Task[Viewer], alone: Single) -> str:
    if failure := watching.exception():
        return f"A viewer failed: {failure!r}"
    seen = len(watching.result().seen)
    return f"A viewer saw {seen} of {alone.stamps_seen} stamps." if seen < alone.stamps_seen else ""


async def climb(
    side: Side, pace: Pace, alone: Single, runs: int, ladder: Sequence[int]
) -> list[Load]:
    """First `runs` at once. If that holds, go up until a rung fails; else down until one holds."""
    loads = [await load(side, pace, alone, runs, PATIENCE_SECONDS)]
    upwards = loads[0].holds
    rungs = [rung for rung in ladder if (rung > runs if upwards else rung < runs)]
    patience = alone.seconds * HOPELESS_SLOWDOWN if upwards else PATIENCE_SECONDS
    for rung in sorted(rungs, reverse=not upwards):
        loads.append(await load(side, pace, alone, rung, patience))
        if loads[-1].holds != upwards:
            break
    return loads
