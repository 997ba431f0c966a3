"""Gets a loop's next turn from its agent, or from whatever stands in when that agent fails."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from apps.agents import fallbacks
from apps.providers import gateway, pictures, window
from apps.providers.errors import CallFailed
from apps.providers.types import Answer, Listener, Message, Prompt, Route
from apps.runs.prompting import Material, Task
from apps.runs.streams import Stream
from apps.runs.tools import transcript
from apps.runs.tools.journal import Opening
from apps.runs.tools.transcript import Round

if TYPE_CHECKING:
    from apps.runs.steps import StepContext

# With fewer characters to spare, another call's result could not be read.
LEAST_ROOM = 1_500
WINDOW_FULL = "The model's context window is full."


@dataclass(frozen=True)
class Aside:
    """Listens to a consulted agent, whose text is not the step's."""

    stream: Stream

    def text(self, delta: str) -> None:
        pass

    async def restart(self, reason: str) -> None:
        await self.notice(reason)

    async def notice(self, message: str) -> None:
        await self.stream.notice(message)


class Speaker:
    def __init__(self, step: StepContext, task: Task, materials: Sequence[Material]) -> None:
        self._step, self._task, self._materials = step, task, materials
        self._listener: Listener = step.stream if step.aloud else Aside(step.stream)
        self.agent = step.snapshot.cast.members[step.spec.agent]
        self.opening: Opening | None = None
        self.closed = False  # whether the last turn was forbidden to call tools

    def resume(self, opening: Opening) -> None:
        if self.agent.fallback and opening.agent == self.agent.fallback.id:
            self.agent = self.agent.fallback
        self.opening = opening

    @property
    def routes(self) -> list[Route]:
        return self._step.routes(self.agent)

    async def next_turn(self, rounds: Sequence[Round], limit: str) -> Answer:
        """`limit`, if there is one, says why this turn is the last."""
        first, put = self.agent, partial(self._put, rounds, limit)
        if first.fallback is None:
            return await put()
        try:
            caller = replace(self._step.caller, agent=first.id)
            return await fallbacks.guarded(caller, first.name, put)
        except CallFailed as caught:
            failure = caught
        self.agent, self.opening = first.fallback, None
        await self._stand_in(self.routes[0], f"{failure} The fallback agent, {self.agent.name},")
        try:
            return await put()
        except CallFailed as second:
            message = f"{failure} {self.agent.name} failed too: {second}"
            raise CallFailed(message, code=second.code) from None

    async def _put(self, rounds: Sequence[Round], limit: str) -> Answer:
        routes = self.routes
        self.opening = self.opening or await self._open(routes[0], under_way=bool(rounds))
        prompt = transcript.continued(self._first(self.opening), rounds, routes[0], self.agent.id)
        if not rounds:
            return await self._complete(prompt, routes)
        if not limit and window.room(prompt, routes[0]) < LEAST_ROOM:
            limit = WINDOW_FULL
        if limit:
            await self._listener.notice(f"{limit} {self.agent.name} answers from what it has.")
            prompt = transcript.closing(prompt, limit)
        small = [route for route in routes[1:] if window.room(prompt, route) < 0]
        try:
            return await self._complete(prompt, [r for r in routes if r not in small], bool(small))
        except CallFailed as failure:
            if not small:
                raise
            await self._stand_in(small[0], f"{failure} The fallback, {small[0].model},")
        opening = self._first(await self._open(small[0], under_way=True))
        prompt = transcript.continued(opening, rounds, small[0], agent=None)
        return await self._complete(transcript.closing(prompt, WINDOW_FULL), small[:1])

    async def _open(self, route: Route, *, under_way: bool) -> Opening:
        step, tools = self._step, self._task.tools
        cast = step.snapshot.cast.played_by(step.spec.agent, self.agent)
        task = replace(self._task, snapshot=step.snapshot.model_copy(update={"cast": cast}))
        materials = await self._visible(route)
        prompt, cut = task.fitted(materials, route)
        within = f"the {route.context_window:,}-token context window of {route.model}"
        crowded = tools and route.context_window < window.SMALL_WINDOW and not under_way
        if crowded and (cut or task.room(prompt, route) < 0):
            # In a small window, the reading matters more than the means to look for more.
            prompt, cut = replace(task, tools=()).fitted(materials, route)
        said = [f"There is no room for tools in {within}."] if prompt.tools != tools else []
        said += [f"Shortened to fit {within}: {', '.join(cut)}."] if cut else []
        if said:
            await self._listener.notice(" ".join(said))
        return Opening(
            agent=self.agent.id,
            shared=prompt.shared,
            persona=prompt.persona,
            text=prompt.messages[0].text,
            pictures=prompt.messages[0].pictures,
            max_tokens=prompt.max_tokens,
            tools=prompt.tools,
        )

    async def _visible(self, route: Route) -> Sequence[Material]:
        unseen = [each for each in self._materials if each.pictures and not pictures.seen_by(route)]
        if unseen:
            labels = ", ".join(each.label for each in unseen)
            await self._listener.notice(f"{route.model} cannot see pictures. Not shown: {labels}.")
        return [
            Material(each.label, f"{each.text}\n{transcript.UNSEEN}") if each in unseen else each
            for each in self._materials
        ]

    def _first(self, opening: Opening) -> Prompt:
        asked, schema = (Message("user", opening.text, opening.pictures),), self._task.schema
        shared, persona = opening.shared, opening.persona
        tools, cache = opening.tools, self._task.spec.cache
        return Prompt(shared, persona, asked, opening.max_tokens, schema, tools=tools, cache=cache)

    async def _complete(self, prompt: Prompt, routes: list[Route], more: bool = False) -> Answer:
        step, more = self._step, more or self.agent.fallback is not None
        caller = replace(step.caller, agent=self.agent.id)
        self.closed = not (prompt.tools and prompt.may_call)
        answer = await gateway.complete(
            prompt, routes, caller, self._listener, has_fallback=more, warn=step.stream.warn
        )
        if step.aloud:
            step.stream.model, step.stream.thinking = answer.route.model, answer.thinking
        return answer

    async def _stand_in(self, route: Route, who: str) -> None:
        if self._step.aloud:
            self._step.stream.model = route.model
            await self._step.stream.restart("")
        await self._listener.notice(f"{who} is answering.")
