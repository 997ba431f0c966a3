"""Which models answer for an agent: the team's binding, else the prompt's, else the default."""

from uuid import UUID

from django.db.models import QuerySet

from apps.accounts.models import Team
from apps.agents.models import Binding
from apps.agents.registry import Agent, split_model
from apps.core.compiling import compiled
from apps.providers.connections import Endpoint, endpoints
from apps.providers.types import Route, Tier


class Routing:
    """Reads a team's connections and bindings once, and answers for any number of agents."""

    def __init__(self, team: Team) -> None:
        self.connected = endpoints(team)
        self.bindings = {row.agent: row for row in _bindings_of(team.pk)}

    def routes(self, agent: Agent, tier: Tier) -> list[Route]:
        """The first choice, then its fallback. Providers that are gone are passed over."""
        if not self.connected:
            return []
        binding = self.bindings.get(agent.id) or self._suggested_by(agent)
        routes = []
        if first := self.connected.get(binding.provider):
            routes.append(bound_route(first, binding, tier))
        if second := self.connected.get(binding.fallback_provider):
            routes.append(_route(second, binding.fallback_model, tier))
        return list(dict.fromkeys(routes)) or [self._default.route_for(tier)]

    def fallback_agent(self, agent: Agent) -> str:
        """The id that the binding or the prompt names. There may be no such agent."""
        binding = self.bindings.get(agent.id)
        named = (binding.fallback_agent if binding else "") or agent.fallback_agent or ""
        return "" if named == agent.id else named

    def gone(self, agent: Agent) -> list[str]:
        """The providers that the agent is bound to and that are no longer connected."""
        binding = self.bindings.get(agent.id)
        named = (binding.provider, binding.fallback_provider) if binding else ()
        return [name for name in dict.fromkeys(named) if name and name not in self.connected]

    @property
    def _default(self) -> Endpoint:
        return next(iter(self.connected.values()))

    def _suggested_by(self, agent: Agent) -> Binding:
        provider, model = split_model(agent.model)
        if provider not in self.connected:
            provider, model = self._default.provider, ""
        binding = Binding(provider=provider, model=model)
        fallback, fallback_model = split_model(agent.fallback)
        # A file and a key in the environment are the operator's choices, not the team's.
        own = {name for name, endpoint in self.connected.items() if not endpoint.from_environment}
        if fallback in {provider, *own}:
            binding.fallback_provider, binding.fallback_model = fallback, fallback_model
        return binding


@compiled
def _bindings_of(team_id: UUID) -> QuerySet[Binding]:
    return Binding.objects.filter(team_id=team_id)


def bound_route(endpoint: Endpoint, binding: Binding, tier: Tier) -> Route:
    usual = _route(endpoint, binding.model, tier)
    effort = binding.effort or usual.effort
    return endpoint.route_to(usual.model, effort, binding.temperature, binding.context_window)


def _route(endpoint: Endpoint, model: str, tier: Tier) -> Route:
    usual = endpoint.route_for(tier)
    return endpoint.route_to(model, usual.effort) if model else usual
