"""Daphne, with the run supervisor on the same event loop."""

import asyncio
import socket
import threading
from collections.abc import Callable
from queue import LifoQueue
from typing import Any

from daphne.server import Server  # isort: skip  (it must install Twisted's reactor first)
from django.conf import settings
from django.core.exceptions import RequestAborted
from twisted.internet import reactor
from twisted.internet.defer import Deferred

from apps.runs import live
from apps.runs.supervisor import Supervisor
from commandcenter.asgi import application
from commandcenter.bodies import LimitedFactory
from commandcenter.sockets import PromptSocket
from commandcenter.sqlite import base as sqlite
from commandcenter.startup import warm_up

BACKLOG = 1024
SPARE_CONNECTIONS = 4


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    # Connections inherit this. Without it, small batches of text wait for each other.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setblocking(False)
    return listener


def serve(listener: socket.socket, *, on_ready: Callable[[], None]) -> None:
    """Serve until interrupted."""
    twisted: Any = reactor
    sqlite.DatabaseWrapper.spares = LifoQueue(SPARE_CONNECTIONS)

    def start() -> None:
        daphne.ws_factory.protocol = PromptSocket
        twisted.adoptStreamPort(listener.fileno(), listener.family, LimitedFactory(daphne))
        listener.close()
        loop, supervisor = asyncio.get_event_loop(), Supervisor()
        loop.set_exception_handler(_unless_a_viewer_was_cut_off)
        supervising = loop.create_task(_supervise(supervisor))

        def hand_over() -> Deferred[None]:
            supervisor.close()
            return Deferred.fromFuture(supervising)

        twisted.addSystemEventTrigger("before", "shutdown", hand_over)
        on_ready()

    daphne = Server(application, ["adopted"], ready_callable=start, server_name="")
    daphne.endpoints = []  # Daphne's own way to adopt a socket knows only IPv4
    daphne.run()


async def _supervise(supervisor: Supervisor) -> None:
    async with live.connected():
        if settings.REDIS_URL:
            await supervisor.closing.wait()  # the workers execute runs
        else:
            threading.Thread(target=warm_up, daemon=True).start()
            await supervisor.serve()


def _unless_a_viewer_was_cut_off(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A browser may leave in mid-request, and shutting down aborts streams. Neither is a crash."""
    if not isinstance(context.get("exception"), RequestAborted | asyncio.CancelledError):
        loop.default_exception_handler(context)
