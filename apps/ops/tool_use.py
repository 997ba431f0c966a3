"""How often each tool was called, how often it failed, and how long it took."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Q, Sum

from apps.ops import tool_days
from apps.ops.models import ToolDay
from apps.ops.periods import DAY
from apps.ops.selection import Selection

MADE_UP = "(no such tool)"
OF_CALLS = Count("*"), Count("ok", filter=Q(ok=False)), Sum("seconds"), Max("seconds")
OF_DAYS = Sum("calls"), Sum("errors"), Sum("seconds"), Max("slowest")


@dataclass(frozen=True)
class ToolLine:
    name: str
    calls: int
    errors: int
    duration_ms: int
    slowest_ms: int

    @property
    def error_rate(self) -> float:
        return self.errors / self.calls


def between(team_id: UUID, only: Selection, start: datetime, end: datetime) -> list[ToolLine]:
    """The busiest first. A tool has no provider or model, so a filter on those leaves none."""
    if only.provider or only.model:
        return []
    narrowed = {"team_id": team_id, "person_id": only.person_id, "agent": only.agent}
    wanted = Q(**{name: value for name, value in narrowed.items() if value})
    first = min(tool_days.start_of_day(start) + DAY, end)
    last = max(min(tool_days.start_of_day(end), tool_days.summed_until()), first)
    days = ToolDay.objects.filter(wanted, start__gte=first, start__lt=last)
    ends = Q(created_at__gte=start, created_at__lt=first) | Q(
        created_at__gte=last, created_at__lt=end
    )
    sources = [(days, OF_DAYS), *((rows, OF_CALLS) for rows in tool_days.calls(wanted & ends))]
    parts = defaultdict(list)
    for rows, sums in sources:
        named = {f"sum_{number}": total for number, total in enumerate(sums)}
        for name, *part in rows.values_list("tool").annotate(**named):
            parts[name].append(part)
    lines = [_line(name, *zip(*found, strict=True)) for name, found in parts.items()]
    return sorted(lines, key=lambda line: (-line.calls, line.name))


def _line(name: str, *columns: tuple[Any, ...]) -> ToolLine:
    calls, errors, seconds, slowest = columns
    mean_ms = round(1000 * sum(seconds) / sum(calls))
    return ToolLine(name or MADE_UP, sum(calls), sum(errors), mean_ms, round(1000 * max(slowest)))
