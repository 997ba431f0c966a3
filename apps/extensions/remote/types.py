import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from apps.core.errors import Refusal
from apps.core.http import Reach


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    header: str
    secret: str = field(repr=False)
    allow_private: bool

    @property
    def headers(self) -> dict[str, str]:
        if not self.secret:
            return {}
        return {self.header: self.secret} if self.header else {"Authorization": self._bearer}

    @property
    def _bearer(self) -> str:
        return f"Bearer {self.secret.removeprefix('Bearer ')}"

    @property
    def reach(self) -> Reach:
        """Nothing crosses the internet unencrypted."""
        allowed = Reach.allowing(private=self.allow_private)
        return allowed if self.url.startswith("https:") else allowed & Reach.PRIVATE

    def redacted(self, text: str) -> str:
        secret = self.secret.removeprefix("Bearer ")
        return text.replace(secret, "[secret]") if secret else text


@dataclass(frozen=True)
class Offer:
    """A tool as a server lists it."""

    name: str
    description: str
    parameters: dict[str, Any]
    hinted_read_only: bool

    @property
    def fingerprint(self) -> str:
        meaning = json.dumps([self.description, self.parameters], sort_keys=True)
        return hashlib.sha256(meaning.encode()).hexdigest()


class NotCalled(Refusal):
    """It is known that no tool ran."""

    def __init__(self, message: str) -> None:
        super().__init__(message, code="mcp_server", status=409)


class Changed(NotCalled):
    def __init__(self, offers: list[Offer]) -> None:
        super().__init__(
            "The server has changed or withdrawn this tool, so it was not called. "
            "An admin can review it under Settings → Extensions."
        )
        self.offers = offers


class InDoubt(Refusal):
    """The call was sent, and no good result came back."""
