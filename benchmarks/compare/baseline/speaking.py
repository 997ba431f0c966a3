"""What both LangGraph designs share: their state, and a model call that streams to the viewer."""

import asyncio
import operator
import time
from dataclasses import dataclass, field
from typing import Annotated, Any, TypedDict

from anthropic import AsyncAnthropic
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from commandcenter.standin.calls import Json

# Writing every delta to the stream would cost LangGraph more, and the product batches too.
BATCH_SECONDS = 0.09


class State(TypedDict):
    brief: str
    replies: Annotated[dict[str, str], operator.or_]


@dataclass
class Context:
    client: AsyncAnthropic
    speeches: dict[str, Speech] = field(default_factory=dict)


Graph = StateGraph[State, Context, State, State]


def follow(builder: Graph, before: list[str], node: str) -> None:
    builder.add_edge(before or START, node)


class Speech:
    """A reply that streams in the background, so a node may return before it ends."""

    def __init__(self, step: str, request: Json, runtime: Runtime[Context]) -> None:
        self.text = ""
        self._step, self._write, self._sent = step, runtime.stream_writer, 0
        self._wanted, self._reached = 0, asyncio.Event()
        self._task = asyncio.create_task(self._speak(runtime.context.client, **request))

    async def whole(self) -> str:
        await self._task
        return self.text

    async def first(self, characters: int) -> str:
        if len(self.text) < characters and not self._task.done():
            self._wanted = characters
            self._reached.clear()
            await self._reached.wait()
        return self.text

    async def _speak(
        self, client: AsyncAnthropic, model: str, max_tokens: int, messages: Any, **rest: Any
    ) -> None:
        due = 0.0
        try:
            # Plain events, and `extra_body`, spare the SDK's snapshots and its walk of schemas.
            events = await client.messages.create(
                model=model, max_tokens=max_tokens, messages=messages, stream=True, extra_body=rest
            )
            async for event in events:
                if event.type == "content_block_delta" and event.delta.type == "text_delta":
                    self.text += event.delta.text
                    if len(self.text) >= self._wanted:
                        self._reached.set()
                    if (now := time.monotonic()) >= due:
                        due = now + BATCH_SECONDS
                        self._send()
            self._send()
        finally:
            self._reached.set()

    def _send(self) -> None:
        self._write({"step": self._step, "text": self.text[self._sent :]})
        self._sent = len(self.text)
