"""Who plays in a run: each agent's prompt and models, fixed at the run's start."""

from collections.abc import Callable, Iterable
from typing import Self

from pydantic import BaseModel, ConfigDict

from apps.accounts.models import Team
from apps.agents.registry import AGENTS, Agent
from apps.agents.routing import Routing
from apps.brand.services import brand_of
from apps.brand.types import Brand
from apps.core.errors import Refusal
from apps.prompts.fencing import fence
from apps.prompts.library import Contents
from apps.prompts.preambles import preamble
from apps.providers.types import Route, Tier

HEADINGS = {
    "brand kit": "# Brand kit",
    "business profile": "# Business profile\n\nThe founder's standing facts and decisions. Keep to "
    "them unless the brief says otherwise. In a plan's figures, each amount is fixed under the key "
    "in braces after it.",
}


class CastMember(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    name: str
    persona: str
    tier: Tier
    token_budget: int
    routes: dict[Tier, list[Route]]
    tools: tuple[str, ...] = ()
    fallback: CastMember | None = None  # which has no fallback agent of its own


class Cast(BaseModel):
    model_config = ConfigDict(frozen=True)

    preamble: str
    brand: Brand
    members: dict[str, CastMember]

    def played_by(self, role: str, member: CastMember) -> Self:
        return self.model_copy(update={"members": self.members | {role: member}})

    def background(self) -> dict[str, str]:
        """What the team has recorded of itself, by label."""
        texts = {
            "brand kit": self.brand.as_text(),
            "business profile": self.brand.profile.as_text(),
        }
        return {label: text for label, text in texts.items() if text}

    def shared_prefix(self, shorten: Callable[[str], str] = str) -> str:
        """What every call begins with. It is the same for all agents, so providers cache it."""
        parts = [self.preamble]
        for label, text in self.background().items():
            parts += [HEADINGS[label], fence(label, shorten(text))]
        return "\n\n".join(parts)


def cast_for(team: Team, agent_ids: Iterable[str], *, need_model: bool = True) -> Cast:
    rules, members = preamble(), members_for(team, agent_ids, need_model=need_model)
    return Cast(preamble=rules, brand=brand_of(team), members=members)


def members_for(
    team: Team, agent_ids: Iterable[str], *, need_model: bool = True
) -> dict[str, CastMember]:
    routing = Routing(team)
    if need_model and not routing.connected:
        message = "No model is connected. An admin can connect one under Settings → Models."
        raise Refusal(message, code="no_model", status=409)
    agents = AGENTS.load(team)
    return {
        name: _with_fallback(_find(agents, name), agents, routing)
        for name in dict.fromkeys(agent_ids)
    }


def _find(agents: Contents[Agent], agent_id: str) -> Agent:
    if agent_id in agents.prompts:
        return agents.prompts[agent_id].value
    why = " ".join(str(fault) for fault in agents.faults if fault.name == agent_id)
    why = why or f"The file prompts/agents/{agent_id}.md is missing."
    raise Refusal(f"The agent “{agent_id}” cannot run. {why}", code="no_agent", status=409)


def _with_fallback(agent: Agent, agents: Contents[Agent], routing: Routing) -> CastMember:
    found = agents.prompts.get(routing.fallback_agent(agent))
    return _member(agent, routing, _member(found.value, routing) if found else None)


def _member(agent: Agent, routing: Routing, fallback: CastMember | None = None) -> CastMember:
    return CastMember(
        id=agent.id,
        name=agent.name,
        persona=agent.persona,
        tier=agent.tier,
        token_budget=agent.token_budget,
        routes={tier: routing.routes(agent, tier) for tier in Tier},
        tools=agent.tools,
        fallback=fallback,
    )
