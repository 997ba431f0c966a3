"""A step's text on its way to viewers: sent as the gateway reads it, which is in batches."""

import asyncio
from collections.abc import Callable

from apps.budgets.limits import Usage
from apps.core import db
from apps.runs import live, transitions
from apps.runs.events import Type
from apps.runs.leases import Lease
from apps.runs.recipes import StepSpec

Presenter = Callable[[str], str]


class Broadcast:
    """Sends the new text of all of a run's steps together, as one message."""

    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self._waiting: dict[Stream, None] = {}

    def soon(self, stream: Stream) -> None:
        """Once every stream that is read on this beat has been."""
        if not self._waiting:
            asyncio.get_running_loop().call_soon(self._send_waiting)
        self._waiting[stream] = None

    def send(self, *batches: live.Message | None) -> None:
        if messages := [batch for batch in batches if batch]:
            live.publish(self.lease.run_id, messages)

    def _send_waiting(self) -> None:
        streams, self._waiting = self._waiting, {}
        self.send(*(stream.next_batch() for stream in streams))


class Stream:
    """Listens to the gateway for one step. Within an attempt, `shown` only ever grows."""

    def __init__(self, broadcast: Broadcast, spec: StepSpec, attempt: int) -> None:
        self.spec = spec
        self.attempt = attempt
        self.shown = ""
        self.model = ""
        self.present: Presenter | None = None
        self.thinking = ""  # the provider's summary, for the last answer
        # Only a step that has been started before can have turns stored.
        self.resumed = attempt > 0
        self.asked = 0
        self.used_tools = False
        self.lease = broadcast.lease
        self._broadcast = broadcast
        self._raw = ""
        self._saved = 0
        self._begun = False

    async def begin(self) -> None:
        if not self._begun:
            await self.restart("")

    async def restart(self, reason: str) -> None:
        self.attempt += 1
        self.shown, self._raw, self._saved, self._begun = "", "", 0, True
        start = transitions.start_step
        await db.write(start, self.lease, self.spec, self.attempt, self.model, reason)

    async def clear(self) -> None:
        """Make way for the next turn. What a model says before it calls a tool is no answer."""
        self._raw = ""
        if self.shown:
            await self.restart("")

    async def notice(self, message: str) -> None:
        await db.write(transitions.notice, self.lease, self.spec, self.attempt, message)

    async def warn(self, usages: list[Usage]) -> None:
        await db.write(transitions.warn, self.lease, self.spec, self.attempt, usages)

    def text(self, delta: str) -> None:
        self._raw += delta
        self._broadcast.soon(self)

    async def end_with(self, text: str) -> None:
        """Make what viewers have seen equal the step's final text."""
        self._raw = ""
        if not (self._begun and text.startswith(self.shown)):
            await self.restart("")
        self._broadcast.send(self._grow_to(text))

    def close(self) -> None:
        self._raw, self.present = "", None  # a presenter may refer back, and keep the run in memory

    def next_batch(self) -> live.Message | None:
        raw = self._raw
        return self._grow_to(self.present(raw) if self.present and raw else raw)

    def unsaved(self) -> tuple[str, int, str] | None:
        if len(self.shown) == self._saved:
            return None
        self._saved = len(self.shown)
        return self.spec.key, self.attempt, self.shown

    def _grow_to(self, text: str) -> live.Message | None:
        offset = len(self.shown)
        if len(text) <= offset or not text.startswith(self.shown):
            return None
        self.shown = text
        return {
            "type": Type.AGENT_TOKEN.value,
            "step": self.spec.key,
            "attempt": self.attempt,
            "offset": offset,
            "text": text[offset:],
        }
