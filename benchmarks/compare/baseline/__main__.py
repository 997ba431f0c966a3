"""Serves the conventional graph or, given a recording and its brief, ours. Prints its URL."""

import asyncio
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from aiohttp import web
from anthropic import AsyncAnthropic, DefaultAioHttpClient
from httpx2 import Limits
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langsmith import configure

from benchmarks.compare.baseline import conventional, mirror
from benchmarks.compare.baseline.serving import listen
from benchmarks.compare.baseline.speaking import Context, Graph, State
from benchmarks.compare.provider import CALLS
from benchmarks.compare.viewing import ENDED
from commandcenter.standin import API_KEY


async def serve(builder: Graph, provider_url: str, folder: Path) -> None:
    transport = DefaultAioHttpClient(limits=Limits(max_connections=10_000))
    client = AsyncAnthropic(api_key=API_KEY, base_url=provider_url, http_client=transport)
    completed = 0

    async def run(request: web.Request) -> web.WebSocketResponse:
        nonlocal completed
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        with suppress(ConnectionResetError):  # viewers give up on a hopeless rung
            async for update in graph.astream(
                State(brief=await socket.receive_str(), replies={}),
                {"configurable": {"thread_id": uuid.uuid4().hex}},
                context=Context(client),
                stream_mode="custom",
            ):
                await socket.send_json([update])
            completed += 1
            await socket.send_json([ENDED])
        return socket

    async def count(_request: web.Request) -> web.Response:
        return web.json_response(completed)

    async with AsyncSqliteSaver.from_conn_string(str(folder / "checkpoints.db")) as saver:
        await saver.setup()
        await saver.conn.execute("PRAGMA synchronous=NORMAL")  # as the product has it
        graph = builder.compile(checkpointer=saver)
        await listen(run, count)


def main(provider_url: str, folder: str, recording: str = "", brief: str = "") -> None:
    configure(enabled=False)
    if recording:
        builder = mirror.graph(CALLS.validate_json(Path(recording).read_bytes()), brief)
    else:
        builder = conventional.graph()
    asyncio.run(serve(builder, provider_url, Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
