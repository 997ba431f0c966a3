"""Times each Ops page and route through HTTP, with a million calls in one team, on SQLite.

python -m benchmarks.ops [--calls N] [--keep FOLDER]
"""

import argparse
import asyncio
import statistics
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp

from benchmarks.rig import TEAM, metered
from tests.support.server import COMMAND, Server

REPEATS = 7
LONG_AGO = (datetime.now(UTC) - timedelta(days=330)).date()
PAGES, ROUTES = f"/t/{TEAM}/ops/", "/api/v1/analytics/"
PATHS = [
    PAGES,
    f"{PAGES}agents/",
    f"{PAGES}activity/",
    f"{PAGES}activity/?agent=cmo&kind=failed_call",
    f"{PAGES}activity/?agent=unused",
    f"{PAGES}activity/?cursor={LONG_AGO:%Y%m%d}T120000Z_{0:032}",
    f"{PAGES}costs/",
    f"{PAGES}costs/?period=week",
    f"{PAGES}costs/?period=month",
    f"{PAGES}costs/?period=month&agent=cmo",
    f"{PAGES}costs/?since={LONG_AGO}",
    f"{PAGES}performance/",
    f"{PAGES}performance/?since={LONG_AGO}",
    f"{PAGES}costs.csv?since={LONG_AGO}",
    f"{ROUTES}costs",
    f"{ROUTES}usage?period=month&provider=anthropic",
    f"{ROUTES}logs",
    f"{ROUTES}logs?model=unused",
]


def prepare(server: Server, calls: int, role: str) -> list[str]:
    code = f"from benchmarks.ops_data import prepare; prepare({calls}, {role!r})"
    command = [*COMMAND, "shell", "-v0", "-c", code]
    return subprocess.check_output(command, env=server.environment, text=True).split()


async def milliseconds(client: aiohttp.ClientSession, path: str) -> float:
    started = time.perf_counter()
    response = await client.get(path, allow_redirects=False)
    await response.read()
    assert response.status == 200, path
    return (time.perf_counter() - started) * 1000


async def time_pages(server: Server, token: str, link: str) -> None:
    everything = []
    async with aiohttp.ClientSession(
        server.url,
        headers={"Authorization": f"Bearer {token}"},
        cookie_jar=aiohttp.CookieJar(unsafe=True),
        raise_for_status=True,
    ) as client:
        await client.get(urlsplit(link).path)
        for path in PATHS:
            await milliseconds(client, path)  # loads its templates
            async with metered(server.process.pid) as usage:
                times = [await milliseconds(client, path) for _ in range(REPEATS)]
            figures = (statistics.median(times), max(times), usage.cpu_seconds * 1000 / REPEATS)
            print(*(f"{figure:5.0f}" for figure in figures), path, flush=True)
            everything += times
    print(f"Median {statistics.median(everything):.0f} ms, slowest {max(everything):.0f} ms")


def main(folder: Path, calls: int) -> None:
    server = Server(folder)
    server.command("migrate").check_returncode()
    print(f"In ms: the median and the slowest of {REPEATS} requests, and the server's CPU time")
    for role in ("admin", "member"):
        count, token, link = prepare(server, calls, role)
        print(f"\n{int(count):,} calls, read by the team's {role}")
        with server:
            asyncio.run(time_pages(server, token, link))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to seed once, for many runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.keep or Path(scratch), options.calls)
