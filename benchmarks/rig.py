"""What the benchmarks share: the stand-in as a process, a founder's browser, and a meter."""

import asyncio
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    closing,
    contextmanager,
    suppress,
)
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import psutil
import yaml

from commandcenter.standin import API_KEY
from tests.support import backends
from tests.support.server import Server

DEMO = Path(__file__).parent.parent / "fixtures" / "demo"
BRIEF = yaml.safe_load((DEMO / "requests.yaml").read_bytes())["executive-team"][0]
REAL_PACE = ("--first-token=0.4", "--rate=60", "--delta-tokens=3")
TEAM = "acme"
ROOMY = {"daily": 100_000, "monthly": 100_000}


SIGN_IN_LINK = (
    "from apps.accounts import models, onboarding;"
    "print(onboarding.sign_in_link(models.User.objects.get()))"
)


async def entered[T](stack: AsyncExitStack, slow: AbstractContextManager[T]) -> T:
    """Enter it on a thread, so that runs being timed on this loop do not wait."""
    entering = asyncio.ensure_future(asyncio.to_thread(stack.enter_context, slow))
    try:
        return await asyncio.shield(entering)
    finally:
        await asyncio.wait([entering])  # even if cancelled, or its process would be left running


@contextmanager
def serving(module: str, *arguments: str) -> Iterator[tuple[str, int]]:
    """A module that prints its URL once it listens, as a process. Gives the URL and its id."""
    command = [sys.executable, "-m", module, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url = process.stdout.readline().strip()
            assert url, f"{module} did not start."
            yield url, process.pid
        finally:
            process.terminate()


class PatientServer(Server):
    start_seconds = 400  # several make their databases at once


@contextmanager
def installation(model_url: str, workers: int) -> Iterator[tuple[Server, list[int]]]:
    """Embedded, or with workers on PostgreSQL and Redis, whose process ids it also gives."""
    settings = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": model_url} if model_url else {}
    with TemporaryDirectory() as folder, ExitStack() as stack:
        backend_pids = []
        if workers:
            postgresql = stack.enter_context(backends.postgresql())
            redis = stack.enter_context(backends.redis())
            settings |= {"DATABASE_URL": postgresql.new_database(), "REDIS_URL": redis.url}
            backend_pids = [postgresql.process.pid, redis.process.pid]
        server = stack.enter_context(closing(PatientServer(Path(folder), **settings).start()))
        for _ in range(workers):
            server.add_worker()
        yield server, backend_pids


@contextmanager
def deployed(model_url: str = "") -> Iterator[Server]:
    """The embedded server or, if the command says `--scaled`, one with a worker."""
    parser = ArgumentParser()
    parser.add_argument("--scaled", action="store_true", help="on PostgreSQL and Redis")
    with installation(model_url, workers=int(parser.parse_args().scaled)) as (server, _):
        yield server


def pids_of(server: Server) -> list[int]:
    return [program.process.pid for program in (server, *server.workers)]


@contextmanager
def standin(*options: str) -> Iterator[str]:
    """The stand-in, playing the demo's script. Gives its URL."""
    scripts = map(str, sorted(DEMO.glob("script*.yaml")))
    with serving("commandcenter.standin", *options, "--script", *scripts) as (url, _):
        yield url


@asynccontextmanager
async def founder(server: Server) -> AsyncIterator[aiohttp.ClientSession]:
    """A client that has both an API token and a signed-in browser's cookies."""
    token = await asyncio.to_thread(server.token, team=TEAM)
    headers = {"Authorization": f"Bearer {token}", "Origin": server.url}
    shell = await asyncio.to_thread(server.command, "shell", "-v0", "-c", SIGN_IN_LINK)
    path = "/" + shell.stdout.strip().split("/", 3)[3]
    async with aiohttp.ClientSession(
        server.url,
        headers=headers,
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.CookieJar(unsafe=True),
        timeout=aiohttp.ClientTimeout(total=900),
        raise_for_status=True,
    ) as client:
        await client.get(path)
        await lift_caps(client, "/api/v1")
        yield client


async def lift_caps(client: aiohttp.ClientSession, api: str) -> None:
    """Hundreds of runs for one person would pass the default daily caps."""
    for scope in ("operator", "team", "person", "agent"):
        await client.put(f"{api}/caps/{scope}", json=ROOMY)


@dataclass
class Usage:
    cpu_seconds: float = 0
    peak_megabytes: float = 0


@asynccontextmanager
async def metered(*pids: int) -> AsyncIterator[Usage]:
    """The CPU time and the peak resident memory of these processes and their children."""
    roots = [psutil.Process(pid) for pid in pids]
    usage = Usage()

    def family() -> list[psutil.Process]:
        return [member for root in roots for member in (root, *root.children(recursive=True))]

    def cpu() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in family())

    async def sample() -> None:
        while True:
            with suppress(psutil.NoSuchProcess):
                resident = sum(process.memory_info().rss for process in family()) / 1e6
                usage.peak_megabytes = max(usage.peak_megabytes, resident)
            await asyncio.sleep(2)

    before, sampler = cpu(), asyncio.create_task(sample())
    try:
        yield usage
    finally:
        sampler.cancel()
        usage.cpu_seconds = cpu() - before
