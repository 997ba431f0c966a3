"""Which search a team uses: its own choice, else the operator's, else its model provider's."""

import os
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from django.conf import settings

from apps.core.http import Reach
from apps.research.models import SearchChoice, Service

SETTINGS = "Settings → Web search"
TAVILY_URL = "https://api.tavily.com"

Origin = Literal["team", "environment", "default"]


@dataclass(frozen=True)
class Engine:
    service: Service
    origin: Origin = "team"
    address: str = ""
    key: str = field(default="", repr=False)
    allow_private: bool = False

    @property
    def reach(self) -> Reach:
        return Reach.allowing(private=self.allow_private)

    @property
    def place(self) -> str:
        """Where to put it right."""
        return "the server's environment" if self.origin == "environment" else SETTINGS


def tavily(key: str, origin: Origin = "team") -> Engine:
    """Only the operator can move Tavily's address, as for a proxy."""
    proxy = _variable("TAVILY_BASE_URL").rstrip("/")
    return Engine(Service.TAVILY, origin, proxy or TAVILY_URL, key, allow_private=bool(proxy))


def engine_of(team_id: UUID) -> Engine:
    if settings.DEMO:
        return Engine(Service.OFF, "environment")
    for row in SearchChoice.objects.filter(team_id=team_id):
        if row.service == Service.TAVILY:
            return tavily(row.key)
        return Engine(Service(row.service), address=row.address, allow_private=row.allow_private)
    if address := _variable("SEARXNG_URL"):
        return Engine(Service.SEARXNG, "environment", base_of(address), allow_private=True)
    if key := _variable("TAVILY_API_KEY"):
        return tavily(key, "environment")
    return Engine(Service.PROVIDER, "default")


def base_of(address: str) -> str:
    """SearXNG's address, also from that of its search page."""
    return address.strip().rstrip("/").removesuffix("/search")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
