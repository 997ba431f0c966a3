from datetime import datetime
from uuid import UUID

from ninja import Field, Query, Status

from apps.accounts.bearer import ApiRequest
from apps.connectors.calendar import accounts, agenda, kinds, proposals
from apps.connectors.calendar.events import Event, Span
from apps.connectors.models import CalendarAccount
from apps.core.api import IdempotencyKey, Router, Schema
from apps.outbox import services as outbox
from apps.outbox.api import ActionOut
from apps.outbox.models import Action
from apps.runs import services as runs

router = Router(tags=["Calendar"])

ACCOUNT = "/connections/calendar"


class CalendarZoneIn(Schema):
    time_zone: str = Field("", description="Your own by default.")


class CalendarPeriodIn(CalendarZoneIn):
    start: str = Field("today", description="Such as `tomorrow`, `2027-03-05` or `next week`.")
    end: str = Field("", description="The last day, if there are several.")


class CalendarSlotsIn(CalendarPeriodIn):
    duration: str = agenda.USUAL_LENGTH
    hours: str = agenda.USUAL_HOURS
    weekends: bool = False


class CalendarEventIn(CalendarZoneIn):
    title: str
    start: str = Field(description="Such as `tomorrow 2pm`. A day alone is an all-day event.")
    duration: str = Field("", description="30 minutes by default, or one day.")
    guests: list[str] = Field([], description="Addresses, or names of your contacts and groups.")
    location: str = ""
    description: str = ""


class CalendarSpanOut(Schema):
    start: datetime
    end: datetime
    all_day: bool
    when: str

    @classmethod
    def of(cls, span: Span) -> CalendarSpanOut:
        start, end = span.local
        return cls(start=start, end=end, all_day=span.all_day, when=str(span))


class CalendarEventOut(CalendarSpanOut):
    event_id: str
    title: str
    location: str
    guests: list[str]
    busy: bool
    repeats: bool


class CalendarEventsOut(Schema):
    time_zone: str
    events: list[CalendarEventOut]


class CalendarSlotsOut(CalendarEventsOut):
    free: list[CalendarSpanOut]


class CalendarAccountIn(Schema):
    url: str
    username: str
    password: str
    allow_private: bool = Field(False, description="For the operator only.")


class CalendarChoiceIn(Schema):
    calendar: str = Field(description="One of the addresses in `calendars`.")


class CalendarAccountOut(Schema):
    url: str
    username: str
    allow_private: bool
    calendars: dict[str, str] = Field(description="Each calendar’s name, by its address.")
    calendar: str
    organizer: str = Field(description="Empty if the server sends no invitations.")


class CalendarConnectionOut(Schema):
    in_use: str | None
    caldav: CalendarAccountOut | None


def _listed(events: list[Event]) -> list[CalendarEventOut]:
    same = ("title", "location", "guests", "busy", "repeats")
    return [
        CalendarEventOut(
            event_id=event.id,
            **CalendarSpanOut.of(event.span).model_dump(),
            **{name: getattr(event, name) for name in same},
        )
        for event in events
    ]


@router.get("/calendar/events", response=CalendarEventsOut)
def list_events(request: ApiRequest, asked: Query[CalendarPeriodIn]) -> CalendarEventsOut:
    mine = agenda.of(request.auth, asked.time_zone)
    events = mine.during(mine.period(asked.start, asked.end))
    return CalendarEventsOut(time_zone=mine.zone.key, events=_listed(events))


@router.get("/calendar/availability", response=CalendarSlotsOut)
def check_availability(request: ApiRequest, asked: Query[CalendarSlotsIn]) -> CalendarSlotsOut:
    """Free time within `hours`, or of one slot if `start` has a time."""
    mine = agenda.of(request.auth, asked.time_zone)
    found = mine.availability(**asked.model_dump(exclude={"time_zone"}))
    free = [CalendarSpanOut.of(span) for span in found.free]
    return CalendarSlotsOut(time_zone=mine.zone.key, events=_listed(found.events), free=free)


@router.post("/calendar/events", response={202: ActionOut})
def schedule_event(
    request: ApiRequest, body: CalendarEventIn, key: IdempotencyKey = ""
) -> Status[Action]:
    """Propose an event. Nothing is booked until it is confirmed."""
    key = key and outbox.request_key(request.auth, key, body.model_dump_json())
    return Status(202, outbox.propose(request.auth, kinds.BOOKING, body.model_dump(), key=key))


@router.post("/calendar/events/{event_id}/cancel", response={202: ActionOut})
def cancel_event(
    request: ApiRequest, event_id: str, asked: Query[CalendarZoneIn], key: IdempotencyKey = ""
) -> Status[Action]:
    """Propose to cancel one event, or one occurrence of a series."""
    key = key and outbox.request_key(request.auth, key, event_id)
    payload = proposals.cancellation(agenda.of(request.auth, asked.time_zone).find(event_id))
    return Status(202, outbox.propose(request.auth, kinds.CANCELLING, payload, key=key))


@router.get("/actions/{uuid:action_id}/clashes", response=list[CalendarEventOut])
def list_clashes(request: ApiRequest, action_id: UUID) -> list[CalendarEventOut]:
    """What the calendar now holds at the time of an event that waits to be booked."""
    return _listed(proposals.clashes(request.auth, outbox.get(request.auth, action_id)))


@router.post("/tasks/{uuid:task_id}/calendar", response={202: ActionOut})
def add_roadmap(request: ApiRequest, task_id: UUID) -> Status[Action]:
    """Propose the task's milestones as all-day events. Asking again gives the same action."""
    return Status(202, proposals.propose_roadmap(request.auth, runs.get(request.auth, task_id)))


@router.get(ACCOUNT, response=CalendarConnectionOut)
def show_calendar(request: ApiRequest) -> dict[str, object]:
    """Which calendar your agents use. No password is ever returned."""
    return {"in_use": accounts.label(request.auth) or None, "caldav": accounts.of(request.auth)}


@router.put(ACCOUNT, response=CalendarAccountOut)
def connect_calendar(request: ApiRequest, body: CalendarAccountIn) -> CalendarAccount:
    """Connect a CalDAV account. Nothing is stored unless the server lists a calendar."""
    return accounts.connect(request.auth, **body.model_dump())


@router.patch(ACCOUNT, response=CalendarAccountOut)
def choose_calendar(request: ApiRequest, body: CalendarChoiceIn) -> CalendarAccount:
    return accounts.choose(request.auth, body.calendar)


@router.post(ACCOUNT + "/test", response=CalendarAccountOut)
def test_calendar(request: ApiRequest) -> CalendarAccount:
    return accounts.test(request.auth)


@router.delete(ACCOUNT, response={204: None})
def disconnect_calendar(request: ApiRequest) -> Status[None]:
    accounts.disconnect(request.auth)
    return Status(204, None)
