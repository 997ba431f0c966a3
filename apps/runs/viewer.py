"""Follows a run from any point, and gives each event and each character exactly once."""

import re
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from uuid import UUID

from apps.core import db, sql
from apps.core.compiling import instances
from apps.core.errors import Refusal
from apps.runs import live
from apps.runs.events import ENDS_A_STEP, ENDS_A_STREAM, Type
from apps.runs.models import ACTIVE, Event, Step

# In a silence this long the viewer reads again, in case a message was lost, and shows life.
QUIET_SECONDS = 5.0
# How often it looks for the saved text that closes a gap.
GAP_SECONDS = 0.25
MAX_EARLY_BATCHES = 500
NEEDS_A_READ = {*ENDS_A_STREAM, Type.PLAN_CREATED}

EVENT_COLUMNS = ("run_id", "number", "type", "data")
STEP_COLUMNS = ("run_id", "key", "agent", "attempt", "text")
EVENTS = (
    f"SELECT {', '.join(EVENT_COLUMNS)} FROM runs_event "
    "WHERE run_id = %s AND number > %s ORDER BY number"
)
STEPS = f"SELECT {', '.join(STEP_COLUMNS)} FROM runs_step WHERE run_id = %s"
STANDING = "SELECT status, last_event FROM runs_run WHERE id = %s"

CURSOR = re.compile(r"\d{1,9}(~[a-z0-9_-]{1,80}\.\d{1,9}\.\d{1,9}){0,200}", re.ASCII)


class Place(NamedTuple):
    attempt: int
    offset: int


@dataclass
class Cursor:
    """How far a viewer has read: the last event, and its place in each open step's text."""

    event: int = 0
    places: dict[str, Place] = field(default_factory=dict)

    def __str__(self) -> str:
        places = (f"~{key}.{attempt}.{offset}" for key, (attempt, offset) in self.places.items())
        return f"{self.event}{''.join(places)}"

    def copy(self) -> Cursor:
        return Cursor(self.event, self.places.copy())

    @classmethod
    def parse(cls, text: str) -> Self:
        if not CURSOR.fullmatch(text or "0"):
            raise Refusal("Last-Event-ID must be an id from this stream.", code="bad_event_id")
        event, *places = (part.split(".") for part in (text or "0").split("~"))
        return cls(int(event[0]), {key: Place(int(a), int(o)) for key, a, o in places})


class Frame(NamedTuple):
    type: str
    data: dict[str, Any]
    after: Cursor

    @property
    def id(self) -> str:
        """Resumes just after this frame, through `Cursor.parse`."""
        return str(self.after)


@dataclass(frozen=True)
class Stored:
    events: list[Event]
    steps: dict[str, Step]
    # Whether these events are the last that the run will log unless somebody resumes it.
    final: bool


def _read(run_id: UUID, after: int) -> Stored:
    # In this order, each step's text is at least as new as the events that speak of it.
    events = instances(Event, EVENT_COLUMNS, EVENTS, [run_id.hex, after])
    steps = {step.key: step for step in instances(Step, STEP_COLUMNS, STEPS, [run_id.hex])}
    last = events[-1].number if events else after
    standing = sql.rows(STANDING, [run_id.hex])
    going_on = any(status in ACTIVE or logged > last for status, logged in standing)
    return Stored(events, steps, final=not going_on)


class Reader:
    """Merges what is stored with what arrives live. It does no input or output itself."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.ended = False
        self.missed_events = True
        self.early_batches: list[live.Message] = []
        self._steps: dict[str, Step] = {}
        self._frames: list[Frame] = []

    def take_frames(self) -> list[Frame]:
        frames, self._frames = self._frames, []
        return frames

    def catch_up(self, stored: Stored) -> None:
        self._steps = stored.steps
        for event in stored.events:
            if event.type in ENDS_A_STEP:
                self._stored_text(event.data["step"])
            self._event(event.number, event.type, event.data)
        for key in list(self.cursor.places):
            self._stored_text(key)
        self.ended, self.missed_events = stored.final, False
        early, self.early_batches = self.early_batches, []
        for batch in early:
            # An attempt is stored before its first batch is sent, so any other is over.
            if self._place_of(batch):
                self._batch(batch)

    def hear(self, message: live.Message) -> None:
        if message["type"] == Type.AGENT_TOKEN:
            self._batch(message)
        elif self._comes_next(message):
            self._event(message["number"], message["type"], message["data"])
        elif message["number"] is None or message["number"] > self.cursor.event:
            self.missed_events = True

    def _comes_next(self, message: live.Message) -> bool:
        if message["number"] != self.cursor.event + 1 or message["type"] in NEEDS_A_READ:
            return False
        if message["type"] in ENDS_A_STEP:
            place = self._place_of(message["data"])
            return place is not None and place.offset == message["data"].get("length")
        return True

    def _place_of(self, about: live.Message) -> Place | None:
        place = self.cursor.places.get(about["step"])
        return place if place and place.attempt == about["attempt"] else None

    def _event(self, number: int, type: str, data: dict[str, Any]) -> None:
        self.cursor.event = number
        if type == Type.AGENT_STARTED:
            self.cursor.places[data["step"]] = Place(data["attempt"], 0)
        elif type in ENDS_A_STEP or type == Type.AGENT_SKIPPED:
            self.cursor.places.pop(data["step"], None)
        self._frames.append(Frame(type, data, self.cursor.copy()))

    def _batch(self, batch: live.Message) -> None:
        place = self._place_of(batch)
        if place and batch["offset"] <= place.offset:
            self._text(batch["step"], batch["text"][place.offset - batch["offset"] :])
        else:
            self.early_batches = [*self.early_batches[-MAX_EARLY_BATCHES:], batch]

    def _stored_text(self, key: str) -> None:
        step, place = self._steps.get(key), self.cursor.places.get(key)
        if step and place and step.attempt == place.attempt:
            self._text(key, step.text[place.offset :])

    def _text(self, key: str, text: str) -> None:
        if text and key in self._steps:
            attempt, offset = self.cursor.places[key]
            self.cursor.places[key] = Place(attempt, offset + len(text))
            data = {"step": key, "agent": self._steps[key].agent, "attempt": attempt, "text": text}
            self._frames.append(Frame(Type.AGENT_TOKEN.value, data, self.cursor.copy()))


async def follow(run_id: UUID, cursor: Cursor | None = None) -> AsyncGenerator[list[Frame]]:
    """Yield frames as they come, and an empty list in a silence, until the run ends or waits.

    The caller has checked that its viewer may see the run.
    """
    reader = Reader(cursor or Cursor())
    read_at = 0.0
    async with live.subscribe(run_id) as inbox:
        while not reader.ended:
            quiet = False
            if not reader.missed_events:
                messages = await inbox.take(GAP_SECONDS if reader.early_batches else QUIET_SECONDS)
                quiet = not messages
                for message in messages:
                    reader.hear(message)
            gap_is_due = reader.early_batches and time.monotonic() - read_at >= GAP_SECONDS
            if quiet or gap_is_due or reader.missed_events:
                reader.catch_up(await db.read(_read, run_id, reader.cursor.event))
                read_at = time.monotonic()
            if (frames := reader.take_frames()) or quiet:
                yield frames
