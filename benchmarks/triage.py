"""Time from a chat message to a specialist's first token: `python -m benchmarks.triage`.

The stand-in answers at once, so the time is ours, and that of the stand-in's two replies.
"""

import asyncio
import time
from statistics import median, quantiles

from aiohttp import ClientSession

from benchmarks import rig
from commandcenter.standin import Rule, StandIn
from tests.support.server import Server

WARM_UP, TURNS = 3, 30
READING = {"intent": "everyday", "confidence": 0.9}


async def first_token(client: ClientSession, conversation: str | None) -> tuple[float, str]:
    started = time.perf_counter()
    body = {"input": "Rewrite this caption", "conversationId": conversation}
    task = await (await client.post("/api/v1/tasks", json=body)).json()
    tokens = [
        time.perf_counter()
        async for line in (await client.get(task["streamUrl"])).content
        if b'"assistant"' in line and b'"text"' in line
    ]
    return (tokens[0] - started) * 1000, task["conversationId"]


async def measure(server: Server) -> None:
    async with rig.founder(server) as client:
        conversation = None
        for _turn in range(WARM_UP):
            _, conversation = await first_token(client, conversation)
        async with rig.metered(*rig.pids_of(server)) as usage:
            times = [(await first_token(client, conversation))[0] for _ in range(TURNS)]
        print(f"median {median(times):.0f} ms, p95 {quantiles(times, n=20)[-1]:.0f} ms")
        print(f"server CPU for a whole turn: {usage.cpu_seconds * 1000 / TURNS:.0f} ms")


def main() -> None:
    with (
        StandIn([Rule(when=("# Your task: Routing",), reply=READING)]) as standin,
        rig.deployed(standin.url) as server,
    ):
        asyncio.run(measure(server))


if __name__ == "__main__":
    main()
