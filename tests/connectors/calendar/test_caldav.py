"""Against Radicale. In 2037, New York's clocks go forward on Sunday 8 March."""

from threading import BoundedSemaphore

import pytest

from apps.connectors.calendar import accounts, agenda, ical, kinds
from apps.connectors.models import CalendarAccount
from apps.core import processes
from apps.core.errors import Refusal
from apps.outbox import services as outbox
from tests.support.tools import call

JSON = "application/json"
ZONE = "TZID=America/New_York"
WEEKLY = (
    f"SUMMARY:Stand-up|DTSTART;{ZONE}:20370302T100000|DTEND;{ZONE}:20370302T110000"
    f"|RRULE:FREQ=WEEKLY|EXDATE;{ZONE}:20370323T100000"
)
MOVED = (
    f"SUMMARY:Stand-up|RECURRENCE-ID;{ZONE}:20370316T100000"
    f"|DTSTART;{ZONE}:20370317T150000|DTEND;{ZONE}:20370317T160000"
)


def march(member):
    mine = agenda.of(member)
    return mine.during(mine.period("2037-03-01", "2037-03-31"))


def test_series_and_all_day_events_are_busy_across_a_change_of_the_clocks(dav, pat, api):
    dav.put(WEEKLY, MOVED)
    dav.put(
        "SUMMARY:Leave|DTSTART;VALUE=DATE:20370310|DTEND;VALUE=DATE:20370313|TRANSP:TRANSPARENT"
    )
    dav.put("SUMMARY:Maybe|DTSTART:20370313T150000Z|DURATION:PT1H|TRANSP:TRANSPARENT")
    dav.put("SUMMARY:Off|DTSTART:20370313T170000Z|DURATION:PT1H|STATUS:CANCELLED")

    asked = {"start": "2037-03-09", "end": "2037-03-17"}
    found = api(pat).get("/api/v1/calendar/availability", asked).json()
    assert [span["when"] for span in found["free"]] == [
        "Mon 9 Mar 2037, 09:00–10:00",
        "Mon 9 Mar 2037, 11:00–17:00",
        "Fri 13 Mar 2037, 09:00–17:00",
        "Mon 16 Mar 2037, 09:00–17:00",
        "Tue 17 Mar 2037, 09:00–15:00",
        "Tue 17 Mar 2037, 16:00–17:00",
    ]
    assert "None." in call(pat, "list_events", start="2037-03-23").text


def repeats_on_one_day(rule):
    event = f"UID:1|DTSTART:20370301T090000Z|DURATION:PT1H|RRULE:{rule}"
    text = f"BEGIN:VCALENDAR|BEGIN:VEVENT|{event}|END:VEVENT|END:VCALENDAR|".replace("|", "\r\n")
    span = kinds.days_of({"first": "2037-03-09", "last": "2037-03-09"})
    return ical.occurrences("work/series.ics", text, span, "pat@example.com")


def test_a_series_that_is_searched_without_end_is_named(monkeypatch):
    monkeypatch.setattr(ical, "SERIES_SECONDS", 1)
    with pytest.raises(Refusal, match=r"series\.ics cannot be read \(its repeats take too long"):
        repeats_on_one_day("FREQ=DAILY;INTERVAL=0")


def test_a_series_is_read_while_documents_take_every_shared_process(monkeypatch):
    monkeypatch.setattr(processes.pool, "_places", BoundedSemaphore(0))
    assert len(repeats_on_one_day("FREQ=WEEKLY;BYDAY=MO")) == 1


def test_an_event_is_booked_once_and_only_after_its_confirmation(dav, pat, api, confirm):
    dav.put(WEEKLY)
    event = {"title": "Café; R&D", "start": "9 March 2037 10:30am", "guests": ["ana@example.com"]}
    id = api(pat).post("/api/v1/calendar/events", event, JSON).json()["actionId"]
    assert [e["title"] for e in api(pat).get(f"/api/v1/actions/{id}/clashes").json()["items"]] == [
        "Stand-up"
    ]
    assert len(dav) == 1

    assert kinds.NOT_INVITED in confirm(id).outcome
    assert confirm(outbox.redraft(pat, id).pk).status == "sent"
    [booked] = [event for event in march(pat) if not event.repeats]
    assert (booked.title, booked.guests) == ("Café; R&D", ["ana@example.com"])
    assert f"{booked.span.start:%H:%M%z}" == "14:30+0000"


@pytest.mark.parametrize("day", [9, 17])
def test_cancelling_an_occurrence_leaves_the_rest_of_its_series(dav, pat, confirm, client, day):
    dav.put(WEEKLY, MOVED)
    [event] = [event for event in march(pat) if event.span.start.day == day]
    card = outbox.get(pat, call(pat, "cancel_calendar_event", event_id=event.id).action_id)
    client.force_login(pat.user)
    assert f"{day} Mar 2037" in client.get(card.get_absolute_url()).text

    assert confirm(card.pk).status == "sent"
    assert {event.span.start.day for event in march(pat)} == {2, 9, 17, 30} - {day}
    again = confirm(outbox.redraft(pat, card.pk).pk)
    assert (again.status, again.outcome) == ("failed", agenda.GONE)


def test_a_connection_that_does_not_work_is_explained_and_not_kept(
    pat, teammate, radicale, collection, loopback, api
):
    def refusal(member, **changes):
        login = {"url": radicale, "username": "pat", "password": collection.password}
        body = login | {"allowPrivate": True} | changes
        reply = api(member).put("/api/v1/connections/calendar", body, JSON)
        assert reply.status_code >= 400
        return reply.text

    assert "refused the user name" in refusal(pat, password="wrong")
    assert "answered 501" in refusal(pat, url=loopback.url)
    assert "operator" in refusal(teammate)
    assert "public https" in refusal(pat, url=radicale.replace("http", "https"), allowPrivate=False)
    assert not CalendarAccount.objects.exists()


def test_a_calendar_that_is_gone_is_never_called_empty(dav, pat):
    dav.send("DELETE")
    with pytest.raises(Refusal, match="answered 404"):
        march(pat)
    dav.send("MKCALENDAR")
    assert accounts.test(pat).calendar == dav.url
