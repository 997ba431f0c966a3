"""What a test, a benchmark or the demo tells the stand-in to do."""

import asyncio
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
)

from .calls import Ask, ToolCall

Fault = Literal[
    "rate_limit",
    "spend_cap",
    "server_error",
    "overloaded",
    "bad_key",
    "stream_error",
    "early_end",
    "drop",
    "stall",
    "refusal",
    "token_limit",
    "invalid_json",
    "bad_call",
    "search_failed",
    "pause_turn",
]

# A place in a reply: after so many deltas, or after the first occurrence of this text.
Point = NonNegativeInt | str


class Settings(BaseModel, frozen=True, extra="forbid"):
    first_token: NonNegativeFloat = Field(0, description="seconds before a response starts")
    rate: NonNegativeFloat = Field(0, description="tokens a second; 0 is unpaced")
    delta_tokens: PositiveInt = Field(3, description="tokens in a delta")
    thinking_tokens: NonNegativeInt = Field(0, description="spent by each call that may think")
    filler_tokens: PositiveInt = Field(120, description="length of an unscripted reply")
    only_script: bool = Field(False, description="answer unscripted calls with the demo's notice")
    keep_bodies: bool = Field(True, description="keep each call's body, prompt and reply")
    local_context: PositiveInt = Field(4096, description="context window of local models")
    fault_rate: float = Field(0, ge=0, le=1, description="share of calls that fail at random")
    faults: tuple[Fault, ...] = Field(
        ("rate_limit", "server_error", "overloaded", "stream_error", "early_end", "drop"),
        min_length=1,
        description="the faults to draw from",
    )
    seed: int = Field(0, description="seed of the random faults")
    retry_after: NonNegativeFloat = Field(1, description="seconds that a 429 asks for")
    stall: NonNegativeFloat = Field(90, description="seconds that a stall lasts")

    def but(self, **changes: Any) -> Settings:
        return Settings(**self.model_dump() | changes)


class Page(BaseModel, frozen=True, extra="forbid"):
    url: str
    title: str = ""
    snippet: str = ""


class Rule(BaseModel, frozen=True, extra="forbid"):
    name: str = ""
    when: Annotated[
        tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
    ] = ()
    model: str | None = None
    key: str | None = None
    after: str | None = None
    times: PositiveInt | None = None

    reply: str | dict[str, Any] | None = None
    calls: tuple[tuple[str, dict[str, Any] | str], ...] = ()
    repeat: bool = False
    unoffered: bool = False
    thought: str = ""
    found: tuple[Page, ...] | None = None
    fault: Fault | None = None
    fault_after: Point | None = None
    hold_after: Point | None = None

    first_token: NonNegativeFloat | None = None
    rate: NonNegativeFloat | None = None
    delta_tokens: PositiveInt | None = None
    thinking_tokens: NonNegativeInt | None = None
    filler_tokens: PositiveInt | None = None
    retry_after: NonNegativeFloat | None = None
    stall: NonNegativeFloat | None = None

    @property
    def text(self) -> str | None:
        if self.reply is None:
            return "" if self.calls else None
        return _written(self.reply)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(ToolCall(name, _written(arguments)) for name, arguments in self.calls)

    def matches(self, ask: Ask, key: str) -> bool:
        return (
            self.model in (None, ask.model.id)
            and self.key in (None, key)
            and all(part in ask.text for part in self.when)
            and (self.after is None or any(call.name == self.after for call in ask.called))
            and (self.found is None or ask.may_search)
            and (not self.calls or self._would_call(ask))
        )

    def _would_call(self, ask: Ask) -> bool:
        made = [(call.name, call.input) for call in ask.called]
        is_new = any((call.name, call.input) not in made for call in self.tool_calls)
        offered = self.unoffered or all(name in ask.tools for name, _ in self.calls)
        return bool(ask.tools) and ask.may_call and offered and (is_new or self.repeat)

    def applied_to(self, settings: Settings) -> Settings:
        overrides = self.model_dump(include=set(Settings.model_fields), exclude_none=True)
        return settings.model_copy(update=overrides)


def _written(value: str | dict[str, Any]) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)  # YAML has dates


RULES = TypeAdapter(list[Rule])


def load_rules(*paths: Path) -> list[Rule]:
    return [rule for path in paths for rule in _rules_in(path)]


def _rules_in(path: Path) -> list[Rule]:
    try:
        return RULES.validate_python(yaml.safe_load(path.read_bytes()))
    except (yaml.YAMLError, ValueError) as error:
        raise ValueError(f"{path} is not a list of rules: {error}") from error


@dataclass(slots=True)
class Cue:
    """A rule in play."""

    rule: Rule
    used: int = 0
    released: asyncio.Event = field(default_factory=asyncio.Event)


class Script:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._cues = [Cue(rule) for rule in rules]

    def add(self, rules: Iterable[Rule], *, first: bool) -> None:
        place = 0 if first else len(self._cues)
        self._cues[place:place] = map(Cue, rules)

    def take(self, ask: Ask, key: str) -> tuple[Cue, Rule]:
        """Use up the first matching rule. If it says nothing, the next match speaks for it."""
        matches = [
            cue for cue in self._cues if cue.used != cue.rule.times and cue.rule.matches(ask, key)
        ]
        cue = matches[0] if matches else Cue(Rule())
        cue.used += 1
        rules = (match.rule for match in matches)
        speakers = (rule for rule in rules if rule.reply is not None or rule.calls or rule.found)
        return cue, next(speakers, cue.rule)

    def take_for_image(self, model: str, prompt: str, key: str) -> Cue:
        """Only a rule that names the image model applies, so rules for text are not used up."""
        for cue in self._cues:
            rule = cue.rule
            fits = rule.model == model and rule.key in (None, key)
            if fits and cue.used != rule.times and all(part in prompt for part in rule.when):
                cue.used += 1
                return cue
        return Cue(Rule())

    def release(self, name: str | None) -> None:
        for cue in self._cues:
            if name in (None, cue.rule.name):
                cue.released.set()
