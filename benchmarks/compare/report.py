"""The results, as Markdown tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from benchmarks.compare import fairness
from benchmarks.compare.measures import Load, Single
from benchmarks.compare.method import TOLERATED_SLOWDOWN
from benchmarks.compare.product import Footprint
from benchmarks.compare.replies import REPLIES
from commandcenter.standin.calls import Call

CONVENTIONAL = "Conventional design"
SAME_MODELS = "Ours, same models"
SHIPPED = "Ours, shipped tiers"
MIRROR = "Our graph in LangGraph"
FLOOR = "Our graph, only relayed"
THINKING = ", thinking"

Row = Sequence[object]


@dataclass
class Results:
    singles: dict[str, Single] = field(default_factory=dict)
    loads: dict[str, list[Load]] = field(default_factory=dict)
    footprint: Footprint | None = None
    climbed: bool = False

    def markdown(self) -> str:
        tables = [
            table(["Measure", "Ours", "Baseline", "Ratio"], self._summary()),
            table(SINGLE_HEADINGS, (_single(*each) for each in sorted(self.singles.items()))),
            table(LOAD_HEADINGS, _loads(self.loads)),
        ]
        return "\n\n".join(filter(None, tables))

    def _summary(self) -> Iterator[Row]:
        for suffix in ("", THINKING):
            if all(name + suffix in self.singles for name in (CONVENTIONAL, SAME_MODELS, SHIPPED)):
                yield from self._against_convention(self.singles[CONVENTIONAL + suffix], suffix)
        for name, loads in self.loads.items():
            if name not in (MIRROR, FLOOR):
                yield from self._under_load(name, loads, self.loads.get(MIRROR, []))
        if footprint := self.footprint:
            ready = f"{footprint.ready:.1f} s ({footprint.first_start:.1f} s the first time)"
            yield "Ready to serve", ready, "", ""
            yield "Memory, idle", f"{footprint.idle_megabytes:.0f} MB", "", ""

    def _against_convention(self, theirs: Single, suffix: str) -> Iterator[Row]:
        ours = self.singles[SHIPPED + suffix]
        times = (f"{each.seconds:.1f} s" for each in (ours, theirs))
        faster = f"{theirs.seconds / ours.seconds:.2f}× faster"
        yield f"Message to finished strategy{suffix}", *times, faster
        for name in (SAME_MODELS, SHIPPED):
            ours = self.singles[name + suffix]
            costs = (f"${each.cost:.4f}" for each in (ours, theirs))
            measure = name.replace("Ours", "Model cost") + suffix
            yield measure, *costs, f"{ours.cost / theirs.cost:.2f}×"

    def _under_load(self, name: str, ours: list[Load], theirs: list[Load]) -> Iterator[Row]:
        def row(measure: str, unit: str, values: list[float]) -> Row:
            cells = [f"{value:.0f} {unit}" for value in values]
            ratio = f"{values[0] / values[1]:.2f}×" if theirs and values[1] else ""
            return f"{name}: {measure}", *[*cells, ""][:2], ratio

        sides = [ours, theirs] if theirs else [ours]
        first, at = [loads[0] for loads in sides], f"at {ours[0].runs} runs"
        yield row(f"CPU a run, {at}", "ms", [each.cpu_a_run * 1000 for each in first])
        if self.climbed:
            most = [max((each.runs for each in loads if each.holds), default=0) for loads in sides]
            yield row(f"at once within {TOLERATED_SLOWDOWN}×", "runs", [*most])
        yield row(f"token to viewer, p95, {at}", "ms", [each.delay_p95 * 1000 for each in first])
        yield row(f"memory {at}", "MB", [each.server.peak_megabytes for each in first])


def table(headings: Row, rows: Iterable[Row]) -> str:
    body = list(rows)
    lines = [headings, ["---"] * len(headings), *body] if body else []
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


SINGLE_HEADINGS = (
    *("One run", "Time", "Cost", "Calls", "Tokens written", "Thinking", "Read", "Of those, cached"),
    *("Prefix", "Persona"),
)


def _single(name: str, run: Single) -> Row:
    usages = [call.usage for call in run.calls]
    prefixes, personas = zip(*map(fairness.prefix_and_persona, run.calls), strict=True)
    return (
        *(name, f"{run.seconds:.1f} s", f"${run.cost:.4f}", len(run.calls)),
        fairness.written(run.calls),
        sum(usage.thinking for usage in usages),
        sum(usage.prompt for usage in usages),
        sum(usage.cache_read for usage in usages),
        *(f"{min(sizes)}–{max(sizes)}" for sizes in (prefixes, personas)),
    )


LOAD_HEADINGS = (
    *("Under load", "Runs", "Slowest", "Lost", "Calls repeated", "CPU a run", "Token p95"),
    *("Memory", "Cores: server", "Databases", "Stand-in", "Viewers"),
)


def _loads(loads: Mapping[str, list[Load]]) -> Iterator[Row]:
    for name, rungs in loads.items():
        for each in sorted(rungs, key=lambda each: each.runs):
            slowest = f"{each.slowest:.1f} s, {each.slowdown:.2f}×"
            cpu = [usage.cpu_seconds for usage in (each.server, each.backends, each.standin)]
            yield (
                name,
                each.runs,
                f"{each.unfinished} given up at {slowest}" if each.unfinished else slowest,
                each.lost,
                "" if each.unfinished else each.extra_calls,
                "" if each.unfinished else f"{each.cpu_a_run * 1000:.0f} ms",
                f"{each.delay_p95 * 1000:.0f} ms",
                f"{each.server.peak_megabytes:.0f} MB",
                *(f"{seconds / each.seconds:.2f}" for seconds in (*cpu, each.viewers_cpu)),
            )


def timeline(calls: Sequence[Call]) -> str:
    """Where one of our runs spent its time and its money."""

    def row(call: Call) -> Row:
        times = (f"{(at or 0) - calls[0].started:.2f}" for at in (call.started, call.ended))
        tokens = call.usage.input, call.usage.cache_write, call.usage.cache_read, call.usage.output
        title = fairness.reply_to(call, REPLIES).title
        return title, call.model, *times, *tokens, f"${call.cost:.4f}"

    headings = "Call", "Model", "Began", "Ended", "Input", "Cache write", "Cache read", "Output"
    return table([*headings, "Cost"], map(row, calls))
