"""LangGraph's side, which `baseline` serves in a process of its own."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import aiohttp

from benchmarks import rig
from benchmarks.compare import method
from benchmarks.compare.measures import Single
from benchmarks.compare.provider import CALLS, provider
from benchmarks.compare.replies import REPLIES
from benchmarks.compare.sides import Side, new_brief
from benchmarks.compare.viewing import Viewer


class Rival(Side):
    async def run(self, brief: str) -> Viewer:
        viewer = Viewer()
        async with self.client.ws_connect("/run") as socket:
            await socket.send_str(brief)
            await viewer.watch(socket)
        return viewer

    async def completed(self) -> int:
        return int(await (await self.client.get("/completed")).json())


@asynccontextmanager
async def rival(ours: Single | None = None, module: str = "baseline") -> AsyncIterator[Rival]:
    """The conventional design or, given one of our runs, the graph of that run."""
    async with AsyncExitStack() as stack:
        replies = REPLIES if ours else method.CONVENTIONAL_REPLIES
        standin = await stack.enter_async_context(provider(replies))
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        arguments = [standin.url, folder]
        if ours:
            recording = Path(folder) / "recording.json"
            recording.write_bytes(CALLS.dump_json(ours.calls))
            arguments += [str(recording), ours.brief]
        url, pid = await rig.entered(stack, rig.serving(f"benchmarks.compare.{module}", *arguments))
        client = aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0))
        side = Rival(standin, await stack.enter_async_context(client), [pid])
        await standin.reset(method.HURRIED)
        await side.run(new_brief())  # as ours does, it loads its libraries before it is timed
        yield side
