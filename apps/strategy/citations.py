"""Prose names a figure as {key}, and code prints its value."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from apps.strategy.amounts import PERCENT, Written, typed_in
from apps.strategy.fields import as_key

if TYPE_CHECKING:
    from apps.strategy.plan import Plan

MARK = "†"
SMALLEST_COUNT = 100
YEARS = range(1900, 2200)

# Models add signs and braces of their own: ${price}, {{price}}, {margin}%.
_CITATION = re.compile(r"([$€£]?)\{\{? ?(\w{1,80}) ?\}\}?( ?[%€]|)")
_UNFINISHED = re.compile(r"(?:[$€£]?\{\{? ?\w{0,80} ?\}{0,2} ?|[$€£])\Z")
_LONGEST = 90
_LONGEST_UNIT = 24
_DIGIT = re.compile(r"\d")
_LITERAL = re.compile(r"`[^`\n]*`|https?://\S+")


def cite(text: str, value_of: Callable[[str], str]) -> str:
    def printed(citation: re.Match[str]) -> str:
        before, key, after = citation.groups()
        value = value_of(as_key(key))
        lead, trail = ("" if sign.strip() in value else sign for sign in (before, after))
        return f"{lead}{value}{trail}"

    return _CITATION.sub(printed, text) if "{" in text else text


def settled(text: str) -> int:
    """How much of a text that is still being written can be cited for good."""
    tail = _UNFINISHED.search(text, max(0, len(text) - _LONGEST))
    return tail.start() if tail else len(text)


def keys_in(text: str) -> list[str]:
    return list(dict.fromkeys(as_key(citation[2]) for citation in _CITATION.finditer(text)))


def bare_amounts(text: str, plan: Plan) -> list[tuple[int, int]]:
    """Where prose types an amount that is neither cited nor in the founder's own words."""
    typed = [each for each in typed_in(text) if _is_amount(each, text)]
    if not typed:
        return []
    exempt = [m.span() for pattern in (_CITATION, _LITERAL) for m in pattern.finditer(text)]
    return [
        (each.start, each.end)
        for each in typed
        if (each.value, each.is_money) not in plan.givens.amounts
        and not any(start < each.end and each.start < end for start, end in exempt)
    ]


def _is_amount(written: Written, text: str) -> bool:
    """Small counts and years are words like any other."""
    if written.is_money or written.unit == PERCENT:
        return True
    is_year = text[written.start : written.end].isdigit() and int(written.value) in YEARS
    return written.value >= SMALLEST_COUNT and not is_year


def marked(text: str, plan: Plan, start: int = 0) -> str:
    """The text from `start` on, cited, and with a mark after each bare amount."""
    ends = [end for _, end in bare_amounts(text, plan) if end > start]
    pieces = (text[one:other] for one, other in pairwise([start, *ends, len(text)]))
    return MARK.join(map(plan.cite, pieces))


def settled_amounts(text: str) -> int:
    """How much can also be marked for good: "6" may yet become "6,000 dollars"."""
    end = settled(text)
    while digit := _DIGIT.search(text, max(0, end - _LONGEST_UNIT), end):
        end = settled(text[: digit.start()])
    return end
