"""Events as every calendar gives and takes them, and the time that is free between them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Protocol, Self
from zoneinfo import ZoneInfo

from apps.connectors.calendar.times import DAY, midnight
from apps.core.errors import Refusal
from apps.exports.files import MILESTONE_NOTE

MAX_EVENTS = 5000


class Unconfirmed(Refusal):
    """A write that the calendar may have carried out, though it did not say so."""


@dataclass(frozen=True)
class Span:
    """Its ends are in UTC, and `end` is the first moment after it."""

    start: datetime
    end: datetime
    zone: ZoneInfo
    all_day: bool = False

    @classmethod
    def between(cls, start: date, end: date, zone: ZoneInfo) -> Self:
        """Days, and times that have no zone, are taken to be in `zone`."""

        def instant(value: date) -> datetime:
            if not isinstance(value, datetime):
                return midnight(value, zone)
            return value.replace(tzinfo=value.tzinfo or zone).astimezone(UTC)

        return cls(instant(start), instant(end), zone, not isinstance(start, datetime))

    @property
    def local(self) -> tuple[datetime, datetime]:
        return self.start.astimezone(self.zone), self.end.astimezone(self.zone)

    @property
    def bounds(self) -> tuple[date, date]:
        """Dates if it lasts all day, and otherwise local times."""
        start, end = self.local
        return (start.date(), end.date()) if self.all_day else (start, end)

    @property
    def brief(self) -> str:
        """For where it goes without saying that whole days are meant."""
        return str(self).removesuffix(", all day")

    def overlaps(self, other: Span) -> bool:
        return self.start == other.start or (self.start < other.end and other.start < self.end)

    def __str__(self) -> str:
        start, end = self.local
        first = f"{start:%a %-d %b %Y}"
        if self.all_day:
            last = end.date() - DAY
            until = f" – {last:%a %-d %b %Y}" if last > start.date() else ""
            return f"{first}{until}, all day"
        until = "–" if end.date() == start.date() else f" – {end:%a %-d %b %Y}, "
        return f"{first}, {start:%H:%M}{until}{end:%H:%M}"


@dataclass(frozen=True)
class Event:
    """One occurrence."""

    # The calendar's own name for it: a new event's UID, Google's id, or a CalDAV address.
    ref: str
    title: str
    span: Span
    guests: Sequence[str] = ()
    location: str = ""
    description: str = ""
    busy: bool = True
    repeats: bool = False
    # Which of a CalDAV series it is.
    occurrence: date | None = None

    @property
    def id(self) -> str:
        """Says on which day to look, and no longer matches once the event has been moved."""
        facts = f"{self.ref} {self.occurrence} {self.span.start} {self.span.end}"
        return f"{self.span.start:%Y%m%d}-{hashlib.sha256(facts.encode()).hexdigest()[:10]}"


class Calendar(Protocol):
    """It blocks, and needs no database. A failure is a Refusal."""

    @property
    def invites(self) -> bool:
        """Whether it writes to an event's guests."""

    def events(self, span: Span) -> list[Event]:
        """At least the occurrences that overlap `span`."""

    def add(self, event: Event, *, replace: bool = False) -> str:
        """Adding it twice makes one event. Gives a link to it, if there is one."""

    def cancel(self, event: Event) -> None:
        """This occurrence alone."""


def is_busy(span: Span, marked_free: bool, description: str) -> bool:
    """Calendar programs mark every new all-day event free, a week's leave too, so that is moot."""
    return not marked_free or (span.all_day and MILESTONE_NOTE not in description)


def too_many() -> Refusal:
    message = f"That period has over {MAX_EVENTS:,} events. Ask for fewer days."
    return Refusal(message, code="too_many_events", status=422)


def working_hours(period: Span, opens: time, closes: time, weekends: bool) -> Iterator[Span]:
    """A period that has no weekday is asked about for its weekend."""
    first, after = (moment.date() for moment in period.local)
    days = [first + number * DAY for number in range((after - first).days)]
    weekdays = [day for day in days if day.weekday() < 5]
    for day in days if weekends else weekdays or days:
        yield Span.between(datetime.combine(day, opens), datetime.combine(day, closes), period.zone)


def free(windows: Iterable[Span], events: Iterable[Event], least: timedelta) -> Iterator[Span]:
    busy = sorted((e.span.start, e.span.end) for e in events if e.busy)
    for window in windows:
        cursor = window.start
        for start, end in [*busy, (window.end, window.end)]:
            if (until := min(start, window.end)) - cursor >= least:
                yield Span(cursor, until, window.zone)
            if (cursor := max(cursor, end)) >= window.end:
                break
