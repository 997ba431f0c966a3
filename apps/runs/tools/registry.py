"""The tools that upper apps register, and which of them a run's agents get."""

import inspect
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from functools import cache
from typing import Any, get_type_hints
from uuid import UUID

from django.db.models import QuerySet

from apps.accounts.models import Membership
from apps.agents.cast import CastMember
from apps.core.compiling import compiled
from apps.runs.snapshot import Offer, Snapshot, Toolkit
from apps.runs.tools.types import TIMEOUT_SECONDS, Offered, Result, Tool

Supplier = Callable[[Membership, str], Iterable[Tool]]
Withholder = Callable[[Membership, str, str], Collection[str]]

TOOLS: dict[str, Tool] = {}
SUPPLIERS: list[Supplier] = []
WITHHOLDERS: list[Withholder] = []


def tool[F: Callable[[Any, Any], Awaitable[Result]]](
    name: str, *, label: str = "", offered: Offered | None = None, timeout: float = TIMEOUT_SECONDS
) -> Callable[[F], F]:
    """Register `async def f(use, arguments: Model)`. The model is told its docstring."""

    def register(function: F) -> F:
        _, second = inspect.signature(function).parameters
        arguments = get_type_hints(function)[second]
        description, parameters = inspect.getdoc(function) or "", arguments.model_json_schema()
        TOOLS[name] = Tool(
            name, description, parameters, function, label, timeout, arguments, offered
        )
        return function

    return register


def supplier(function: Supplier) -> Supplier:
    """Register a source of tools that are data. It is asked at a run's start and at each call."""
    SUPPLIERS.append(function)
    return function


def withholder(function: Withholder) -> Withholder:
    """Register `f(member, agent_id, recipe_id)`, which names tools that are of no use there."""
    WITHHOLDERS.append(function)
    return function


def supplied(member: Membership, agent_id: str) -> list[Tool]:
    return [each for supply in SUPPLIERS for each in supply(member, agent_id)]


def find(member: Membership, agent_id: str, name: str) -> Tool | None:
    return TOOLS.get(name) or next((t for t in supplied(member, agent_id) if t.name == name), None)


def equipped(snapshot: Snapshot, owner: Callable[[], Membership | None]) -> Snapshot:
    """With the tools of each agent that may call some, and has not been given its own yet."""
    kit = snapshot.toolkit
    callers = dict.fromkeys(step.agent for step in snapshot.recipe.steps if step.calls_tools)
    agents = [snapshot.cast.members[agent] for agent in callers if agent not in kit.grants]
    if agents and (member := owner()):
        kit = equip(kit, member, agents, snapshot.inputs, snapshot.recipe.id)
        return snapshot.model_copy(update={"toolkit": kit})
    return snapshot


def seat_of(team_id: UUID, user_id: UUID | None) -> Membership | None:
    return next(iter(_seats(team_id, user_id)), None) if user_id else None


@compiled
def _seats(team_id: UUID, user_id: UUID) -> QuerySet[Membership]:
    seats = Membership.objects.select_related("team", "user")
    return seats.filter(team=team_id, user=user_id, user__is_active=True)


def equip(
    kit: Toolkit,
    member: Membership,
    agents: Iterable[CastMember],
    inputs: Mapping[str, Any],
    recipe_id: str = "",
) -> Toolkit:
    """The kit, with the tools of these agents too. A consultation has no recipe."""
    holds = cache(lambda offered: offered is None or offered(member, inputs))
    offers, grants = dict(kit.offers), dict(kit.grants)
    for agent in agents:
        spared = {name for each in WITHHOLDERS for name in each(member, agent.id, recipe_id)}
        named = [TOOLS[name] for name in agent.tools if name in TOOLS and name not in spared]
        own = [t for t in (*named, *supplied(member, agent.id)) if holds(t.offered)]
        grants[agent.id] = tuple(dict.fromkeys(each.name for each in own))
        for each in own:
            offer = Offer(
                description=each.description, parameters=each.parameters, label=each.label
            )
            offers.setdefault(each.name, offer)
    return Toolkit(offers=offers, grants=grants)
