"""Where one run's money and time went. An admin may see anyone's, without any of its words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Literal
from uuid import UUID

from django.utils import timezone

from apps.accounts import scoping
from apps.accounts.models import Membership
from apps.budgets.models import Call
from apps.ops.tool_use import MADE_UP
from apps.runs.events import Type
from apps.runs.models import Event, Run, ToolRecord
from apps.runs.snapshot import Quote

Kind = Literal["call", "tool", "handoff", "wait", "decision", "notice"]

# The kinds of step that act on the world, rather than ask a model.
TOOLS = {"email"}
ENDINGS = {True: "", False: " · failed", None: " · unfinished"}
MILLISECOND = timedelta(milliseconds=1)


@dataclass(frozen=True)
class Line:
    """A call on a receipt."""

    call: Call
    step: str
    title: str
    # The step's call before this one failed, or its answer could not be used.
    retry: bool


@dataclass(frozen=True)
class Span:
    kind: Kind
    title: str
    start_ms: int
    duration_ms: int = 0
    detail: str = ""
    line: Line | None = None
    failed: bool = False


def of(member: Membership, run_id: UUID) -> Trace:
    runs = Run.objects.filter(pk=run_id, team_id=member.team_id).select_related("budget", "owner")
    run = runs.first()
    if run is None or not (member.is_admin or run.owner_id == member.user_id):
        scoping.deny(Run, member, run_id)
    return Trace(run, is_own=run.owner_id == member.user_id)


class Trace:
    def __init__(self, run: Run, *, is_own: bool) -> None:
        self.run, self.is_own = run, is_own
        self._specs = {spec.key: spec for spec in run.snapshot.recipe.steps}
        self._numbers = {key: number for number, key in enumerate(self._specs, 1)}
        self._now = timezone.now()

    @property
    def title(self) -> str:
        return self.run.title if self.is_own else f"A run by {self.run.owner}"

    @property
    def quote(self) -> Quote | None:
        return self.run.snapshot.quote

    @cached_property
    def lines(self) -> list[Line]:
        lines = []
        last: dict[tuple[str, str], Call] = {}
        for call in Call.objects.filter(run_id=self.run.pk).order_by("created_at"):
            step = call.step if self.is_own else f"step-{self._numbers.get(call.step, 0)}"
            before = last.get((call.step, call.agent)) or last.get((call.step, ""))
            lines.append(Line(call, step, self._name(call.step), self._repeats(before, call)))
            last[call.step, call.agent] = last[call.step, ""] = call
        return lines

    def _repeats(self, before: Call | None, call: Call) -> bool:
        """A call that follows a completed one is a further turn, if a tool came between them."""
        if before is None or before.status != Call.Status.COMPLETED:
            return before is not None
        moments = (
            moment
            for record in self._records
            if record.step == call.step
            for moment in (record.created_at, record.created_at + timedelta(seconds=record.seconds))
        )
        return not any(before.created_at <= moment <= call.created_at for moment in moments)

    @cached_property
    def _records(self) -> list[ToolRecord]:
        if all(event.type != Type.TOOL_CALLED for event in self._events):
            return []
        return list(ToolRecord.objects.filter(run_id=self.run.pk, kept=False).defer("data"))

    @cached_property
    def totals(self) -> dict[str, int | Decimal]:
        calls = [line.call for line in self.lines]
        tokens = [
            f"{kind}_tokens" for kind in ("input", "cached", "cache_write", "output", "thinking")
        ]
        return {name: sum(getattr(call, name) for call in calls) for name in tokens} | {
            "calls": len(calls),
            "retries": sum(line.retry for line in self.lines),
            "cost": sum((call.cost for call in calls), Decimal(0)),
            "estimated_cost": sum((call.cost for call in calls if call.estimated), Decimal(0)),
        }

    @cached_property
    def spans(self) -> list[Span]:
        spans = [*self._moments(), *self._waits(), *self._tools(), *map(self._call, self.lines)]
        return sorted(spans, key=lambda span: span.start_ms)

    @property
    def duration_ms(self) -> int:
        ends = (span.start_ms + span.duration_ms for span in self.spans)
        return max([self._since_start(self.run.finished_at or self._now), *ends])

    @property
    def waiting_ms(self) -> int:
        return sum(span.duration_ms for span in self.spans if span.kind == "wait")

    @cached_property
    def _events(self) -> list[Event]:
        """In the order of their numbers, whatever the clocks of their writers said."""
        events = list(Event.objects.filter(run_id=self.run.pk))
        for earlier, later in pairwise(events):
            later.created_at = max(earlier.created_at, later.created_at)
        return events

    def _call(self, line: Line) -> Span:
        call = line.call
        start = self._since_start(call.created_at)
        is_open = call.status == Call.Status.HELD
        duration = self._since_start(self._now) - start if is_open else call.duration_ms or 0
        return Span("call", line.title, start, duration, call.model, line)

    def _waits(self) -> Iterator[Span]:
        """From each time that the run stopped short to whatever next happened to it."""
        for event, following in zip(self._events, [*self._events[1:], None], strict=True):
            halted = event.type in (Type.TASK_FAILED, Type.TASK_CANCELLED)
            if event.type == Type.TASK_WAITING or (halted and following):
                why = event.data.get("code") or event.data["status"]
                wait = self._at(event, "wait", "Waiting for a person", why.replace("_", " "))
                end = self._since_start(following.created_at if following else self._now)
                yield replace(wait, duration_ms=end - wait.start_ms)

    def _tools(self) -> Iterator[Span]:
        for record in self._records:
            start, duration = self._since_start(record.created_at), round(record.seconds * 1000)
            detail = f"{record.agent}{ENDINGS[record.ok]}"
            title = record.tool or MADE_UP
            yield Span("tool", title, start, duration, detail, failed=record.ok is False)
        for event in self._events:
            spec = self._specs.get(event.data.get("step", ""))
            if spec and spec.kind in TOOLS and event.type == Type.AGENT_COMPLETED:
                yield self._at(event, "tool", self._name(spec.key), spec.kind)

    def _moments(self) -> Iterator[Span]:
        for event in self._events:
            data = event.data
            match event.type:
                case Type.ROUTED:
                    yield self._at(event, "decision", "Routed", data.get("route", ""))
                case Type.PLAN_CREATED:
                    yield self._at(event, "decision", "Planned", data["recipe"])
                case Type.AGENT_SKIPPED:
                    title = f"Skipped: {self._name(data['step'])}"
                    yield self._at(event, "decision", title, self._private(data["message"]))
                case Type.AGENT_NOTICE:
                    title = f"Notice: {self._name(data['step'])}"
                    yield self._at(event, "notice", title, self._private(data["message"]))
                case Type.HANDOFF:
                    yield self._at(event, "handoff", "Handoff", f"{data['agent']} → {data['to']}")
                case Type.AGENT_STARTED if data["attempt"] == 1:
                    yield from self._handoff(event)

    def _handoff(self, event: Event) -> Iterator[Span]:
        spec = self._specs[event.data["step"]]
        givers = {self._specs[key].agent: None for key in spec.needs}
        givers.pop(spec.agent, None)
        if givers:
            yield self._at(event, "handoff", "Handoff", f"{', '.join(givers)} → {spec.agent}")

    def _at(self, event: Event, kind: Kind, title: str, detail: str) -> Span:
        return Span(kind, title, self._since_start(event.created_at), detail=detail)

    def _name(self, key: str) -> str:
        """A planner words a step's key and title from the brief, so both are private."""
        if self.is_own and key in self._specs:
            return self._specs[key].title
        return f"Step {self._numbers.get(key, 0)}"

    def _private(self, text: str) -> str:
        return text if self.is_own else ""

    def _since_start(self, moment: datetime) -> int:
        return max(0, (moment - self.run.created_at) // MILLISECOND)
