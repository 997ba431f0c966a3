"""Events to and from iCalendar. Import it where it is used: its libraries load slowly."""

from collections.abc import Iterable
from datetime import UTC, date
from itertools import islice
from typing import Any

import icalendar
import recurring_ical_events
from django.utils import timezone

from apps.connectors.calendar.events import MAX_EVENTS, Event, Span, is_busy
from apps.connectors.calendar.times import DAY
from apps.core.errors import Refusal
from apps.core.processes import Pool

TOO_OFTEN = {"SECONDLY", "MINUTELY"}
SERIES_SECONDS = 10

# Not the pool that documents share, where one may hold a place for minutes.
pool = Pool(size=2, idle_seconds=60)


def write(events: Iterable[Event], organizer: str) -> bytes:
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Command Center//Calendar//EN")
    calendar.add("version", "2.0")
    for event in events:
        span, entry = event.span, icalendar.Event()
        start, end = span.bounds if span.all_day else (span.start, span.end)
        facts = {
            "uid": event.ref,
            "dtstamp": timezone.now().astimezone(UTC),
            "dtstart": start,
            "dtend": end,
            "summary": event.title,
            "location": event.location,
            "description": event.description,
            "transp": "OPAQUE" if event.busy else "TRANSPARENT",
            "organizer": event.guests and f"mailto:{organizer}",
        }
        for name, value in facts.items():
            if value:
                entry.add(name, value)
        for guest in event.guests:
            entry.add("attendee", f"mailto:{guest}", {"RSVP": "TRUE", "PARTSTAT": "NEEDS-ACTION"})
        calendar.add_component(entry)
    return bytes(calendar.to_ical())


def occurrences(ref: str, text: str, span: Span, me: str) -> list[Event]:
    """An event that cannot be read fails the whole list, or its time would be called free."""
    if "RRULE" not in text.upper():
        return _expanded(ref, text, span, me)
    try:
        # Anyone who sends an invitation writes a rule, and some are searched without end.
        return pool.run(_expanded, ref, text, span, me, timeout=SERIES_SECONDS)
    except Refusal as refusal:
        if refusal.code == "timed_out":
            raise _unreadable(ref, "its repeats take too long to work out") from None
        raise


def _expanded(ref: str, text: str, span: Span, me: str) -> list[Event]:
    try:
        calendar = icalendar.Calendar.from_ical(text.encode())
        entries = calendar.walk("VEVENT")
        rules = [rule for entry in entries for rule in _all(entry, "RRULE")]
        if any(TOO_OFTEN.intersection(rule.get("FREQ", ())) for rule in rules):
            raise ValueError("it repeats more often than hourly")
        repeats = any(name in e for e in entries for name in ("RRULE", "RDATE", "RECURRENCE-ID"))
        start, end = span.local
        found = recurring_ical_events.of(calendar).between(start - DAY, end + DAY)
        live = (entry for entry in found if entry.get("STATUS") != "CANCELLED")
        return [_event(ref, entry, span, me, repeats) for entry in islice(live, MAX_EVENTS + 1)]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise _unreadable(ref, str(error)[:100]) from None


def _unreadable(ref: str, why: str) -> Refusal:
    message = (
        f"The event {ref.rpartition('/')[2]} cannot be read ({why}). "
        "Repair or remove it in your calendar program."
    )
    return Refusal(message, code="unreadable_event", status=502)


def without(text: bytes, occurrence: date) -> bytes | None:
    """A series less one occurrence, or None if it holds no other."""
    calendar = icalendar.Calendar.from_ical(text)
    entry: Any
    for entry in calendar.walk("VEVENT"):
        if "RECURRENCE-ID" not in entry:
            entry.add("exdate", occurrence)
            entry["SEQUENCE"] = icalendar.vInt(entry.get("SEQUENCE", 0) + 1)
        elif "RANGE" in entry["RECURRENCE-ID"].params:
            message = "This series changes part-way. Cancel the event in your calendar program."
            raise Refusal(message, code="split_series", status=409)
        elif entry["RECURRENCE-ID"].dt == occurrence:
            calendar.subcomponents.remove(entry)
    return bytes(calendar.to_ical()) if calendar.walk("VEVENT") else None


def _event(ref: str, entry: Any, span: Span, me: str, repeats: bool) -> Event:
    answers = {
        str(guest).lower().removeprefix("mailto:"): guest.params.get("PARTSTAT")
        for guest in _all(entry, "ATTENDEE")
    }
    declined = answers.pop(me.lower(), None) == "DECLINED"
    when = Span.between(entry["DTSTART"].dt, entry["DTEND"].dt, span.zone)
    marked_free = entry.get("TRANSP") == "TRANSPARENT"
    return Event(
        ref=ref,
        title=str(entry.get("SUMMARY", "")),
        span=when,
        guests=list(answers),
        location=str(entry.get("LOCATION", "")),
        busy=not declined and is_busy(when, marked_free, str(entry.get("DESCRIPTION", ""))),
        repeats=repeats,
        occurrence=entry["RECURRENCE-ID"].dt if repeats else None,
    )


def _all(entry: Any, name: str) -> list[Any]:
    found = entry.get(name, [])
    return found if isinstance(found, list) else [found]
