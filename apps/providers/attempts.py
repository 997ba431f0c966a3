"""One paid request: hold its worst case, stream it, and settle what it cost."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from apps.budgets.holds import Notice, holding
from apps.budgets.models import Call
from apps.providers import metered, replays, window
from apps.providers.adapters import ADAPTERS
from apps.providers.breakers import Circuit
from apps.providers.clients import Client
from apps.providers.connections import Endpoint
from apps.providers.errors import Fault
from apps.providers.gates import Gate
from apps.providers.pricing import Tariff
from apps.providers.schemas import Json
from apps.providers.types import Caller, Prompt, Route, Source, ToolCall, Usage

DEADLINE_SECONDS = 1800.0  # for a stream that trickles, and so never counts as stalled
MAX_CHARACTERS_PER_TOKEN = 32  # beyond this, the server is ignoring the limit


@dataclass(frozen=True)
class Line:
    """A route, ready to be called."""

    route: Route
    client: Client
    tariff: Tariff
    endpoint: Endpoint

    def gate(self) -> Gate:
        return Gate(self.endpoint, Circuit(self.endpoint.digest, self.route.model))


@dataclass(frozen=True)
class Reply:
    """One whole response."""

    text: str
    calls: tuple[ToolCall, ...]
    thinking: str
    replay: Json | None
    output_tokens: int
    sources: tuple[Source, ...]
    searched: bool
    paused: bool  # the provider carries on if this is sent back


class Attempt:
    def __init__(
        self, prompt: Prompt, line: Line, caller: Caller, on_text: Callable[[str], None]
    ) -> None:
        self.seal = ""
        if prompt.tools or prompt.searches or any(message.replay for message in prompt.messages):
            prompt, self.seal = replays.vetted(prompt, f"{line.endpoint.digest} {line.route.model}")
        self.prompt, self.line, self.on_text = prompt, line, on_text
        self.limit = window.output_tokens(prompt, line.route)
        self.adapter = ADAPTERS[line.endpoint.preset.protocol]()
        self.parts: list[str] = []
        self.allowance = self.limit * MAX_CHARACTERS_PER_TOKEN
        self.started = 0.0
        self.search_price = line.endpoint.preset.search_price or 0
        read = window.most_input_tokens(prompt) + window.most_searched_tokens(prompt, line.route)
        worst = line.tariff.worst_case(read, self.limit)
        self.call = metered.call_by(
            caller,
            kind=Call.Kind.SEARCH if prompt.searches else Call.Kind.TEXT,
            provider=line.route.provider,
            key=line.endpoint.digest,
            on_operator_key=line.endpoint.from_environment,
            model=line.route.model,
            held=worst + prompt.searches * self.search_price,
        )

    async def make(self, gate: Gate, *, wary: bool, notice: Notice | None = None) -> Reply:
        """The complete answer. Anything less raises `Fault`."""
        async with holding(self.call, gate.admit, gate.report, wary=wary, notice=notice):
            self.started = time.monotonic()
            billed = True
            try:
                reply = await self._stream()
                self.call.status = Call.Status.COMPLETED
                return reply
            except Fault as fault:
                self.call.status, self.call.error = Call.Status.FAILED, fault.code
                billed, gate.fault = fault.billed, fault
                raise
            finally:
                self.call.duration_ms = self._elapsed_ms()
                if billed:
                    self._charge()

    async def _stream(self) -> Reply:
        route = self.line.route
        request = self.adapter.request(self.prompt, route, self.limit)
        body = {name: value for name, value in request.items() if value is not None}
        body |= {"model": route.model, "stream": True}
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                await self.line.client.stream(self.adapter.path, body, self._read, self.call.run_id)
        except TimeoutError:
            raise Fault("stalled") from None
        if self.adapter.fault:
            raise self.adapter.fault
        if not self.adapter.finished:
            raise Fault("cut_off")
        return self._reply()

    def _reply(self) -> Reply:
        adapter, text = self.adapter, "".join(self.parts)
        calls = tuple(adapter.calls) if self.prompt.tools and self.prompt.may_call else ()
        if not (text.strip() or calls or adapter.paused):
            raise Fault("empty")
        usage = adapter.usage if adapter.counted else self._estimate()
        replay = None
        if calls or adapter.paused:
            # A paused turn carries its search results, which were counted as input.
            tokens = usage.output_tokens + (usage.input_tokens if adapter.paused else 0)
            replay = replays.sealed(self.seal, adapter.kept, tokens)
        return Reply(
            text,
            calls,
            thinking="".join(adapter.thoughts).strip(),
            replay=replay,
            output_tokens=usage.output_tokens,
            sources=tuple(adapter.sources),
            searched=adapter.searched,
            paused=adapter.paused,
        )

    def _read(self, event: Json) -> bool:
        """Whether the event carried some of the answer."""
        try:
            text = self.adapter.read(event)
        except LookupError, TypeError, AttributeError, ValueError, OverflowError:
            raise Fault("cut_off", "the server sent a malformed event") from None
        if not text or not isinstance(text, str):
            if self.adapter.unspoken > self.allowance:
                raise Fault("token_limit")
            return False
        if not self.parts:
            self.call.first_token_ms = self._elapsed_ms()
        self.allowance -= len(text)
        if self.allowance < 0:
            raise Fault("token_limit")
        self.parts.append(text)
        self.on_text(text)
        return True

    def _charge(self) -> None:
        call = self.call
        call.estimated = not self.adapter.counted
        usage = self._estimate() if call.estimated else self.adapter.usage
        for name, tokens in vars(usage).items():
            setattr(call, name, tokens)
        cost = self.line.tariff.cost(usage) + self.adapter.searches * self.search_price
        call.cost = min(cost, call.held) if call.estimated else cost

    def _estimate(self) -> Usage:
        """What the provider had counted so far, made up from the text that was sent and seen."""
        known = self.adapter.usage
        unspoken = self.adapter.unspoken // window.CHARACTERS_PER_TOKEN
        seen = min(window.estimate_tokens("".join(self.parts)) + unspoken, self.limit)
        return replace(
            known,
            input_tokens=known.input_tokens or window.input_tokens(self.prompt, self.line.route),
            output_tokens=max(known.output_tokens, seen),
        )

    def _elapsed_ms(self) -> int:
        return round((time.monotonic() - self.started) * 1000)
