"""Child processes for work that would stall the streams, or that may hang or crash."""

import gc
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from apps.core import cores
from apps.core.errors import Refusal

GRACE_SECONDS = 5


class Child:
    """A fresh interpreter: it shares no thread, lock or database connection with the server."""

    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the server
            )
        cores.set_free(self.process.pid)

    def ask(self, function: Callable[..., Any], args: tuple[Any, ...], timeout: float) -> Any:
        try:
            self.pipe.send((function, args, timeout))
            if self.pipe.poll(timeout):
                return self.pipe.recv()
        except EOFError, OSError:
            message = "The process that was doing this stopped, perhaps out of memory. Try again."
            raise Refusal(message, code="crashed", status=503) from None
        message = f"This took more than {timeout:g} seconds and was stopped. Try a smaller part."
        raise Refusal(message, code="timed_out", status=503)

    def end(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.pipe.close()


class Pool:
    """Children start when needed, and go when idle. Unlike an executor's, one can be ended."""

    def __init__(self, size: int, idle_seconds: float) -> None:
        self._places = threading.BoundedSemaphore(size)
        self._idle_seconds = idle_seconds
        self._idle: dict[Child, threading.Timer] = {}
        self._lock = threading.Lock()

    def run[T](self, function: Callable[..., T], *args: Any, timeout: float) -> T:
        """Block until a child returns `function(*args)`, or raise what it raised.

        The function's module must import without Django's settings.
        """
        if not self._places.acquire(timeout=timeout):
            raise Refusal("The server is busy. Try again in a minute.", code="busy", status=503)
        try:
            outcome: T | Exception = self._ask(function, args, timeout)
        finally:
            self._places.release()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _ask(self, function: Callable[..., Any], args: tuple[Any, ...], timeout: float) -> Any:
        child = self._take()
        try:
            outcome = child.ask(function, args, timeout)
        except BaseException:
            child.end()
            raise
        self._rest(child)
        return outcome

    def _take(self) -> Child:
        with self._lock:
            while self._idle:
                child, timer = self._idle.popitem()
                timer.cancel()
                if child.process.poll() is None:
                    return child
                child.end()
        return Child()

    def _rest(self, child: Child) -> None:
        timer = threading.Timer(self._idle_seconds, self._retire, [child])
        timer.daemon = True
        with self._lock:
            self._idle[child] = timer
            timer.start()

    def _retire(self, child: Child) -> None:
        with self._lock:
            if self._idle.pop(child, None):
                child.end()


# One core is left to the streams.
pool = Pool(size=min(4, max(1, (os.cpu_count() or 1) - 1)), idle_seconds=120)


def uncollected[T](function: Callable[..., T], *args: Any) -> T:
    """Give this to `Pool.run` for work that makes millions of objects, which live to its end.

    Scanning them meanwhile would be wasted, so the child collects them once it has answered.
    """
    gc.disable()
    return function(*args)


def _serve(pipe: Connection) -> None:
    os.nice(5)
    threading.Thread(target=_leave_with_the_server, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_attempt(*pipe.recv()))
            if not gc.isenabled():
                gc.enable()
                gc.collect()


def _attempt(function: Callable[..., Any], args: tuple[Any, ...], timeout: float) -> Any:
    # Ends a child whose server was killed while it was stuck in C, where no thread can run.
    signal.alarm(int(timeout) + GRACE_SECONDS)
    try:
        return function(*args)
    except Exception as error:
        error.add_note(traceback.format_exc())
        return error
    finally:
        signal.alarm(0)


def _leave_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)  # nothing is written: this returns when the other end closes
    os._exit(0)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
