"""One HTTP exchange with Google, and what its failure says about what happened."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from pydantic_core import from_json

from apps.core.errors import Refusal

if TYPE_CHECKING:
    from urllib3 import PoolManager

CONNECT_SECONDS = 10
READ_SECONDS = 60
MAX_BYTES = 64 * 2**20


class GoogleError(Refusal):
    """Unless `uncertain` is set, nothing was changed at Google."""

    def __init__(
        self,
        message: str,
        *,
        code: str = "google_failed",
        status: int = 502,
        http_status: int = 0,
        reason: str = "",
        uncertain: bool = False,
    ) -> None:
        super().__init__(message, code=code, status=status)
        self.http_status, self.reason, self.uncertain = http_status, reason, uncertain


@dataclass(frozen=True)
class Reply:
    status: int
    content: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> dict[str, Any] | None:
        try:
            value = from_json(self.content or b"{}")
        except ValueError:
            return None
        return value if isinstance(value, dict) else None


def address(host: str, path: str) -> str:
    return f"{settings.GOOGLE_STANDIN_URL or f'https://{host}'}/{path}"


def exchange(
    method: str,
    url: str,
    headers: dict[str, str],
    body: bytes | None = None,
    *,
    writes: bool = False,
    limit: int = MAX_BYTES,
) -> Reply:
    from urllib3.exceptions import ConnectTimeoutError, HTTPError

    try:
        with _pool().request(method, url, body, headers=headers, preload_content=False) as reply:
            content = reply.read(limit + 1)
            if len(content) <= limit:
                reply.read()  # raises if the body was cut short
    except ConnectTimeoutError:  # any failure to connect is one of these
        raise GoogleError("Google could not be reached. Try again in a minute.") from None
    except HTTPError:
        raise GoogleError("Google’s answer did not arrive.", uncertain=writes) from None
    if len(content) > limit:
        message = f"That is larger than the {limit / 2**20:.3g} MB that can be fetched from Google."
        raise GoogleError(message, code="too_large", status=413, uncertain=writes)
    return Reply(reply.status, content)


@cache
def _pool() -> PoolManager:
    """It keeps no cookies, follows no redirect, and never repeats a request by itself."""
    from urllib3 import PoolManager, Timeout

    timeout = Timeout(connect=CONNECT_SECONDS, read=READ_SECONDS)
    return PoolManager(maxsize=10, retries=False, timeout=timeout)
