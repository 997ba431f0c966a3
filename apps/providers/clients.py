"""The SDKs' clients. Requests go out as bytes and come back as raw lines to spare the CPU."""

import asyncio
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json, to_json

from apps.core import http
from apps.providers.beat import Beat
from apps.providers.connections import Endpoint
from apps.providers.errors import Fault, reported
from apps.providers.schemas import Json

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession

SDKS = {"messages": "anthropic", "responses": "openai", "chat": "openai"}
CONNECT_SECONDS = 10.0
STALL_SECONDS = 180.0  # a model may think in silence
LOCAL_STALL_SECONDS = 600.0  # a local one may also have to load, and reads slowly
SHARED_SECONDS = 0.5
MAX_EVENT_BYTES = 8_000_000
KEY = re.compile(r"[!-~]{0,1000}")


_loaded: set[str] = set()


def load(protocol: str) -> None:
    """Import what a call needs. This takes seconds, so it never runs on the event loop."""
    import_module(SDKS[protocol])
    import_module("apps.providers.transport")
    _loaded.add(protocol)


async def loaded(protocol: str) -> None:
    if protocol not in _loaded:
        await asyncio.to_thread(load, protocol)


class Client:
    """One endpoint, through its provider's SDK."""

    def __init__(self, endpoint: Endpoint, session: ClientSession, beat: Beat) -> None:
        if not KEY.fullmatch(endpoint.key):
            raise Fault("bad_key", billed=False)
        self.sdk = import_module(SDKS[endpoint.preset.protocol])
        self.api = _sdk_client(self.sdk, endpoint, session)
        self._beat = beat

    async def stream(
        self, path: str, body: Json, read: Callable[[Json], bool], party: Hashable = None
    ) -> None:
        """Pass each event of the reply to `read`. However this ends, the response is closed.

        Events are passed as they come until `read` says that the answer has begun, and from
        then on in batches, together with those of the same `party`.
        """
        from apps.providers.transport import RAW

        with self.faults():
            stream = await self.api.post(
                path,
                content=to_json(body),
                cast_to=object,
                stream=True,
                stream_cls=self.sdk.AsyncStream[object],
            )
            try:
                await self._read_events(stream.response.extensions[RAW], _Events(read), party)
            finally:
                await stream.response.aclose()

    async def _read_events(
        self, response: ClientResponse, events: _Events, party: Hashable
    ) -> None:
        if "event-stream" not in response.headers.get("content-type", ""):
            raise Fault("not_an_api", billed=False)
        while not events.begun and (chunk := await response.content.readany()):
            events.take(chunk)
        await self._beat.read(response, events.take, self.api.timeout.read, party)

    async def get(self, path: str) -> object:
        with self.faults():
            return await self.api.get(path, cast_to=object)

    @contextmanager
    def faults(self) -> Iterator[None]:
        """The SDK's errors can quote a key, so none is kept as a cause."""
        import aiohttp
        import httpx2

        try:
            yield
        except self.sdk.APIStatusError as error:
            fault = reported(error.body, error.status_code)
            fault.retry_after = _retry_after(error.response.headers)
            raise fault from None
        except (self.sdk.APIError, httpx2.HTTPError, aiohttp.ClientError, TimeoutError) as error:
            unsent = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
            if http.caused_by(error, http.OutOfReach):
                raise Fault("private_address", billed=False) from None
            if any(http.caused_by(error, kind) for kind in (*unsent, aiohttp.InvalidURL)):
                raise Fault("unreachable", billed=False) from None
            raise Fault("stalled" if http.caused_by(error, TimeoutError) else "cut_off") from None


def _sdk_client(sdk: ModuleType, endpoint: Endpoint, session: ClientSession) -> Any:
    import httpx2

    from apps.providers.transport import Transport

    stall = LOCAL_STALL_SECONDS if endpoint.preset.local else STALL_SECONDS
    options = {
        "api_key": endpoint.key or "none",  # with no key, an SDK goes looking for one
        "base_url": endpoint.base_url,
        "max_retries": 0,
        "timeout": httpx2.Timeout(stall, connect=CONNECT_SECONDS, pool=None),
        # A redirect would carry the key to an address that nobody chose.
        "http_client": httpx2.AsyncClient(
            transport=Transport(session), trust_env=False, follow_redirects=False
        ),
    }
    if sdk.__name__ == "anthropic":
        client = sdk.AsyncAnthropic(**options, open_telemetry=False)
    else:
        client = sdk.AsyncOpenAI(**options)
    if not endpoint.from_environment or endpoint.provider != sdk.__name__:
        # The SDKs fill these from the environment, which is for the operator's own account.
        client._custom_headers = {}
        client.organization = client.project = client.admin_api_key = None
    return client


class _Events:
    """Cuts a stream's bytes into its events."""

    def __init__(self, read: Callable[[Json], bool]) -> None:
        self.begun = False
        self._read = read
        self._rest = b""

    def take(self, chunk: bytes) -> None:
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        if len(self._rest) > MAX_EVENT_BYTES:
            raise Fault("cut_off")
        for line in lines:
            if line.startswith((b"data: {", b"data:{")):
                self.begun |= self._read(_event(line))


def _event(line: bytes) -> Json:
    try:
        event: Json = from_json(line[5:])
    except ValueError:
        raise Fault("cut_off") from None
    return event


def _retry_after(headers: Any) -> float:
    wait = headers.get("retry-after", "0")
    try:
        if re.fullmatch(r"\d+(\.\d+)?", wait):
            return float(wait)
        return (parsedate_to_datetime(wait) - datetime.now(UTC)).total_seconds()
    except TypeError, ValueError:
        return 0


class Pool:
    """Clients that share their connections. A pool belongs to one event loop."""

    def __init__(self) -> None:
        self._sessions: dict[http.Reach, ClientSession] = {}
        self._beat = Beat()
        self._shared: dict[Hashable, asyncio.Future[Any]] = {}
        self.client = lru_cache(maxsize=256)(self._new_client)

    def _new_client(self, endpoint: Endpoint) -> Client:
        if endpoint.reach not in self._sessions:
            self._sessions[endpoint.reach] = http.session(endpoint.reach)
        return Client(endpoint, self._sessions[endpoint.reach], self._beat)

    async def shared[T](self, name: Hashable, fetch: Callable[[], asyncio.Future[T]]) -> T:
        """Whoever asks by this name within a moment gets the same answer."""
        if name not in self._shared:
            self._shared[name] = fetch()
            asyncio.get_running_loop().call_later(SHARED_SECONDS, self._shared.pop, name)
        answer: asyncio.Future[T] = self._shared[name]
        if not answer.done():
            await asyncio.wait([answer])  # which one caller's cancellation does not reach
        return answer.result()

    async def aclose(self) -> None:
        for session in self._sessions.values():
            await session.close()
