"""Calls to the REST API, and a task's events."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2

from commandcenter.cli.credentials import Credentials
from commandcenter.cli.exits import Exit, Stop

Json = dict[str, Any]

TIMEOUT = httpx2.Timeout(180, connect=10)
# A stream shows life every 5 s, so one that is silent for this long is dead.
STREAM_TIMEOUT = httpx2.Timeout(20, connect=10)
RECONNECT_DELAYS = (0.2, 0.5, 1, 2, 3, *[5] * 23)
RATE_LIMIT_RETRIES = 3
LAST_EVENTS = {"task_waiting", "task_completed", "task_failed", "task_cancelled"}
EXITS = {401: Exit.DENIED, 403: Exit.DENIED, 400: Exit.USAGE, 413: Exit.USAGE, 422: Exit.USAGE}


class Event(NamedTuple):
    type: str
    data: Json
    id: str


class Client:
    def __init__(self, credentials: Credentials) -> None:
        self.url = credentials.url
        self._http = httpx2.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {credentials.token}"},
            timeout=TIMEOUT,
            # Either would show the token to another host: a redirect, or a proxy without TLS.
            follow_redirects=False,
            trust_env=self.url.startswith("https:"),
        )

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, params={k: v for k, v in query.items() if v is not None})

    def post(self, path: str, **body: Any) -> Any:
        return self.call("POST", path, json={k: v for k, v in body.items() if v is not None})

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.request(method, path, **options)
        try:
            return response.json() if response.content else None
        except ValueError:
            raise self._stranger(response) from None

    def every(self, path: str, **query: Any) -> Iterator[Json]:
        """The items of a list, page after page."""
        offset = 0
        while items := (page := self.get(path, **query, limit=100, offset=offset))["items"]:
            yield from items
            if (offset := offset + len(items)) >= page["count"]:
                return

    def request(self, method: str, path: str, **options: Any) -> httpx2.Response:
        with self._reaching():
            response = self._http.request(method, path, **options)
            for _ in range(RATE_LIMIT_RETRIES):
                wait = response.headers.get("Retry-After", "")
                if response.status_code != 429 or not wait.isdecimal() or int(wait) > 60:
                    break
                time.sleep(int(wait))
                response = self._http.request(method, path, **options)
        return self._checked(response)

    def events(self, task_id: str, after: str, on_drop: Callable[[], None]) -> Iterator[Event]:
        """Each event once, however often the connection drops, until the task ends or waits."""
        delays, ended = iter(RECONNECT_DELAYS), False
        while True:
            try:
                for event in self._stream(task_id, after):
                    after, ended = event.id, event.type in LAST_EVENTS
                    delays = iter(RECONNECT_DELAYS)
                    yield event
                if ended:
                    return
            except Stop as stop:
                if stop.status != Exit.UNREACHABLE and stop.code != "rate_limited":
                    raise
            if (delay := next(delays, None)) is None:
                message = f"Lost {self.url}. The run may go on: `ai runs resume {task_id}`."
                raise Stop(message, Exit.UNREACHABLE)
            on_drop()
            time.sleep(delay)

    def _stream(self, task_id: str, after: str) -> Iterator[Event]:
        path, headers = f"/tasks/{task_id}/stream", {"Last-Event-ID": after}
        with (
            self._reaching(),
            self._http.sse(path, headers=headers, timeout=STREAM_TIMEOUT) as source,
        ):
            if not source.response.is_success:
                source.response.read()
                self._checked(source.response)
            for sent in source:
                yield Event(sent.event, json.loads(sent.data), sent.id)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            message = f"No answer from {self.url}: {error}. Is the server running?"
            raise Stop(message, Exit.UNREACHABLE) from None
        except httpx2.InvalidURL as error:
            raise Stop(str(error)) from None

    def _checked(self, response: httpx2.Response) -> httpx2.Response:
        if response.is_success:
            return response
        try:
            problem = response.json()["error"]
            code, message = problem["code"], problem["message"]
        except ValueError, LookupError, TypeError:
            raise self._stranger(response) from None
        if response.status_code == 401:
            message = f"{self.url} does not accept this token. Run `ai login` with a new one."
        raise Stop(message, EXITS.get(response.status_code, Exit.FAILED), code)

    def _stranger(self, response: httpx2.Response) -> Stop:
        if where := response.headers.get("Location"):
            message = f"{self.url} redirects to {where}. If you trust it, run `ai login` there."
        else:
            message = f"{self.url} answered {response.status_code}, but not as Command Center."
        return Stop(message, Exit.UNREACHABLE)
