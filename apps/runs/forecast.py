"""What each step is likely to use: as the team's past calls did, or else as its prompt suggests."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet, Subquery
from django.db.models.functions import Coalesce

from apps.budgets.models import Call
from apps.core.compiling import compiled
from apps.providers import window
from apps.providers.catalog import THINKING_ROOM
from apps.providers.types import Route, Usage
from apps.runs.prompting import shared_prefix
from apps.runs.recipes import StepSpec
from apps.runs.snapshot import Snapshot

# Up to SAMPLE calls, from among the team's newest SEARCHED, so that no history makes it slow.
SAMPLE = 120
SEARCHED = 1_000
REUSE_SECONDS = 60
LONG_AGO = datetime.fromtimestamp(0, UTC)

# With nothing to go by: the shares of its limits that a call uses, and how fast it writes.
ANSWER_SHARE = 0.4
THINKING_SHARE = 0.1
TOKENS_PER_SECOND = 60
# How often a kind of step calls a model, where that is not always.
ODDS = {"approval": 0.0, "review": 0.0, "desk": 0.0, "email": 0.0, "revision": 0.5}
ODDS |= {"calendar": 0.0, "drive": 0.0}
CONDITIONAL_ODDS = 0.5
# How much of the earlier work a kind of step reads, where that is not all of it.
READING_SHARE = {"section": 0.25, "report": 0.25, "revision": 0.5}


class Past(NamedTuple):
    run_id: UUID
    step: str
    agent: str
    model: str
    input_tokens: int
    cached_tokens: int
    cache_write_tokens: int
    output_tokens: int
    thinking_tokens: int
    duration_ms: int


@dataclass(frozen=True)
class Expected:
    """One call, and how many such the step makes on average."""

    usage: Usage
    seconds: float
    times: float
    calibrated: bool


def past_calls(team_id: UUID, agents: frozenset[str]) -> list[Past]:
    """A few more calls hardly move a full sample, so a burst of starts shares one."""
    sample = _recent_sample(team_id, agents, time.monotonic() // REUSE_SECONDS)
    if agents and len(sample) < SAMPLE:
        sample[:] = (Past(*row) for row in _sample(team_id, agents, SAMPLE, SEARCHED))
    return list(sample)


@lru_cache(maxsize=32)
def _recent_sample(team_id: UUID, agents: frozenset[str], period: float) -> list[Past]:
    return []


@compiled
def _sample(
    team_id: UUID, agents: frozenset[str], size: int, searched: int
) -> QuerySet[Call, tuple[Any, ...]]:
    calls = Call.objects.filter(team_id=team_id).order_by("-created_at")
    oldest = Subquery(calls.values("created_at")[searched : searched + 1])
    usable = calls.filter(
        created_at__gt=Coalesce(oldest, LONG_AGO),
        agent__in=agents,
        status=Call.Status.COMPLETED,
        duration_ms__isnull=False,
    )
    return usable.values_list(*Past._fields)[:size]


class Forecast:
    """Ask for steps in the recipe's order, since each reads what those before it wrote."""

    def __init__(self, snapshot: Snapshot, brief: str, past: list[Past], attached: int) -> None:
        self._attached = attached
        self._recipe, self._cast, self._past = snapshot.recipe, snapshot.cast, past
        self._prefix = window.estimate_tokens(shared_prefix(snapshot, brief, limit=10**9))
        self._written: dict[str, float] = {}
        self._calls: dict[tuple[str, str], list[Past]] = defaultdict(list)
        for call in past:
            self._calls[call.step, call.agent].append(call)

    def of(self, spec: StepSpec, route: Route) -> Expected:
        same = self._calls[spec.key, spec.agent]
        alike = same or [call for call in self._past if call.agent == spec.agent]
        answer, times = self._answer(spec, alike), self._times(spec, same)
        self._written[spec.key] = answer * min(times, 1)
        output = answer + self._thinking(route, alike)
        attached = 0 if spec.backstage else self._attached
        read = min(self._read(spec, same) + attached, route.context_window)
        usage = Usage(
            input_tokens=round(read),
            cached_tokens=round(_mean(c.cached_tokens for c in same if c.model == route.model)),
            cache_write_tokens=round(_mean(call.cache_write_tokens for call in same)),
            output_tokens=round(output),
        )
        return Expected(usage, output * self._seconds_a_token(route), times, bool(alike))

    def _answer(self, spec: StepSpec, alike: list[Past]) -> float:
        budget = self._cast.members[spec.agent].token_budget
        limit = min(spec.max_tokens or budget, budget)
        if not alike:
            return limit * ANSWER_SHARE
        return min(limit, fmean(call.output_tokens - call.thinking_tokens for call in alike))

    def _thinking(self, route: Route, alike: list[Past]) -> float:
        if on_this_model := [call.thinking_tokens for call in alike if call.model == route.model]:
            return fmean(on_this_model)
        return THINKING_ROOM[route.effort or "low"] * THINKING_SHARE

    def _read(self, spec: StepSpec, same: list[Past]) -> float:
        """A longer brief than usual costs more, whatever the step read before."""
        own = self._cast.members[spec.agent].persona + spec.instruction
        known = self._prefix + window.estimate_tokens(own)
        if same:
            return max(known, fmean(call.input_tokens for call in same))
        earlier = sum(self._written.get(key, 0) for key in self._recipe.ancestors(spec))
        return known + earlier * READING_SHARE.get(spec.kind, 1)

    def _times(self, spec: StepSpec, same: list[Past]) -> float:
        """A run that reached a later step without this one's call shows that it can be skipped."""
        usual = ODDS.get(spec.kind, 1) * (CONDITIONAL_ODDS if spec.when else 1)
        if not usual:
            return 0
        runs = {call.run_id for call in same}
        if usual < 1:
            later = self._recipe.with_descendants([spec.key])
            steps = (step for step in self._recipe.steps if step.key in later)
            runs |= {call.run_id for step in steps for call in self._calls[step.key, step.agent]}
        return len(same) / len(runs) if runs else usual

    def _seconds_a_token(self, route: Route) -> float:
        calls = [call for call in self._past if call.model == route.model]
        if tokens := sum(call.output_tokens for call in calls):
            return sum(call.duration_ms for call in calls) / 1000 / tokens
        return 1 / TOKENS_PER_SECOND


def _mean(numbers: Iterable[int]) -> float:
    return fmean(list(numbers) or [0])
