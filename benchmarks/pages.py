"""Times every page and route that can be read, the MCP tools that read, and `ai`, on a full store.

    python -m benchmarks.pages [--size usual|tenfold] [--scaled] [--keep FOLDER] [--only TEXT ...]

Routes come from the URL map. One person owns all the work, and a member of their team owns none.
No outside account is connected, so routes that would wait for one are listed as not timed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlencode

import django
import httpx2
import psutil

from commandcenter import home
from tests.support import backends
from tests.support.server import Server

SIZES = {"usual": 10_000, "tenfold": 100_000}
STORE = "store.json"  # written once the database is full
# Everything is timed a few times, and then the slowest often enough for a 95th percentile.
FEW, OFTEN, SLOWEST = 3, 20, 20
MOST_SECONDS = 3  # for the repeats of one request

LONG_AGO = (datetime.now(UTC) - timedelta(days=330)).date()
SEARCHES = [
    f"q={words}"
    for words in ("launch", "w150x", "w300x", "w900x", "w40x+w900x", "zeppelin", "coff")
]
# Beyond the tenancy probes' own queries. A route that takes `offset` also gets its last page.
QUERIES = {
    "runs": [*SEARCHES, "status=failed", "status=running", "page=400", "q=price&status=failed"],
    "GET /tasks": [*SEARCHES, "status=failed", "recipe=pre-mortem", "since=2020-01-01"],
    "chats": [*SEARCHES, "skip=900", "agent=cfo"],
    "GET /conversations": SEARCHES,
    "search": SEARCHES,
    "GET /search": SEARCHES,
    "files": [*SEARCHES[::5], "page=15"],
    "GET /files": SEARCHES[::5],
    "actions": ["page=30"],
    "GET /actions": ["status=sent", "status=failed"],
    "studio:home": ["page=15"],
    "GET /designs": ["template=story"],
    "settings-audit": ["page=150"],
    "GET /audit": ["action=run.deleted"],
    "ops-activity": ["agent=cfo", "kind=failed_call"],
    "ops-costs": ["period=month", f"since={LONG_AGO}"],
    "ops-performance": ["period=month", f"since={LONG_AGO}"],
    "GET /analytics/usage": ["period=month"],
}
TOOLS: list[tuple[str, dict[str, Any]]] = [
    ("list_workflows", {}),
    ("list_artwork", {}),
    ("search_runs", {}),
    ("search_runs", {"query": "launch"}),
    ("search_runs", {"query": "zeppelin"}),
    ("read_run", {"run_id": "{plan_run_id}"}),
    ("export_run", {"run_id": "{plan_run_id}", "format": "md"}),
]
COMMANDS = ["--help", "status", "runs list", "runs show {plan_run_id}", "logs", "cost"]
COMMANDS += ["actions list", "workflow list"]
# The whole account as one download, and a stream, which may stay open.
NOT_LISTS = ("GET /me/export", "GET /agents/{agent_id}/stream")


@dataclass
class Timing:
    route: str
    label: str
    request: Callable[[], bool]
    milliseconds: list[float] = field(default_factory=list)
    cpu_seconds: float = 0

    def repeat(self, times: int, server: psutil.Process) -> None:
        before, deadline = sum(server.cpu_times()[:2]), time.monotonic() + MOST_SECONDS
        while len(self.milliseconds) < times:
            started = time.perf_counter()
            assert self.request(), self.label
            self.milliseconds.append((time.perf_counter() - started) * 1000)
            if time.monotonic() > deadline and len(self.milliseconds) > 1:
                break
        self.cpu_seconds += sum(server.cpu_times()[:2]) - before

    @property
    def p95(self) -> float:
        return quantiles(self.milliseconds, n=20, method="inclusive")[-1]

    def __str__(self) -> str:
        times = self.milliseconds
        figures = (self.p95, median(times), self.cpu_seconds * 1000 / len(times), len(times))
        return " ".join([*(f"{figure:6.0f}" for figure in figures), self.label])


def addresses(values: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each route's name, with an address to show and one to ask for."""
    from tests.tenancy import routes

    of_the_plan = values | dict.fromkeys(("run_id", "task_id"), values["plan_run_id"])
    for case in routes.http_cases():
        if case.method != "GET" or case.name in NOT_LISTS:
            continue
        if not case.value_names <= values.keys():  # a secret link
            continue
        own = urlencode({name: text.format_map(values) for name, text in case.probe.query.items()})
        for query in (own, *QUERIES.get(case.name, ())):
            ending = f"?{query}" if query else ""
            yield case.name, case.template + ending, case.path(values) + ending
        if case.path(of_the_plan) != case.path(values):
            yield case.name, f"{case.template} (a whole plan)", f"{case.path(of_the_plan)}?{own}"


def pages(
    client: httpx2.Client, who: str, values: dict[str, str], chosen: Callable[[str], bool]
) -> Iterator[Timing]:
    """Those that answer this person. The first request, which loads templates, is not timed."""

    def get(address: str) -> bool:
        return client.get(address).status_code == 200

    for address, (name, shown) in {a: (n, s) for n, s, a in addresses(values) if chosen(s)}.items():
        response = client.get(address)
        assert response.status_code != 500, address
        if response.status_code != 200:
            continue
        yield Timing(name, f"{who:6} {shown}", partial(get, address))
        is_list = response.content.startswith(b'{"items"') and "?" not in address
        if is_list and (offset := response.json().get("count", 0) - 100) > 0:
            last = f"?offset={offset}"
            get(address + last)
            yield Timing(name, f"{who:6} {shown}{last}", partial(get, address + last))


def tools(client: httpx2.Client, who: str, values: dict[str, str]) -> Iterator[Timing]:
    def call(name: str, arguments: dict[str, str]) -> bool:
        filled = {key: text.format_map(values) for key, text in arguments.items()}
        params = {"name": name, "arguments": filled}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        accept = {"Accept": "application/json, text/event-stream"}
        return '"isError":false' in client.post("/mcp", json=message, headers=accept).text

    for name, arguments in TOOLS:
        if call(name, arguments):
            yield Timing(name, f"{who:6} MCP {name} {arguments}", partial(call, name, arguments))


def commands(server: Server, token: str, values: dict[str, str]) -> Iterator[Timing]:
    signed_in = server.environment | {"COMMANDCENTER_URL": server.url, "COMMANDCENTER_TOKEN": token}

    def run(command: str) -> bool:
        words = [sys.executable, "-m", "commandcenter.cli", *command.format_map(values).split()]
        return not subprocess.run(words, env=signed_in, capture_output=True).returncode

    for command in COMMANDS:
        yield Timing(command, f"owner  ai {command}", partial(run, command))


def measure(server: Server, store: dict[str, Any], only: list[str]) -> list[Timing]:
    """The slowest first."""

    def chosen(address: str) -> bool:
        return not only or any(text in address for text in only)

    values, process = store["values"], psutil.Process(server.process.pid)
    timings: list[Timing] = []
    with ExitStack() as clients:
        for who, visitor in store["visitors"].items():
            headers = {"Authorization": f"Bearer {visitor['token']}"}
            headers["Cookie"] = f"sessionid={visitor['session']}"
            client = httpx2.Client(base_url=server.url, headers=headers, timeout=120)
            timings += pages(clients.enter_context(client), who, values, chosen)
            timings += tools(client, who, values) if chosen("MCP") else ()
        for timing in timings:
            timing.repeat(FEW, process)
        timings.sort(key=lambda timing: timing.p95, reverse=True)
        for timing in timings[:SLOWEST]:
            timing.repeat(OFTEN, process)
    return sorted(timings, key=lambda timing: timing.p95, reverse=True)


def report(timings: list[Timing], shown: int) -> None:
    print("In ms: the 95th percentile, the median and the server's own CPU time; then the repeats")
    print(*timings[:shown], sep="\n")
    middle = median(median(timing.milliseconds) for timing in timings)
    over = [sum(timing.p95 > limit for timing in timings) for limit in (100, 50)]
    print(f"\nOf {len(timings)} requests, the median takes {middle:.0f} ms.")
    print(f"At the 95th percentile, the worst takes {timings[0].p95:.0f} ms;", end=" ")
    print(f"{over[0]} take over 100 ms and {over[1]} over 50 ms.")


def report_commands(server: Server, store: dict[str, Any]) -> None:
    print("\nFrom the terminal, with Python's start")
    for timing in commands(server, store["visitors"]["owner"]["token"], store["values"]):
        timing.repeat(2, psutil.Process(server.process.pid))
        print(timing)


def untimed(timed: set[str]) -> list[str]:
    """Buttons, redirects, secret links, and what needs an outside account."""
    from tests.tenancy import routes

    names = {case.name for case in routes.http_cases() if case.method == "GET"}
    return sorted(name for name in names - timed if not name.startswith("admin:"))


def prepared(server: Server, runs: int) -> dict[str, Any]:
    """Fill the server's store, unless it was kept."""
    os.environ.clear()
    os.environ.update(server.environment, DJANGO_SETTINGS_MODULE="commandcenter.settings")
    home.prepare()
    django.setup()
    from benchmarks.pages_data import seed
    from commandcenter.startup import open_database

    open_database()
    kept, started = server.folder / STORE, time.monotonic()
    if not kept.exists():
        kept.write_text(json.dumps(seed(runs)))
        print(f"Stored {runs:,} runs in {time.monotonic() - started:.0f} s.", flush=True)
    store: dict[str, Any] = json.loads(kept.read_text())
    return store


def scaled(stack: ExitStack, folder: Path) -> dict[str, str]:
    """Start PostgreSQL, with its data in the folder, and Redis. Gives the server's environment."""
    (folder / "postgresql").mkdir(exist_ok=True)
    database = stack.enter_context(backends.PostgreSQL(folder / "postgresql"))
    redis = stack.enter_context(backends.redis())
    return {"DATABASE_URL": f"{database.url}/postgres", "REDIS_URL": redis.url}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="tenfold", help="10,000 runs or 100,000")
    parser.add_argument("--only", nargs="+", default=[], help="addresses that hold one of these")
    parser.add_argument("--show", type=int, default=10, help="how many of the slowest to list")
    parser.add_argument("--scaled", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--keep", type=Path, help="a folder to fill once, for many trials")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not options.keep:
            folder.chmod(0o755)  # PostgreSQL may run as another user
        folder = folder.resolve() / f"{options.size}-{'scaled' if options.scaled else 'embedded'}"
        if not (folder / STORE).exists():
            shutil.rmtree(folder, ignore_errors=True)  # an earlier filling was interrupted
            folder.mkdir(parents=True)
        server = Server(folder, **(scaled(stack, folder) if options.scaled else {}))
        store = prepared(server, SIZES[options.size])
        timings = measure(stack.enter_context(server), store, options.only)
        report(timings, options.show)
        if not options.only:
            report_commands(server, store)
            print("\nNot timed:", ", ".join(untimed({timing.route for timing in timings})))


if __name__ == "__main__":
    main()
