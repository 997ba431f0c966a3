"""What a tool is, and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, JsonValue

from apps.accounts.models import Membership
from apps.providers.types import Picture

if TYPE_CHECKING:
    from apps.runs.tools.use import ToolUse

TIMEOUT_SECONDS = 60.0

Offered = Callable[[Membership, Mapping[str, Any]], bool]


@dataclass(frozen=True)
class Source:
    title: str
    url: str = ""  # a web address, or a path in the app
    locator: str = ""  # such as "page 3"


@dataclass(frozen=True)
class Result:
    text: str
    sources: Sequence[Source] = ()
    # Further links that it found. They count as known, but are not shown as sources.
    links: Sequence[str] = ()
    # A line for the person.
    summary: str = ""
    action_id: object = None
    pictures: Sequence[Picture] = ()
    # Stored with the call for the tool's own app, and never shown to the model.
    data: Mapping[str, JsonValue] = field(default_factory=dict)
    # The text is the step's answer, as after a handoff. A step that answers in JSON carries on.
    final: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    # Given an instance of `arguments`, or without one, a dict for it to check itself.
    run: Callable[[ToolUse, Any], Awaitable[Result]]
    label: str = ""
    timeout: float = TIMEOUT_SECONDS
    arguments: type[BaseModel] | None = None
    offered: Offered | None = None


class Use(BaseModel, frozen=True):
    """A call as it is stored."""

    key: str
    step: str
    agent: str
    name: str
    label: str
    arguments: dict[str, Any]
    known: bool = True  # or the model made the name up
    depth: int = 0
    ok: bool | None = None  # None until it has a result
    text: str = ""
    summary: str = ""
    sources: tuple[Source, ...] = ()
    links: tuple[str, ...] = ()
    action_id: str | None = None
    data: dict[str, JsonValue] = {}
    final: bool = False
    seconds: float = 0
