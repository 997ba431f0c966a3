import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from aiohttp import web
from pydantic import BaseModel, BeforeValidator, ValidationError

from ..calls import Ask, Json, Rejection, Usage
from ..replies import Reply
from ..script import Settings

Headers = Mapping[str, str]

quote = json.encoder.encode_basestring


class Strict(BaseModel, extra="forbid"):
    """Part of a request body. What the stand-in does not play is refused, never ignored."""


def parse[Body: Strict](shape: type[Body], body: Json) -> Body:
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        problem = error.errors()[0]
        param = ".".join(map(str, problem["loc"]))
        code = "unknown_parameter" if problem["type"] == "extra_forbidden" else "invalid_value"
        raise Rejection(f"{param}: {problem['msg']}", code=code, param=param) from None


def or_text(**block: str) -> BeforeValidator:
    """Lets a string stand for a list of one text block."""
    return BeforeValidator(lambda v: [{**block, "text": v}] if isinstance(v, str) else v)


def key_of(headers: Headers) -> str:
    bearer = headers.get("authorization", "").removeprefix("Bearer").strip()
    return headers.get("x-api-key") or bearer


def check_key(headers: Headers, *, required: bool = True) -> None:
    key = key_of(headers)
    if required and not key:
        raise Rejection("An API key is required.", status=401)
    if "bad" in key:
        raise Rejection("Invalid API key.", status=401, code="invalid_api_key")


def event(kind: str, **fields: Any) -> str:
    return f"event: {kind}\ndata: {compact({'type': kind, **fields})}\n\n"


def compact(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Protocol(ABC):
    """One call in one protocol. A stream is opening, answering, deltas, then closing or failure."""

    name: ClassVar[str]
    path: ClassVar[str]

    def __init__(self, headers: Headers, body: Json, settings: Settings) -> None:
        self.id = secrets.token_hex(12)
        self.ask = self.read(headers, body, settings)

    @classmethod
    def refuse(cls, rejection: Rejection) -> web.Response:
        response = web.json_response(cls.error(rejection), status=rejection.status)
        if rejection.retry_after is not None:
            response.headers["retry-after"] = f"{rejection.retry_after:g}"
        return response

    @abstractmethod
    def read(self, headers: Headers, body: Json, settings: Settings) -> Ask:
        """Raises Rejection for whatever the real API refuses."""

    @staticmethod
    @abstractmethod
    def error(rejection: Rejection) -> Json: ...

    @abstractmethod
    def opening(self, usage: Usage, *, thinking: bool) -> str: ...

    @abstractmethod
    def answering(self, reply: Reply) -> str:
        """The thinking, if any, is over, and the text begins."""

    @abstractmethod
    def delta(self, text: str) -> str: ...

    @abstractmethod
    def closing(self, reply: Reply, usage: Usage) -> str: ...

    @abstractmethod
    def failure(self) -> str: ...

    @abstractmethod
    def whole(self, reply: Reply, usage: Usage) -> Json:
        """The body of a response that is not streamed."""
