"""Which providers a team can use, through its own connections or the operator's environment."""

import os
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Self
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from apps.accounts.models import Team
from apps.core.compiling import compiled
from apps.core.errors import Refusal
from apps.core.http import Reach
from apps.providers.catalog import PRESETS, Choice, Preset
from apps.providers.errors import CallFailed, Fault
from apps.providers.models import DEFAULT_RATE, MAX_RATE, MAX_WINDOW, MIN_WINDOW, Connection
from apps.providers.types import Route, Tier

SETTINGS = "Settings → Models"


@dataclass(frozen=True)
class Endpoint:
    """An address with its own key. The two always come from one source, and are never mixed."""

    provider: str
    base_url: str
    key: str = field(repr=False)
    model: str = ""
    offered: tuple[str, ...] = ()
    context_window: int | None = None
    requests_per_minute: int | None = None
    allow_private: bool = False
    from_environment: bool = False

    @classmethod
    def of(cls, row: Connection) -> Self:
        return cls(
            provider=row.provider,
            base_url=row.base_url,
            key=row.key,
            model=row.model,
            offered=tuple(row.offered),
            context_window=row.context_window,
            requests_per_minute=row.requests_per_minute,
            allow_private=row.allow_private,
        )

    @property
    def preset(self) -> Preset:
        return PRESETS[self.provider]

    @cached_property
    def digest(self) -> str:
        """Names the key's bucket and breakers. It is keyed, so that no guess can be checked."""
        named = f"{self.base_url} {self.key}".encode(errors="replace")
        return salted_hmac(__name__, named, settings.DATA_KEYS[0], algorithm="sha256").hexdigest()

    @property
    def rate(self) -> int:
        return self.requests_per_minute or DEFAULT_RATE

    @property
    def interval(self) -> timedelta:
        return timedelta(minutes=1) / self.rate

    @property
    def reach(self) -> Reach:
        """A local model costs nothing, so it must be local in fact and not only in name."""
        allowed = Reach.allowing(private=self.allow_private)
        return allowed & Reach.PRIVATE if self.preset.local else allowed

    @property
    def models(self) -> list[str]:
        return self.preset.model_ids or list(self.offered or [self.model])

    def route_for(self, tier: Tier) -> Route:
        choice = self.preset.tiers.get(tier) or Choice(model=self.model)
        return self.route_to(choice.model, effort=choice.effort)

    def route_to(
        self,
        model: str,
        effort: str = "",
        temperature: float | None = None,
        context_window: int | None = None,
    ) -> Route:
        """A route without the settings that this model would reject."""
        effort = effort if effort in self.preset.efforts_of(model) else ""
        return Route(
            provider=self.provider,
            model=model,
            effort=effort,
            temperature=temperature if self.preset.takes_temperature(effort) else None,
            context_window=context_window or self.context_window or self.preset.window_of(model),
        )

    def explain(self, fault: Fault, model: str) -> CallFailed:
        if fault.code == "private_address" and self.preset.local and self.allow_private:
            fault = Fault("not_local")
        place = "the server's environment" if self.from_environment else SETTINGS
        return fault.explained(provider=self.preset.label, model=model, place=place, key=self.key)


def from_environment(preset: Preset) -> Endpoint | None:
    key, base_url, model = (
        os.environ.get(f"{preset.env}_{name}", "").strip()
        for name in ("API_KEY", "BASE_URL", "MODEL")
    )
    # The demo sets the address of its stand-in, and must reach nothing else.
    base_url = base_url or ("" if settings.DEMO else preset.base_url)
    if not (base_url and (key if preset.hosted else model)):
        return None
    return Endpoint(
        provider=preset.id,
        base_url=base_url,
        key=key,
        model="" if preset.hosted else model,
        context_window=_number(f"{preset.env}_CONTEXT_WINDOW", MIN_WINDOW, MAX_WINDOW),
        requests_per_minute=_number(f"{preset.env}_REQUESTS_PER_MINUTE", 1, MAX_RATE),
        allow_private=True,
        from_environment=True,
    )


def _number(variable: str, least: int, most: int) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and least <= int(text) <= most):
        message = f"{variable} must be a number from {least} to {most}, in digits alone."
        raise CallFailed(message, code="bad_setting")
    return int(text) if text else None


@compiled
def _rows_of(team_id: UUID) -> QuerySet[Connection]:
    return Connection.objects.filter(team_id=team_id)


def endpoints(team: Team) -> dict[str, Endpoint]:
    """Every provider that the team can use, in order of preference, in one query."""
    stored = {row.provider: Endpoint.of(row) for row in _rows_of(team.pk)}
    found = (stored.get(preset.id) or from_environment(preset) for preset in PRESETS.values())
    return {endpoint.provider: endpoint for endpoint in found if endpoint}


def own(team_id: UUID, provider: str) -> Endpoint | None:
    return next((Endpoint.of(row) for row in _rows_of(team_id) if row.provider == provider), None)


def endpoint_of(team_id: UUID, provider: str) -> Endpoint:
    preset = preset_named(provider)
    if endpoint := own(team_id, provider) or from_environment(preset):
        return endpoint
    raise Fault("not_connected").explained(provider=preset.label, model="", place=SETTINGS)


def preset_named(provider: str) -> Preset:
    if provider not in PRESETS:
        message = f"There is no such provider. Choose one of: {', '.join(PRESETS)}."
        raise Refusal(message, code="unknown_provider", status=404)
    return PRESETS[provider]


def connected(team: Team) -> list[str]:
    return list(endpoints(team))


def route_for(team: Team, provider: str, tier: Tier) -> Route:
    return endpoint_of(team.pk, provider).route_for(tier)


def route_to(
    team: Team,
    provider: str,
    model: str,
    *,
    effort: str = "",
    temperature: float | None = None,
    context_window: int | None = None,
) -> Route:
    return endpoint_of(team.pk, provider).route_to(model, effort, temperature, context_window)
