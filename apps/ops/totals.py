from dataclasses import dataclass, fields
from decimal import Decimal
from operator import add

from apps.budgets.models import DOLLAR_PLACES, Call

UNITS_A_DOLLAR: int = 10**DOLLAR_PLACES


@dataclass(frozen=True)
class Totals:
    """What some settled calls add up to. A `Rollup` has the same fields."""

    calls: int = 0
    errors: int = 0
    cost_units: int = 0
    estimated_units: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0
    timed: int = 0
    total_first_token_ms: int = 0
    total_duration_ms: int = 0

    @classmethod
    def of(cls, call: Call) -> Totals:
        units = round(call.cost * UNITS_A_DOLLAR)
        timed = int(call.status == Call.Status.COMPLETED)
        return cls(
            calls=1,
            errors=int(call.status == Call.Status.FAILED),
            cost_units=units,
            estimated_units=units if call.estimated else 0,
            input_tokens=call.input_tokens,
            cached_tokens=call.cached_tokens,
            output_tokens=call.output_tokens,
            thinking_tokens=call.thinking_tokens,
            timed=timed,
            total_first_token_ms=timed * (call.first_token_ms or 0),
            total_duration_ms=timed * (call.duration_ms or 0),
        )

    def __add__(self, other: Totals) -> Totals:
        return Totals(*map(add, self.values(), other.values(), strict=True))

    def values(self) -> list[int]:
        return list(vars(self).values())

    @property
    def cost(self) -> Decimal:
        return Decimal(self.cost_units) / UNITS_A_DOLLAR

    @property
    def estimated_cost(self) -> Decimal:
        return Decimal(self.estimated_units) / UNITS_A_DOLLAR

    @property
    def error_rate(self) -> float | None:
        return self.errors / self.calls if self.calls else None

    @property
    def first_token_ms(self) -> int | None:
        return round(self.total_first_token_ms / self.timed) if self.timed else None

    @property
    def duration_ms(self) -> int | None:
        return round(self.total_duration_ms / self.timed) if self.timed else None


MEASURES = tuple(field.name for field in fields(Totals))
