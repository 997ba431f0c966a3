"""Requests to a person's own CalDAV server, through the guarded client."""

import asyncio
import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from apps.connectors.calendar.events import Unconfirmed
from apps.core import http
from apps.core.errors import Refusal

SECONDS = 25
MOST_MEGABYTES = 20
MOST_REDIRECTS = 4
WRITES = ("PUT", "DELETE")
SPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in SPACES.items())


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def ok(self) -> Reply:
        if self.status in (401, 403):
            raise failure(
                "The calendar server refused the user name and password, or this calendar is "
                "read-only. Check them under Settings → Connections; it may need an app password."
            )
        if self.status >= 300:
            raise failure(
                f"The calendar server answered {self.status}. "
                "Try again, or test it under Settings → Connections."
            )
        return self

    def responses(self) -> dict[str, Element]:
        """What a multi-status reply says of each address."""
        try:
            root = fromstring(self.ok().body)
        except ParseError, ValueError:
            root = None
        if root is None or root.tag != "{DAV:}multistatus":
            raise failure("That address does not answer as a CalDAV server. Check it.")
        found = root.iterfind("d:response", SPACES)
        return {urljoin(self.url, one.findtext("d:href", "", SPACES)): one for one in found}


@dataclass(frozen=True)
class Login:
    url: str
    username: str
    password: str = field(repr=False)
    allow_private: bool

    def properties(self, url: str, names: str, depth: int = 0) -> Reply:
        body = f"<d:propfind {XMLNS}><d:prop>{names}</d:prop></d:propfind>"
        return self.send("PROPFIND", url, body.encode(), {"Depth": str(depth)})

    def send(
        self, method: str, url: str, body: bytes = b"", headers: Mapping[str, str] = {}
    ) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            reply = asyncio.run(self._exchange(method, url, body, headers))
            if reply.status not in (301, 302, 307, 308):
                break
            url = urljoin(url, reply.headers.get("location", ""))
        if method in WRITES and reply.status >= 500:
            raise Unconfirmed(f"The calendar server answered {reply.status}.", status=502)
        return reply

    def _reach(self, url: str) -> http.Reach:
        """The password goes only to the server that was named, and never in clear text abroad."""
        named, asked = urlsplit(self.url), urlsplit(url)
        icloud = all((part.hostname or "").endswith(".icloud.com") for part in (named, asked))
        if asked.scheme != named.scheme or not (icloud or asked.hostname == named.hostname):
            raise failure(
                f"The calendar server points to {asked.scheme}://{asked.hostname}. "
                "If you trust that address, connect with it."
            )
        allowed = http.Reach.allowing(private=self.allow_private)
        return allowed if asked.scheme == "https" else allowed & http.Reach.PRIVATE

    async def _exchange(
        self, method: str, url: str, body: bytes, headers: Mapping[str, str]
    ) -> Reply:
        import aiohttp

        secret = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        usual = {"Authorization": f"Basic {secret}", "Content-Type": "text/xml; charset=utf-8"}
        try:
            async with (
                http.session(self._reach(url)) as session,
                session.request(
                    method,
                    url,
                    data=body or None,
                    headers={**usual, **headers},
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(SECONDS),
                ) as reply,
            ):
                content = bytearray()
                async for chunk in reply.content.iter_any():
                    content += chunk
                    if len(content) > MOST_MEGABYTES << 20:
                        raise failure(f"The reply is over {MOST_MEGABYTES} MB. Ask for fewer days.")
                told = {n.lower(): ", ".join(reply.headers.getall(n)) for n in reply.headers}
                return Reply(url, reply.status, told, bytes(content))
        except aiohttp.ClientSSLError:
            raise failure("The calendar server’s certificate could not be verified.") from None
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            if http.caused_by(error, http.OutOfReach):
                message = "Give a public https address. Only the operator can allow a private one."
                raise Refusal(message, code="private_address", status=422) from None
            if method in WRITES and not isinstance(error, aiohttp.ClientConnectorError):
                raise Unconfirmed("The calendar server did not answer.", status=502) from None
            raise failure("The calendar server could not be reached. Try again later.") from None


def failure(message: str) -> Refusal:
    return Refusal(message, code="calendar_failed", status=502)
