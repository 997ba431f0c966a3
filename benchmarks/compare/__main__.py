"""Command Center against LangGraph: `uv run --group bench python -m benchmarks.compare`.

With no measure named, it takes them all. docs/performance.md gives the method.
"""

import argparse
import asyncio
import sys
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import replace

from benchmarks.compare import measures, method, report
from benchmarks.compare.fairness import Unfair
from benchmarks.compare.product import footprint, product
from benchmarks.compare.report import CONVENTIONAL, FLOOR, MIRROR, SAME_MODELS, SHIPPED, THINKING
from benchmarks.compare.rival import rival
from benchmarks.compare.sides import Side

MEASURES = {
    "single": "time and cost of one run",
    "thinking": f"the same, with {method.THINKING_TOKENS} thinking tokens a call",
    "cpu": "CPU a run, at --runs",
    "latency": "a token's way to the viewer, at --runs",
    "memory": "memory at --runs",
    "capacity": f"runs at once within {method.TOLERATED_SLOWDOWN} times one alone, on --ladder",
    "startup": "time until ready, and idle memory",
}
UNDER_LOAD = {"cpu", "latency", "memory", "capacity"}


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.compare", description=__doc__)
    add = parser.add_argument
    for name, meaning in MEASURES.items():
        add(f"--{name}", dest="measures", action="append_const", const=name, help=meaning)
    add("--runs", type=int, default=100, help="how many at once (100)")
    add("--ladder", type=int, nargs="+", default=[25, 50, 100, 150, 200, 300], metavar="RUNS")
    add("--workers", type=int, nargs="+", default=[0], help="load the scaled deployment, as: 1 2")
    add("--ours", action="store_true", help="leave out LangGraph")
    add("--speed", type=float, default=1, help="hurry the stand-in; the figures are then rough")
    add("--calls", action="store_true", help="list the calls of one run, with times and costs")
    return parser


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.pace = options, method.Pace(options.speed)
        self.wanted = set(options.measures or MEASURES)
        self.results = report.Results(climbed="capacity" in self.wanted)
        self.sides: dict[str, Side] = {}
        self.stacks: dict[str, AsyncExitStack] = {}
        self.loaded = {_name(count): count for count in options.workers}
        if not self.wanted & UNDER_LOAD:
            self.loaded = {}

    async def run(self) -> None:
        if "startup" in self.wanted:
            say("Starting the embedded server twice")
            self.results.footprint = await footprint()
        try:
            await self._singles()
            for name in list(self.sides):
                await self._load(name)
        finally:
            await asyncio.gather(*map(self._close, list(self.stacks)))

    async def _singles(self) -> None:
        """These go side by side, once all are ready: each uses a few percent of a core."""
        wanted: dict[str, AbstractAsyncContextManager[Side]] = {
            name: product(workers=count) for name, count in self.loaded.items()
        }
        for measure, suffix in (("single", ""), ("thinking", THINKING)):
            if measure in self.wanted:
                wanted[SHIPPED + suffix] = product()
                wanted[SAME_MODELS + suffix] = product(model=method.MODEL)
                if not self.options.ours:
                    wanted[CONVENTIONAL + suffix] = rival()
        say(f"Starting {len(wanted)} servers")
        async with asyncio.TaskGroup() as tasks:
            for name, side in wanted.items():
                tasks.create_task(self._open(name, side))
        say("Timing one run on each")
        recorded = "" if self.options.ours else next(iter(self.loaded), SHIPPED)
        async with asyncio.TaskGroup() as tasks:
            for name in wanted:
                tasks.create_task(self._single(name, mirrored=name == recorded))
        needed = {*self.loaded, MIRROR, FLOOR} if self.loaded else set()
        await asyncio.gather(*map(self._close, self.sides.keys() - needed))

    async def _single(self, name: str, *, mirrored: bool = False) -> None:
        thinking = method.THINKING_TOKENS if name.endswith(THINKING) else 0
        run = await measures.single(self.sides[name], replace(self.pace, thinking=thinking))
        self.results.singles[name] = run
        say(f"{name}: {run.seconds:.1f} s, ${run.cost:.4f}")
        if mirrored:
            await self._open(MIRROR, rival(run))
            await self._open(FLOOR, rival(run, "floor"))
            await asyncio.gather(self._single(MIRROR), self._single(FLOOR))

    async def _load(self, name: str) -> None:
        side, alone = self.sides[name], self.results.singles[name]
        say(f"Loading {name} (processes {', '.join(map(str, side.pids))})")
        ladder = self.options.ladder if self.results.climbed and name != FLOOR else []
        climb = measures.climb(side, self.pace, alone, self.options.runs, ladder)
        self.results.loads[name] = await climb
        await self._close(name)

    async def _open(self, name: str, side: AbstractAsyncContextManager[Side]) -> None:
        self.stacks[name] = AsyncExitStack()
        self.sides[name] = await self.stacks[name].enter_async_context(side)

    async def _close(self, name: str) -> None:
        self.sides.pop(name, None)
        await self.stacks.pop(name).aclose()


def _name(workers: int) -> str:
    return f"Ours, {workers} worker{'s' * (workers > 1)}" if workers else SHIPPED


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def main() -> None:
    options = parser().parse_args()
    comparison = Comparison(options)
    results = comparison.results
    try:
        asyncio.run(comparison.run())
    except* Unfair as unfair:
        say(f"The run does not meet the method:\n{unfair.exceptions[0]}")
        raise SystemExit(1) from None
    finally:  # what was measured before a failure is still worth having
        print(results.markdown())
    if options.speed != 1:
        print(f"\nThe stand-in ran at {options.speed:g} times the method's pace.")
    if options.calls and (ours := results.singles.get(SHIPPED)):
        print(f"\n{report.timeline(ours.calls)}")


if __name__ == "__main__":
    main()
