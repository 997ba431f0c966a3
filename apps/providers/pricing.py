"""What a model costs: the operator's price, nothing if it is local, or the price library's."""

import time
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from apps.budgets.models import DOLLAR_PLACES
from apps.core.compiling import compiled
from apps.providers.connections import Endpoint
from apps.providers.errors import Fault
from apps.providers.models import Price
from apps.providers.types import Usage

MILLION = 1_000_000
RELAYED = (":cloud", "-cloud")  # Ollama passes these models on to its paid service
SMALLEST = Decimal(10) ** -DOLLAR_PLACES


@dataclass(frozen=True)
class Rates:
    """Dollars per million tokens."""

    input: Decimal
    output: Decimal
    cache_read: Decimal
    cache_write: Decimal


@dataclass(frozen=True)
class Tariff:
    """Rates by prompt size: a prompt above a band's start pays its rates on every token."""

    bands: dict[int, Rates]

    def cost(self, usage: Usage) -> Decimal:
        rates = self._reached(usage.input_tokens)[-1]
        fresh = max(usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0)
        return dollars(
            fresh * rates.input
            + usage.cached_tokens * rates.cache_read
            + usage.cache_write_tokens * rates.cache_write
            + usage.output_tokens * rates.output
        )

    def worst_case(self, input_tokens: int, output_tokens: int) -> Decimal:
        return max(
            dollars(
                input_tokens * max(rates.input, rates.cache_read, rates.cache_write)
                + output_tokens * rates.output
            )
            for rates in self._reached(input_tokens)
        )

    def _reached(self, tokens: int) -> list[Rates]:
        return [rates for start, rates in self.bands.items() if not start or tokens > start]


def dollars(millionths: Decimal) -> Decimal:
    return (millionths / MILLION).quantize(SMALLEST, ROUND_UP)


@compiled
def _overrides(provider: str, model: str) -> QuerySet[Price, tuple[Any, ...]]:
    prices = Price.objects.filter(provider=provider, model=model)
    return prices.values_list("input", "output", "cache_read", "cache_write")


def tariff_of(endpoint: Endpoint, model: str) -> Tariff:
    if rows := _overrides(endpoint.provider, model):
        tariff = _tariff({0: rows[0]})
    elif endpoint.preset.local and not model.endswith(RELAYED):
        tariff = _tariff({0: (Decimal(0),) * 4})
    else:
        tariff = published(endpoint.preset.prices, endpoint.base_url, model, time.time() // 60)
    if tariff is None:
        raise endpoint.explain(Fault("unpriced"), model)
    return tariff


@lru_cache(maxsize=256)
def published(provider_id: str, base_url: str, model: str, minute: float) -> Tariff | None:
    """Prices change with the date and the time of day, so each is kept for one `minute`."""
    import genai_prices

    seller: Any = {"provider_id": provider_id} if provider_id else {"provider_api_url": base_url}
    try:
        price = genai_prices.calc_price(genai_prices.Usage(), model, **seller).model_price
    except LookupError:
        return None
    if price.requests_kcount:  # a fee for each request, which a tariff cannot express
        return None
    rates = (price.input_mtok, price.output_mtok, price.cache_read_mtok, price.cache_write_mtok)
    starts = {0} | {tier.start for rate in rates for tier in getattr(rate, "tiers", ())}
    return _tariff({start: tuple(_at(rate, start) for rate in rates) for start in sorted(starts)})


def _at(rate: Any, start: int) -> Any:
    if not hasattr(rate, "tiers"):
        return rate
    return [rate.base, *(tier.price for tier in rate.tiers if tier.start <= start)][-1]


def _tariff(bands: dict[int, tuple[Any, ...]]) -> Tariff | None:
    """None unless input and output are priced and nothing is negative."""
    checked = {}
    for start, (fresh, output, *cache) in bands.items():
        rates = [fresh, output, *(fresh if rate is None else rate for rate in cache)]
        if any(rate is None or rate < 0 for rate in rates):
            return None
        checked[start] = Rates(*rates)
    return Tariff(checked)
