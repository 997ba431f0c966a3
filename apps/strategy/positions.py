"""A specialist's position. A revision has the same shape, and holds only what changes."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from apps.strategy.amounts import SCALES, SPANS
from apps.strategy.fields import Day, Key, Line, Number, Reply, Text, as_key, as_number, or_else

# A new value retires the old formula, and the other way round.
ARITHMETIC = {"value", "formula"}
_PERIODS = SPANS | {
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "quarter": "quarter",
    "quarterly": "quarter",
    "yearly": "year",
    "annual": "year",
    "annually": "year",
}
_RECURRING_UNIT = re.compile(r"(.+) ?(?:/ ?| per | a )(\w+)", re.IGNORECASE)
_SCALED_UNIT = re.compile(r"(?i:\b(?:k|thousands?|millions?|mio)\b)|^k(?=[A-Z]{3}$)|(?<=[$€£])M$")


class FigureRole(StrEnum):
    BUDGET = "budget"
    SPEND = "spend"
    COST = "cost"
    PRICE = "price"
    UNIT_COST = "unit_cost"
    QUANTITY_MADE = "quantity_made"
    QUANTITY_SOLD = "quantity_sold"
    CAPACITY = "capacity"
    SHARE = "share"
    RATE = "rate"
    EXCHANGE_RATE = "exchange_rate"
    REVENUE = "revenue"
    PROFIT = "profit"
    BAD_CASE = "bad_case"
    BREAK_EVEN = "break_even"
    DURATION = "duration"
    TOTAL = "total"
    OTHER = "other"


class Period(StrEnum):
    ONCE = "once"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


class Origin(StrEnum):
    FOUNDER = "founder"
    PROFILE = "profile"
    FILE = "file"
    PAGE = "page"
    GUESS = "guess"


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


def _name_from(key: object) -> str:
    return as_key(key).replace("_", " ").capitalize()


class Entry(Reply):
    named_by: ClassVar[str]

    key: Key

    @property
    def name(self) -> str:
        return str(getattr(self, self.named_by))

    @model_validator(mode="before")
    @classmethod
    def _key_and_name_stand_in_for_each_other(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        key, name = data.get("key"), data.get(cls.named_by)
        if key and not name:
            name = _name_from(key)
        return data | {"key": key or name, cls.named_by: name}

    def over(self, old: Self | None) -> Self:
        """This entry, with whatever the model left out of it taken from the one it replaces."""
        if old is None:
            return self
        unnamed = {self.named_by} if self.name == _name_from(self.key) else set()
        given = self.model_fields_set - unnamed
        if given & ARITHMETIC:
            given |= ARITHMETIC
        return old.model_copy(update={name: getattr(self, name) for name in given})


class Amount(Entry):
    named_by = "label"

    label: Line
    unit: Line = Field("", description='A currency code, "%", or a plural noun such as "days".')
    value: Number = None
    role: Annotated[FigureRole, or_else(FigureRole.OTHER)] = FigureRole.OTHER
    item: Line = Field("", description="The product or channel that it is about, if only one.")
    period: Annotated[Period, or_else(Period.ONCE)] = Period.ONCE

    @model_validator(mode="before")
    @classmethod
    def _a_unit_may_name_the_period(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        unit = _RECURRING_UNIT.fullmatch(str(data.get("unit")))
        if unit and unit[2].lower() in _PERIODS:
            data = data | {"unit": unit[1], "period": unit[2]}
        period = _PERIODS.get(as_key(data.get("period")).removeprefix("per_"))
        return data | {"period": period} if period else data

    @model_validator(mode="before")
    @classmethod
    def _a_unit_may_name_the_scale(cls, data: Any) -> Any:
        scale = isinstance(data, dict) and _SCALED_UNIT.search(str(data.get("unit")))
        if not scale:
            return data
        data = data | {"unit": _SCALED_UNIT.sub("", scale.string).strip()}
        value = as_number(data.get("value"))
        return data | {"value": value * SCALES[scale[0].lower()]} if value else data


class Claim(Amount):
    formula: Line = ""
    origin: Annotated[Origin, or_else(Origin.GUESS)] = Origin.GUESS


class Milestone(Entry):
    named_by = "title"

    title: Line
    start_day: Day = Field(description="Days from today, which is day 0.")
    end_day: Day
    after: tuple[Key, ...] = Field((), description="Keys of milestones that must end first.")
    money: tuple[Key, ...] = Field((), description="Keys of spending and revenue that start here.")
    follow_up: bool = Field(False, description="Meant to end after the deadline, as a review is.")


class Constraint(Entry):
    named_by = "rule"

    rule: Line
    test: Line = Field("", description="A comparison over keys, such as made >= 50.")


class Decision(Entry):
    named_by = "topic"

    topic: Line = Field(description="One to three words.")
    choice: Line
    reason: Line = ""


class Risk(Entry):
    named_by = "risk"

    risk: Line
    response: Line = Field("", description="The early sign, and what we then do.")
    severity: Annotated[Severity, or_else(Severity.MEDIUM)] = Severity.MEDIUM


class Position(Reply):
    summary: Text
    dropped: tuple[Key, ...] = Field((), description="In a revision, keys to withdraw.")
    figures: tuple[Claim, ...] = ()
    milestones: tuple[Milestone, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    decisions: tuple[Decision, ...] = ()
    risks: tuple[Risk, ...] = ()

    def revised(self, revision: Position) -> Position:
        """Entries are replaced by key, in place; whatever the revision leaves out stands."""

        def merge[E: Entry](old: Iterable[E], new: Iterable[E]) -> tuple[E, ...]:
            kept = {entry.key: entry for entry in old if entry.key not in revision.dropped}
            changed = {entry.key: entry.over(kept.get(entry.key)) for entry in new}
            return tuple((kept | changed).values())

        return Position(
            summary=revision.summary,
            figures=merge(self.figures, revision.figures),
            milestones=merge(self.milestones, revision.milestones),
            constraints=merge(self.constraints, revision.constraints),
            decisions=merge(self.decisions, revision.decisions),
            risks=merge(self.risks, revision.risks),
        )
