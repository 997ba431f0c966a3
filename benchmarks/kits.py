"""A four-garment print kit through the real server, and whether a stream stalls meanwhile.

python -m benchmarks.kits
"""

import asyncio
import io
import statistics
import time
from itertools import pairwise

import aiohttp
import numpy as np
from PIL import Image

from apps.brand.logos import draw_svg
from apps.studio.kits import sample
from benchmarks import rig
from tests.support.server import Server

ORDER = "A cream tee, a navy hoodie (back), a sand hat and a sticker"
ROUNDS = 3


def artworks() -> dict[str, bytes]:
    """Grain makes the first as hard to compress as a model's drawing."""
    pixels = np.array(Image.open(io.BytesIO(draw_svg(sample.svg(), 2048))).convert("RGBA"))
    grain = np.random.default_rng(0).integers(-4, 5, (*pixels.shape[:2], 3))
    pixels[..., :3] = (pixels[..., :3] + grain).clip(0, 255)
    Image.fromarray(pixels).save(grainy := io.BytesIO(), "PNG")
    return {
        "grainy-2048.png": grainy.getvalue(),
        "flat-3600.png": draw_svg(sample.svg(), 3600),
        "vector.svg": sample.svg(),
    }


async def upload(client: aiohttp.ClientSession, name: str, data: bytes) -> str:
    form = aiohttp.FormData()
    form.add_field("file", data, filename=name)
    file = await (await client.post("/api/v1/files", data=form)).json()
    while file["status"] == "reading":
        await asyncio.sleep(0.1)
        file = await (await client.get(f"/api/v1/files/{file['fileId']}")).json()
    return str(file["fileId"])


async def make_kit(client: aiohttp.ClientSession, file_id: str) -> tuple[float, int]:
    """Seconds from the request to the ZIP's last byte, and its size."""
    began = time.perf_counter()
    asked = {"input": ORDER, "recipe": "print-kit", "fileIds": [file_id]}
    task = await (await client.post("/api/v1/tasks", json=asked)).json()
    await (await client.get(task["streamUrl"])).read()
    archive = await (await client.get(f"/api/v1/tasks/{task['taskId']}/export?format=zip")).read()
    return time.perf_counter() - began, len(archive)


async def listen(client: aiohttp.ClientSession, gaps: list[float]) -> None:
    """Keeps a run streaming, and notes the time between batches of each step's text."""
    while True:
        asked = {"input": rig.BRIEF}
        task = await (await client.post("/api/v1/agents/ceo/invoke", json=asked)).json()
        times = []
        try:
            async for line in (await client.get(task["streamUrl"])).content:
                if line.strip() == b"event: agent_token":
                    times.append(time.perf_counter())
        finally:
            gaps += [later - earlier for earlier, later in pairwise(times)]


async def measure(server: Server) -> None:
    async with rig.founder(server) as client:
        files = {name: await upload(client, name, data) for name, data in artworks().items()}
        for busy in (False, True):
            gaps: list[float] = []
            listener = asyncio.create_task(listen(client, gaps))
            for name, file_id in files.items() if busy else ():
                async with rig.metered(*rig.pids_of(server)) as usage:
                    made = [await make_kit(client, file_id) for _ in range(ROUNDS)]
                times = ", ".join(f"{seconds:.1f}" for seconds, _ in made)
                cpu, size = usage.cpu_seconds / ROUNDS, made[0][1] / 1e6
                print(f"{name}: {times} s; {cpu:.1f} s of CPU a kit; {size:.0f} MB")
            await asyncio.sleep(0 if busy else 5)
            listener.cancel()
            await asyncio.wait([listener])
            median, longest = statistics.median(gaps) * 1000, max(gaps) * 1000
            when = "during the kits" if busy else "alone"
            print(f"A stream {when}: {len(gaps)} gaps, median {median:.0f}, most {longest:.0f} ms")


def main() -> None:
    with (
        rig.standin(*rig.REAL_PACE) as url,
        rig.deployed(url) as server,
    ):
        asyncio.run(measure(server))


if __name__ == "__main__":
    main()
