"""One request through the guarded client, within limits of time, size and redirects."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from apps.core.errors import Refusal
from apps.core.http import OutOfReach, Reach, caused_by, session

if TYPE_CHECKING:
    from aiohttp import ClientResponse

SECONDS = 25
MOST_MEGABYTES = 20
MOST_REDIRECTS = 5
USER_AGENT = "Mozilla/5.0 (compatible; CommandCenter)"


@dataclass(frozen=True)
class Fetched:
    url: str  # after redirects
    status: int
    media_type: str
    charset: str
    body: bytes


async def fetch(
    name: str, url: str, reach: Reach = Reach.PUBLIC, method: str = "GET", **options: Any
) -> Fetched:
    """`name` is what a refusal calls the other end. `options` are aiohttp's."""
    import aiohttp

    options["headers"] = {"User-Agent": USER_AGENT, **options.get("headers", {})}
    options |= {"max_redirects": MOST_REDIRECTS + 1, "timeout": aiohttp.ClientTimeout(SECONDS)}
    try:
        async with session(reach) as client, client.request(method, url, **options) as reply:
            body = await _body(name, reply)
            kind, charset = reply.content_type, reply.charset or ""
            return Fetched(str(reply.url), reply.status, kind, charset, body)
    except TimeoutError:
        raise failure(f"{name} took more than {SECONDS} seconds.", "timed_out") from None
    except aiohttp.TooManyRedirects:
        raise failure(f"{name} redirects more than {MOST_REDIRECTS} times.", "redirects") from None
    except (aiohttp.ClientError, ValueError) as error:
        if caused_by(error, OutOfReach):
            message = f"{name} is at a private address, which is not allowed."
            raise Refusal(message, code="private_address", status=422) from None
        raise failure(f"{name} could not be reached, or broke off.", "unreachable") from None


async def _body(name: str, reply: ClientResponse) -> bytes:
    """Counted as it is unpacked, so a small download cannot grow into a huge page."""
    body = bytearray()
    async for chunk in reply.content.iter_chunked(2**16):
        body += chunk
        if len(body) > MOST_MEGABYTES * 2**20:
            raise failure(f"{name} is larger than {MOST_MEGABYTES} MB.", "too_large")
    return bytes(body)


def failure(message: str, code: str) -> Refusal:
    return Refusal(message, code=code, status=502)
