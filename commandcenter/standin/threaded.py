"""The stand-in on a thread of the calling process."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, Self

from .calls import Call
from .script import Rule, Settings
from .server import listening
from .service import Service


class StandIn:
    """A context manager. Its keywords, beyond the first two, are those of `Settings`."""

    url: str

    def __init__(self, rules: Iterable[Rule] = (), port: int = 0, **settings: Any) -> None:
        self._service = Service(Settings(**settings), rules)
        self._port = port

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._loop = stack.enter_context(contextlib.closing(asyncio.new_event_loop()))
            thread = threading.Thread(target=self._loop.run_forever, name="standin", daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(self._loop.call_soon_threadsafe, self._loop.stop)
            server = listening(self._service, self._port)
            self.url = self._await(server.__aenter__())
            stack.callback(lambda: self._await(server.__aexit__(None, None, None)))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def script(self, *rules: Rule, first: bool = False) -> None:
        """Add rules after those it has or, with `first`, ahead of them."""
        self._do(lambda: self._service.script.add(rules, first=first))

    def configure(self, **settings: Any) -> None:
        self._do(lambda: self._service.configure(**settings))

    def release(self, name: str | None = None) -> None:
        """Lift, for good, the hold of the rule with this name, or of every rule so far."""
        self._do(lambda: self._service.script.release(name))

    def reset(self) -> None:
        self._do(self._service.reset)

    @property
    def calls(self) -> list[Call]:
        return self._do(lambda: list(self._service.calls))

    @property
    def open_streams(self) -> int:
        return self._do(lambda: self._service.open_streams)

    @property
    def held_streams(self) -> int:
        return self._do(lambda: self._service.held_streams)

    def wait_until(self, condition: Callable[[], object], timeout: float = 20) -> None:
        """Block until the condition holds. From a coroutine, use `asyncio.to_thread`."""
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still waiting; calls: {[c.outcome for c in self.calls]}")
            time.sleep(0.005)

    def _do[T](self, action: Callable[[], T]) -> T:
        """Only the server's own thread touches its state."""

        async def act() -> T:
            return action()

        return self._await(act())

    def _await[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()
