"""The two deployments, and the disasters that can befall each."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.support import backends
from tests.support.server import Program, Server

OUTAGE_SECONDS = 3
LONGER_THAN_A_LEASE = 22


@dataclass(frozen=True)
class Deployment:
    servers: list[Server]
    disasters: dict[str, Callable[[], None]]


@contextmanager
def embedded(folder: Path, outside: dict[str, str]) -> Iterator[Deployment]:
    with Server(folder, **outside) as server:
        disasters: dict[str, Callable[[], None]] = {
            "kill the server": partial(_restart, server, signal.SIGKILL),
            "kill the server again": partial(_restart, server, signal.SIGKILL),
            "shut the server down": partial(_restart, server, signal.SIGTERM),
        }
        yield Deployment([server], disasters)


@contextmanager
def scaled(folder: Path, outside: dict[str, str]) -> Iterator[Deployment]:
    with ExitStack() as stack:
        database = stack.enter_context(backends.postgresql())
        redis = stack.enter_context(backends.redis())
        services = {"DATABASE_URL": database.new_database(), "REDIS_URL": redis.url}
        first = stack.enter_context(Server(folder, **outside, **services))
        second = stack.enter_context(Server(folder / "second", **first.environment))
        workers = [stack.push(first.add_worker()) for _ in range(2)]
        disasters: dict[str, Callable[[], None]] = {
            "kill a worker": partial(_restart, workers[0], signal.SIGKILL),
            "shut a worker down": partial(_restart, workers[1], signal.SIGTERM),
            "freeze a worker": partial(_freeze, workers[1]),
            "kill a web process": partial(_restart, first, signal.SIGKILL),
            "kill Redis": partial(_restart, redis, signal.SIGKILL),
            "restart PostgreSQL": partial(_restart, database, signal.SIGINT),
            "crash PostgreSQL": partial(_restart, database, signal.SIGQUIT),
        }
        yield Deployment([first, second], disasters)


def _restart(program: Program, how: int) -> None:
    program.stop(how)
    time.sleep(OUTAGE_SECONDS)
    program.start()


def _freeze(program: Program) -> None:
    program.process.send_signal(signal.SIGSTOP)
    time.sleep(LONGER_THAN_A_LEASE)
    program.process.send_signal(signal.SIGCONT)
