"""Plan, call, observe, refine, until the model answers or a limit is reached."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from apps.budgets import tabs
from apps.core import db
from apps.core.errors import Refusal
from apps.providers import window
from apps.providers.types import Answer, ToolCall
from apps.runs.prompting import Material, Task
from apps.runs.tools import calls
from apps.runs.tools.journal import Journal, Observation, Turn
from apps.runs.tools.speaker import Speaker
from apps.runs.tools.transcript import Round
from apps.runs.tools.types import Use

if TYPE_CHECKING:
    from apps.runs.steps import StepContext

MAX_TURNS = 12
MAX_CALLS_A_TURN = 16
# Of what the model writes and what tools return, over the whole loop.
MAX_TOKENS = 120_000
MAX_IDENTICAL = 2
REPEATED = "The same call was made three times."
NOT_JSON = "The arguments are not a JSON object."
TOO_MANY = f"At most {MAX_CALLS_A_TURN} calls are run in one turn."


class Loop:
    def __init__(
        self, step: StepContext, name: str, task: Task, materials: Sequence[Material]
    ) -> None:
        self._step, self._stream, self._task = step, step.stream, task
        self._journal = Journal(step.stream.lease, step.spec.key, name)
        self._speaker = Speaker(step, task, materials)
        self._rounds: list[Round] = []
        self._made: Counter[tuple[str, str]] = Counter()
        self._stored: dict[str, Observation] = {}

    async def answer(self) -> Answer:
        if self._stream.resumed and self._task.tools:
            await self._catch_up()
        cost = Decimal(0)
        while (final := self._final()) is None:
            opening = self._speaker.opening
            answer = await self._speaker.next_turn(self._rounds, self._limit())
            cost += answer.cost
            if answer.calls and not self._speaker.closed:
                await self._take(answer, opens=self._speaker.opening is not opening)
            elif answer.calls and (self._task.schema or not answer.text):
                message = f"{answer.route.model} kept calling tools, and gave no answer."
                raise Refusal(f"{message} Try again, or choose another model.", code="tool_limit")
            else:
                return replace(answer, cost=cost)
        return Answer(final, None, self._speaker.routes[0], cost)

    async def _catch_up(self) -> None:
        turns, self._stored = await db.read(self._journal.read)
        for turn in turns:
            if turn.opening:
                self._speaker.resume(turn.opening)
            await self._observe(turn)

    async def _take(self, answer: Answer, *, opens: bool) -> None:
        turn = Turn(
            agent=self._speaker.agent.id,
            text=answer.text,
            thinking=answer.thinking,
            calls=answer.calls,
            replay=answer.replay,
            output_tokens=answer.output_tokens,
            opening=self._speaker.opening if opens else None,
        )
        number, attempt = len(self._rounds), self._stream.attempt
        # A model that must answer in JSON may write some before its calls, which is no remark.
        said = "" if self._task.schema and turn.text.lstrip().startswith("{") else turn.text
        await db.write(self._journal.add_turn, attempt, number, turn, self._uses(turn), said)
        tabs.stored()
        if self._step.aloud:
            await self._stream.clear()
        await self._observe(turn)

    async def _observe(self, turn: Turn) -> None:
        self._stream.used_tools = True
        uses = self._uses(turn)
        objections = [self._objection(n, call) for n, call in enumerate(turn.calls)]
        # Every call is left to finish and be stored, even if one of them pauses the run.
        made = map(self._result, uses, objections, strict=True)
        ended = await asyncio.gather(*made, return_exceptions=True)
        results = []
        for each in ended:
            if isinstance(each, BaseException):
                raise each
            results.append(each)
        self._rounds.append(Round(turn, results))

    async def _result(self, use: Use, objection: str) -> Observation:
        if use.key in self._stored:
            return self._stored[use.key]
        if objection:
            seen = calls.failed(use, objection)
        else:
            seen = await calls.perform(self._step, use, self._task.schema)
        await db.write(self._journal.add_result, self._stream.attempt, seen)
        tabs.stored()
        return seen

    def _uses(self, turn: Turn) -> list[Use]:
        step, offers = self._step, self._step.snapshot.toolkit.offers
        return [
            Use(
                key=f"{self._journal.loop}/{len(self._rounds)}.{n}",
                step=step.spec.key,
                agent=step.spec.agent,
                name=call.name,
                known=call.name in offers,
                label=offers[call.name].label or call.name if call.name in offers else call.name,
                arguments=calls.arguments_of(call.arguments) or {},
                depth=len(step.askers),
            )
            for n, call in enumerate(turn.calls)
        ]

    def _objection(self, place: int, call: ToolCall) -> str:
        """Why the call is not run, if it is not. This also counts it."""
        if place >= MAX_CALLS_A_TURN:
            return TOO_MANY
        arguments = calls.arguments_of(call.arguments)
        said = call.arguments if arguments is None else json.dumps(arguments, sort_keys=True)
        self._made[call.name, said] += 1
        if self._made[call.name, said] > MAX_IDENTICAL:
            return REPEATED
        return NOT_JSON if arguments is None else ""

    def _limit(self) -> str:
        if any(count > MAX_IDENTICAL for count in self._made.values()):
            return REPEATED
        if len(self._rounds) >= MAX_TURNS:
            return f"The limit of {MAX_TURNS} turns with tools was reached."
        written = sum(each.turn.output_tokens for each in self._rounds)
        texts = (seen.use.text for each in self._rounds for seen in each.results)
        if written + sum(map(window.estimate_tokens, texts)) >= MAX_TOKENS:
            return f"The limit of {MAX_TOKENS:,} tokens for work with tools was reached."
        return ""

    def _final(self) -> str | None:
        if self._task.schema or not self._rounds:
            return None
        return next((seen.use.text for seen in self._rounds[-1].results if seen.use.final), None)
