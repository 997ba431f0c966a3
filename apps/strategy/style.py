"""How a plan prints amounts, dates and its own headings."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, cached_property, lru_cache

from babel import Locale, UnknownLocaleError, dates, numbers

from apps.strategy.amounts import CURRENCIES, MONEY
from apps.strategy.amounts import PERCENT as PERCENT
from apps.strategy.labels import Label
from apps.strategy.rulings import CHECKS, FOUNDER

_SIGNS = (
    {word: code for word, code in CURRENCIES.items() if code != MONEY}
    | dict.fromkeys(["$", "dollar", "dollars", "us dollars"], "USD")
    | dict.fromkeys(["percent", "per cent", "percentage", "pct"], PERCENT)
)
_PARTIES = {FOUNDER: Label.FOUNDER, CHECKS: Label.CHECKS}


@cache
def _currencies() -> frozenset[str]:
    return frozenset(numbers.list_currencies())


@cache
def _locale(name: str) -> Locale:
    return Locale.parse(name)


@dataclass(frozen=True)
class Style:
    today: datetime.date
    currency: str
    locale: str
    names: Mapping[str, str]
    language: str = "en"
    translations: Mapping[str, str] = field(default_factory=dict)

    def say(self, label: str) -> str:
        return self.translations.get(label.casefold()) or str(label)

    def name(self, agent: str) -> str:
        return self.say(_PARTIES.get(agent) or self.names.get(agent, agent))

    def unit(self, written: str) -> str:
        """A currency code or "%" however the model spelled it; any other unit as it is."""
        head = re.split(r"/| per | of |\(", written)[0].strip()
        if head.upper() == self.currency or head == self._own_sign:
            return self.currency
        if head == PERCENT or head in _currencies():
            return head
        return _SIGNS.get(head.lower(), written)

    def is_currency(self, unit: str) -> bool:
        return unit in _currencies()

    def is_symbol(self, unit: str) -> bool:
        """Whether `amount` prints this unit itself."""
        return unit == PERCENT or unit in _currencies()

    def amount(self, value: Decimal, unit: str) -> str:
        return _amount(value, unit, self.locale)

    def date(self, offset: int) -> datetime.date:
        return self.today + datetime.timedelta(offset)

    def day(self, offset: int) -> str:
        day = dates.format_date(self.date(offset), "medium", self._dates)
        return day.replace(" ", "\N{NO-BREAK SPACE}")

    def briefly(self, day: datetime.date, skeleton: str) -> str:
        """Only the parts that a CLDR skeleton names, such as "MMMd", in the locale's order."""
        return _briefly(day, skeleton, self._dates)

    @property
    def _numbers(self) -> Locale:
        return _locale(self.locale)

    @cached_property
    def _own_sign(self) -> str:
        return numbers.get_currency_symbol(self.currency, self._numbers)

    @cached_property
    def _dates(self) -> Locale:
        """Month names follow the plan's language, where that is not the team's."""
        try:
            written_in = Locale.parse(self.language, sep="-")
        except UnknownLocaleError, ValueError:
            return self._numbers
        return self._numbers if written_in.language == self._numbers.language else written_in


# Babel is slow, and a document prints the same few amounts and dates over and over.
@lru_cache(maxsize=4096)
def _briefly(day: datetime.date, skeleton: str, locale: Locale) -> str:
    return str(dates.format_skeleton(skeleton, day, locale=locale))


@lru_cache(maxsize=4096)
def _amount(value: Decimal, unit: str, locale: str) -> str:
    if unit in _currencies():
        return _money(value, unit, _locale(locale))
    size = abs(value)
    value = _rounded(value, 4 if size < 1 else 2 if size < 10 else 1)
    if unit == PERCENT:
        return numbers.format_percent(value / 100, None, _locale(locale), False)
    return numbers.format_decimal(value, None, _locale(locale), False)


def _money(value: Decimal, currency: str, locale: Locale) -> str:
    value = _rounded(value, 4 if abs(value) < 1 else numbers.get_currency_precision(currency))
    pattern = locale.currency_formats["standard"].pattern
    if value == value.to_integral_value():
        pattern = pattern.replace(".00", "")
    return numbers.format_currency(
        value, currency, pattern, locale, False, decimal_quantization=False
    )


def _rounded(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0  # + 0 unsigns a zero
