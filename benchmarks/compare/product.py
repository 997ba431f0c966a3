"""Our side: the whole product, from a chat message to the last update on the run's socket."""

import asyncio
import random
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp

from benchmarks import rig
from benchmarks.compare import fairness, method
from benchmarks.compare.provider import provider
from benchmarks.compare.replies import REPLIES
from benchmarks.compare.sides import Side, new_brief
from benchmarks.compare.viewing import Viewer
from commandcenter.standin import API_KEY, filler
from commandcenter.standin.calls import CHARACTERS_PER_TOKEN, Call

SETTLING_SECONDS = 8


class Product(Side):
    async def run(self, brief: str) -> Viewer:
        viewer = Viewer()
        task = await self._api("POST", "tasks", input=brief)
        path = f"/t/{rig.TEAM}/runs/{task['taskId']}/live/"
        # The socket also ends when the run gains steps. Like the page, this connects again.
        while True:
            async with self.client.ws_connect(path, params={"after": viewer.last_event}) as socket:
                await viewer.watch(socket)
                if viewer.saw_the_end:
                    return viewer

    async def completed(self) -> int:
        return int((await self._api("GET", "tasks?status=completed&limit=1"))["count"])

    async def lengthen_prompts(self) -> None:
        """Pad the brand's canon, and then each persona, to the method's lengths."""
        team = [call for call in await self._rehearse() if not _is_triage(call)]
        shortest = min((fairness.prefix_and_persona(call)[0] for call in team), default=0)
        await self._api("PATCH", "brand", canon=_padding(method.PREFIX_TOKENS - shortest))
        calls = await self._rehearse()
        for agent in await self._agents():
            own = [call for call in calls if call.body["system"][1]["text"] in agent["prompt"]]
            if lacking := max(map(fairness.persona_lacks, own), default=0):
                text = f"{agent['prompt']}\n{_padding(lacking)}"
                await self._api("PUT", f"agents/{agent['id']}/prompt", text=text)

    async def bind_every_agent(self, model: str) -> None:
        for agent in await self._agents():
            path = f"agents/{agent['id']}/binding"
            await self._api("PUT", path, provider="anthropic", model=model)

    async def _rehearse(self) -> list[Call]:
        await self.provider.reset(method.HURRIED)
        await self.run(new_brief())
        return await self.provider.calls()

    async def _agents(self) -> Any:
        return (await self._api("GET", "agents"))["items"]

    async def _api(self, verb: str, path: str, **body: str) -> Any:
        return await (await self.client.request(verb, f"/api/v1/{path}", json=body or None)).json()


def _is_triage(call: Call) -> bool:
    return fairness.reply_to(call, REPLIES).part == "triage"


def _padding(tokens: int) -> str:
    return filler.prose(random.Random(0), max(0, tokens) * CHARACTERS_PER_TOKEN)


@asynccontextmanager
async def product(*, workers: int = 0, model: str = "") -> AsyncIterator[Product]:
    """Embedded, or with `workers` on PostgreSQL and Redis. `model` replaces the shipped tiers."""
    async with AsyncExitStack() as stack:
        standin = await stack.enter_async_context(provider(REPLIES))
        server, backend_pids = await rig.entered(stack, rig.installation(standin.url, workers))
        client = await stack.enter_async_context(rig.founder(server))
        side = Product(standin, client, rig.pids_of(server), backend_pids=backend_pids)
        await side.lengthen_prompts()
        if model:
            await side.bind_every_agent(model)
        yield side


@dataclass(frozen=True)
class Footprint:
    first_start: float
    ready: float
    idle_megabytes: float


async def footprint() -> Footprint:
    """The embedded server's first start, which makes its database, and its second."""
    with tempfile.TemporaryDirectory() as folder:
        server = rig.PatientServer(Path(folder), ANTHROPIC_API_KEY=API_KEY)
        began = time.monotonic()
        with server:
            first_start = time.monotonic() - began
            server.token(team=rig.TEAM)
        began = time.monotonic()
        with server:
            async with aiohttp.ClientSession(server.url, raise_for_status=True) as client:
                await client.get("/")
            ready = time.monotonic() - began
            await asyncio.sleep(SETTLING_SECONDS)  # it loads libraries in the background
            async with rig.metered(server.process.pid) as usage:
                await asyncio.sleep(1)
        return Footprint(first_start, ready, usage.peak_megabytes)
