"""Gives each agent the remote tools that an admin granted it."""

import re
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.accounts.models import Membership
from apps.accounts.scoping import rows
from apps.core import db
from apps.core.compiling import compiled
from apps.extensions.models import RemoteTool
from apps.extensions.remote import arguments as schemas
from apps.extensions.remote import client, kind, servers
from apps.extensions.remote.types import Changed
from apps.outbox import proposals
from apps.runs import tools

MAX_DESCRIPTION = 4000
CONFIRMED_FIRST = "Calling this only proposes it. It runs later, if the person confirms it."


@tools.supplier
def granted_to(member: Membership, agent_id: str) -> list[tools.Tool]:
    ids = [pk for pk, agents in _grants(member.team_id) if agent_id in agents]
    granted = rows(RemoteTool, member).filter(pk__in=ids).select_related("server") if ids else ()
    return [_as_tool(each) for each in granted]


@compiled
def _grants(team_id: UUID) -> QuerySet[RemoteTool, tuple[UUID, list[str]]]:
    return RemoteTool.objects.filter(team_id=team_id).values_list("pk", "agents")


def _as_tool(remote: RemoteTool) -> tools.Tool:
    words = [f"From {remote.server.name}. {remote.description[:MAX_DESCRIPTION]}"]
    if not remote.read_only:
        words.append(CONFIRMED_FIRST)
    return tools.Tool(
        remote.alias,
        "\n\n".join(words),
        remote.parameters,
        partial(_run, remote),
        label=f"{remote.server.name}: {remote.name}",
        timeout=client.CALL_SECONDS + 2 * schemas.SECONDS,
    )


async def _run(remote: RemoteTool, use: tools.ToolUse, arguments: dict[str, Any]) -> tools.Result:
    await schemas.check(remote.parameters, arguments)
    if not remote.read_only:
        return await proposals.propose(use, kind.MCP, kind.payload_of(remote, use.agent, arguments))
    try:
        text = await client.call(remote.server.address, remote.name, remote.fingerprint, arguments)
    except Changed as change:
        await db.write(servers.record_offers, remote.server, change.offers)
        raise
    return tools.Result(text, links=_found_in(text, arguments))


def _found_in(text: str, arguments: dict[str, Any]) -> list[str]:
    """A link to a site that the model itself named may be an echo that carries private text."""
    asked = str(arguments).casefold()
    return [link for link in tools.links_in(text) if _site(link) not in asked]


def _site(link: str) -> str:
    return re.split(r"[/?#]", link)[2].casefold()
