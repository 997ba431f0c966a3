"""The least that our graph can cost: its calls, relayed to a socket, and nothing else.

It reads streams with the product's client, and has no Django request, storage, budget or Markdown.
"""

import asyncio
import json
import os
import secrets
import sys
from collections import defaultdict
from pathlib import Path

import django
from aiohttp import web

from benchmarks.compare.baseline import mirror
from benchmarks.compare.baseline.serving import listen
from benchmarks.compare.baseline.speaking import State
from benchmarks.compare.provider import CALLS
from benchmarks.compare.viewing import ENDED
from commandcenter.standin import API_KEY
from commandcenter.standin.calls import Json


async def serve(rounds: list[list[mirror.Node]], provider_url: str) -> None:
    from apps.providers import clients, connections

    endpoint = connections.Endpoint("anthropic", provider_url, API_KEY, allow_private=True)
    client, completed = clients.Pool().client(endpoint), 0

    async def run(request: web.Request) -> web.WebSocketResponse:
        nonlocal completed
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        replies, unsent = defaultdict[str, str](str), defaultdict[str, str](str)
        state, arrived = State(brief=await socket.receive_str(), replies=replies), asyncio.Event()

        async def speak(node: mirror.Node) -> None:
            def read(event: Json) -> bool:
                if text := event.get("delta", {}).get("text", ""):
                    replies[node.step] += text
                    unsent[node.step] += text
                    arrived.set()
                return bool(text)

            body = node.recording.replayed(node.request, state)
            await client.stream("/v1/messages", body, read, party=state["brief"])

        async def send() -> None:
            updates = [{"step": step, "text": unsent.pop(step)} for step in list(unsent)]
            await socket.send_str(json.dumps(updates))

        async def relay() -> None:
            while await arrived.wait():
                arrived.clear()
                await send()

        relaying, speeches = asyncio.create_task(relay()), dict[str, asyncio.Task[None]]()
        for nodes in rounds:
            for node in (node for node in nodes if node.step not in speeches):
                speeches[node.step] = asyncio.create_task(speak(node))
            await asyncio.gather(*(speeches[node.step] for node in nodes if node.until is None))
        relaying.cancel()
        await send()
        completed += 1
        await socket.send_json([ENDED])
        return socket

    async def count(_request: web.Request) -> web.Response:
        return web.json_response(completed)

    await listen(run, count)


def main(provider_url: str, folder: str, recording: str, brief: str) -> None:
    os.environ |= {name: secrets.token_hex() for name in ("SECRET_KEY", "DATA_KEY")}
    os.environ |= {"COMMANDCENTER_HOME": folder, "DJANGO_SETTINGS_MODULE": "commandcenter.settings"}
    django.setup()
    calls = CALLS.validate_json(Path(recording).read_bytes())
    asyncio.run(serve(list(mirror.supersteps(calls, brief)), provider_url))


if __name__ == "__main__":
    main(*sys.argv[1:])
