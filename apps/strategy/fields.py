"""What structured replies are built from. They forgive sloppiness that has only one reading."""

import re
from contextlib import suppress
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from apps.strategy.amounts import SCALES
from apps.strategy.formulas import LARGEST
from apps.strategy.formulas import as_key as as_key

LONGEST_PLAN_DAYS = 36_500
_WRITTEN_NUMBER = re.compile(
    r"[$€£]?\s*(?!-?[1-9]\d{0,2}\.\d{3}(?!\d))"
    r"(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*([^\W\d]*)\s*[%€]?"
)


class Reply(BaseModel):
    """Providers are asked for every field. The defaults are for models that leave some out."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {name: value for name, value in data.items() if value is not None}
        return data

    @classmethod
    def if_valid(cls, data: object) -> Self | None:
        try:
            return cls.model_validate(data)
        except ValidationError:
            return None


@lru_cache(maxsize=1024)
def as_subject(item: str) -> str:
    """An item's name, the same for "T-shirts" and "t shirt". It is for matching, not for show."""
    words = as_key(item.lower()).split("_")
    return "".join(re.sub(r"(?<=\w\w)[iyes]+$", "", word) for word in words)


# Any run of it but a lone space, which is nearly all of it and needs no change.
_BREAKING_SPACE = re.compile(r"[^\S\u00a0\u202f]{2,}|[^\S \u00a0\u202f]")


def one_line(text: str) -> str:
    """No-break spaces are kept, as they hold amounts and dates together."""
    return _BREAKING_SPACE.sub(" ", text).strip()


def or_else(default: StrEnum) -> BeforeValidator:
    """Reads a choice however it is spelled, and an unknown one as the default."""

    def read(value: object) -> StrEnum:
        with suppress(ValueError):
            return type(default)(as_key(value))
        return default

    return BeforeValidator(read)


def first(count: int) -> AfterValidator:
    return AfterValidator(lambda items: items[:count])


def as_number(value: object) -> Decimal | None:
    """None for anything but one plain amount: "30-40", "19,90" or "1.500" is never guessed at."""
    if isinstance(value, str):
        match = _WRITTEN_NUMBER.fullmatch(value.strip())
        scale = match and (SCALES | {"": 1}).get(match[2].lower())
        value = Decimal(match[1].replace(",", "")) * scale if match and scale else None
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    number = Decimal(str(value))
    return Decimal(f"{number:f}") if number.is_finite() and abs(number) < LARGEST else None


def _as_json(number: Decimal) -> int | float:
    """Not as text, in which 1.125 would have two readings when it is read back."""
    return int(number) if number == int(number) else float(number)


def _day(day: int) -> int:
    if abs(day) > LONGEST_PLAN_DAYS:
        raise ValueError("must be a number of days from today, not a date")
    return day


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


Key = Annotated[str, AfterValidator(as_key)]
Line = Annotated[str, AfterValidator(one_line)]
Text = Annotated[str, AfterValidator(_filled)]
Day = Annotated[int, AfterValidator(_day)]
Number = Annotated[
    Decimal | None,
    BeforeValidator(as_number),
    PlainSerializer(_as_json, when_used="json-unless-none"),
    WithJsonSchema({"anyOf": [{"type": "number"}, {"type": "null"}]}),
]
