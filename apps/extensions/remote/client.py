"""Talks to an MCP server: one short session for each listing or call."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from apps.core import http
from apps.core.errors import Refusal
from apps.extensions.remote.types import Address, Changed, InDoubt, NotCalled, Offer

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

LIST_SECONDS = 20
CALL_SECONDS = 60
MAX_TOOLS = 500
MAX_NAME = 128
MAX_DEFINITION = 100_000
MAX_RESULT = 100_000
MAX_ERROR = 1_000


async def offers(address: Address) -> list[Offer]:
    async with _connected(address, LIST_SECONDS) as client:
        return await _list(client)


async def call(address: Address, name: str, fingerprint: str, arguments: dict[str, Any]) -> str:
    """Call the tool once, if the server still describes it as it did when it was approved."""
    sent, result = False, None
    try:
        async with _connected(address, CALL_SECONDS) as client:
            listed = await _list(client)
            if (name, fingerprint) not in ((each.name, each.fingerprint) for each in listed):
                raise Changed(listed)
            sent = True
            result = await client.call_tool(name, arguments)
    except NotCalled as failure:
        if not sent:
            raise
        if result is None:  # otherwise only the goodbye failed
            raise InDoubt(f"The call was sent, but no result came. {failure}") from None
    assert result is not None
    text = address.redacted(_text_of(result))
    if result.is_error:
        raise InDoubt(f"The server reported an error: “{text[:MAX_ERROR]}”.")
    if len(text) > MAX_RESULT:
        return f"[Only the first {MAX_RESULT:,} of {len(text):,} characters.]\n{text[:MAX_RESULT]}"
    return text


@asynccontextmanager
async def _connected(address: Address, seconds: float) -> AsyncIterator[Client]:
    await asyncio.to_thread(import_module, "mcp")  # slow enough to stall every stream
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    from apps.extensions.remote.transport import Transport

    async with http.session(address.reach) as session:
        wire = Transport(session)
        try:
            async with (
                asyncio.timeout(seconds),
                httpx2.AsyncClient(transport=wire, headers=address.headers, trust_env=False) as web,
                Client(
                    streamable_http_client(address.url, http_client=web, max_sse_event_size=None),
                    cache=None,
                    validate_tool_results=False,
                ) as client,
            ):
                yield client
        except TimeoutError:
            raise NotCalled(f"The server took more than {seconds:g} seconds.") from None
        except Exception as error:
            raise _explained(error, address, wire.problem) from None


def _explained(error: Exception, address: Address, problem: str) -> Refusal:
    from mcp import MCPError

    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Refusal):
        return error
    if not problem and isinstance(error, MCPError):
        problem = f"The MCP exchange failed: “{address.redacted(str(error))[:MAX_ERROR]}”."
    return NotCalled(problem or "The answer was not MCP. Check the server’s address.")


async def _list(client: Client) -> list[Offer]:
    found: dict[str, Offer] = {}
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            hint = bool(tool.annotations and tool.annotations.read_only_hint)
            offer = Offer(tool.name, tool.description or "", tool.input_schema, hint)
            found[tool.name] = _within_limits(offer)
        if len(found) > MAX_TOOLS:
            raise NotCalled(f"The server has more than {MAX_TOOLS} tools. Have it offer fewer.")
        if not (cursor := page.next_cursor):
            return list(found.values())


def _within_limits(offer: Offer) -> Offer:
    if not (0 < len(offer.name) <= MAX_NAME and offer.name.isprintable()):
        raise NotCalled(f"The server must name each tool in 1 to {MAX_NAME} printable characters.")
    if len(offer.description) + len(json.dumps(offer.parameters)) > MAX_DEFINITION:
        raise NotCalled(f"The server describes {offer.name} in over {MAX_DEFINITION:,} characters.")
    return offer


def _text_of(result: CallToolResult) -> str:
    parts = [_part(block) for block in result.content]
    if result.structured_content is not None and not any(b.type == "text" for b in result.content):
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n\n".join(parts) or "The tool returned nothing."


def _part(block: Any) -> str:
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    text = getattr(block.resource if block.type == "resource" else block, "text", None)
    return f"[Left out: {block.type} content.]" if text is None else str(text)
