"""The stand-in's state, and the path of a call through it."""

import random
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from aiohttp import web

from .cache import PromptCache, cacheable_prefixes
from .calls import Ask, Call, Rejection, count_tokens
from .filler import demo_notice, filler
from .pacing import Metronome
from .playback import Playback
from .protocols.base import Protocol, key_of
from .replies import plan_reply, raise_http_fault
from .script import Fault, Rule, Script, Settings


@contextmanager
def recording(call: Call) -> Iterator[None]:
    """Note when and how the call ends."""
    try:
        yield
    except Rejection as rejection:
        call.error = str(rejection)
        if call.outcome == "open":
            call.outcome = "rejected"
        raise
    finally:
        call.ended = time.time()
        if call.outcome == "open":
            call.outcome = "hung_up"


class Service:
    def __init__(self, settings: Settings, rules: Iterable[Rule] = ()) -> None:
        self._initial = settings, tuple(rules)
        self._metronome = Metronome()
        self._playing: set[Playback] = set()
        self.reset()

    def reset(self) -> None:
        """Back to how it started. Open streams are dropped."""
        for playback in self._playing:
            playback.transport.abort()
        self._playing.clear()
        self.settings, rules = self._initial
        self.script = Script(rules)
        self.calls: list[Call] = []
        self._cache = PromptCache()
        self._dice = random.Random(self.settings.seed)

    def configure(self, **changes: Any) -> None:
        self.settings = self.settings.but(**changes)
        if "seed" in changes:
            self._dice.seed(self.settings.seed)

    @property
    def open_streams(self) -> int:
        return len(self._playing)

    @property
    def held_streams(self) -> int:
        return sum(playback.held for playback in self._playing)

    async def answer(self, kind: type[Protocol], request: web.Request) -> web.StreamResponse:
        call = Call(kind.name, key_of(request.headers))
        self.calls.append(call)
        try:
            with recording(call):
                return await self._play(await self._read(kind, request, call), request, call)
        except Rejection as rejection:
            return kind.refuse(rejection)

    async def _read(self, kind: type[Protocol], request: web.Request, call: Call) -> Protocol:
        try:
            body = await request.json()
            call.model = str(body.get("model", ""))
        except ValueError, AttributeError:
            raise Rejection("The request body is not a JSON object.") from None
        if self.settings.keep_bodies:
            call.body = body
        protocol = kind(request.headers, body, self.settings)
        if self.settings.keep_bodies:
            call.text = protocol.ask.text
        call.tools, call.pictures = protocol.ask.tools, protocol.ask.pictures
        return protocol

    async def _play(
        self, protocol: Protocol, request: web.Request, call: Call
    ) -> web.StreamResponse:
        ask, cache = protocol.ask, self._cache
        cue, speaker = self.script.take(ask, call.key)
        settings = cue.rule.applied_to(self.settings)
        fault = cue.rule.fault or self._random_fault()
        try:
            raise_http_fault(fault, settings)
        except Rejection:
            call.outcome = str(fault)
            raise
        if (text := speaker.text) is None:
            text = demo_notice(ask) if settings.only_script else filler(ask, settings.filler_tokens)
        reply = plan_reply(ask, text, cue.rule, speaker, fault, settings)
        prefixes = cacheable_prefixes(ask, call.key)
        call.usage = cache.read(ask, prefixes)
        if reply.found is not None:
            call.usage.searches = 1
            call.usage.input += count_tokens(str(reply.found))
        _truncate(ask, call)
        playback = Playback(request, protocol, call, reply, settings, self._metronome)
        if self.settings.keep_bodies:
            call.reply = playback.reply.text
        self._playing.add(playback)
        try:
            return await playback.run(lambda: cache.write(prefixes), cue.released)
        finally:
            call.cost = call.usage.cost(ask.model)
            self._playing.discard(playback)

    def _random_fault(self) -> Fault | None:
        unlucky = self._dice.random() < self.settings.fault_rate
        return self._dice.choice(self.settings.faults) if unlucky else None


def _truncate(ask: Ask, call: Call) -> None:
    """Only Ollama lets an overfull prompt get this far, and it drops the excess without a word."""
    call.truncated = call.usage.input > ask.model.context
    call.usage.input = min(call.usage.input, ask.model.context)
