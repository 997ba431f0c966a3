"""Times a what-if on the demo's plan, over HTTP: `python -m benchmarks.whatif`."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from statistics import median, quantiles

from aiohttp import ClientResponse

from benchmarks import rig
from tests.support.server import Server

CHANGES = 50


async def report(name: str, pid: int, change: Callable[[int], Awaitable[ClientResponse]]) -> None:
    """Each change is a new price, so each is stored, checked and drawn."""
    times = []
    async with rig.metered(pid) as usage:
        for number in range(CHANGES):
            started = time.perf_counter()
            reply = await (await change(number)).text()
            times.append((time.perf_counter() - started) * 1000)
            assert "Was $42" in reply or f"${50 + number}" in reply
    waited = f"median {median(times):.0f} ms, p95 {quantiles(times, n=20)[-1]:.0f} ms"
    print(f"{name}: {waited}, server CPU {usage.cpu_seconds * 1000 / CHANGES:.0f} ms")


async def measure(server: Server) -> None:
    async with rig.founder(server) as client:
        task = await (
            await client.post(
                "/api/v1/tasks", json={"input": rig.BRIEF, "recipe": "executive-team"}
            )
        ).json()
        await (await client.get(task["streamUrl"])).read()
        page = f"/t/{rig.TEAM}/runs/{task['taskId']}/"
        token = (await client.get(page)).cookies["csrftoken"].value

        def on_the_page(number: int, earlier: int = 0) -> Awaitable[ClientResponse]:
            field = {"key": "tee_price", "value": 50 + number, "base": earlier + number}
            headers = {"HX-Request": "true", "X-CSRFToken": token}
            return client.post(f"{page}figures/", data=field, headers=headers)

        async def redrawn(number: int) -> ClientResponse:
            await (await on_the_page(number, CHANGES)).read()
            return await client.get(f"{page}document/")

        def by_api(number: int) -> Awaitable[ClientResponse]:
            body = {"figures": {"tee_price": 50 + number}}
            return client.patch(f"/api/v1/tasks/{task['taskId']}/figures", json=body)

        await report("page, figures and checks", server.process.pid, on_the_page)
        await report("page, with its document redrawn", server.process.pid, redrawn)
        await report("API", server.process.pid, by_api)


def main() -> None:
    with (
        rig.standin() as url,
        rig.deployed(url) as server,
    ):
        asyncio.run(measure(server))


if __name__ == "__main__":
    main()
