"""From "tomorrow 2pm" to an instant. Words that could mean two times are refused.

Date libraries pick one reading of "01/02" or "at 2" and drop words that they do not know, so
this small grammar accepts only what has one meaning.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil.parser import parserinfo
from django.utils import timezone

from apps.core.errors import Refusal

DAY = timedelta(days=1)
MAX_TYPED = 100
YEARS = range(1970, 2200)
LONGEST_EVENT = 366 * DAY
NAMES = parserinfo()
NEARBY = {"yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
WEEKS = {"last week": -1, "this week": 0, "next week": 1}
UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": DAY, "w": 7 * DAY}

FILLER = re.compile(r",|\b(?:at|on|the|of)\b|(?<=\d)(?:st|nd|rd|th)\b")
CLOCK = re.compile(r"\b(?:noon|(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b\.?|(\d\d?):(\d\d)\b)")
ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*")
AMOUNT = re.compile(
    r"(\d{1,6}(?:\.\d{1,2})?|an?(?= )) ?"
    r"(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])"
)


def unclear(problem: str) -> Refusal:
    return Refusal(problem, code="unclear_time", status=422)


def zone_named(name: str) -> ZoneInfo:
    """Not "EST", which people also say in summer."""
    if "/" in name or name == "UTC":
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name)
    raise unclear(f"“{name[:MAX_TYPED]}” is not a time zone. Name one like Europe/Paris.")


def now_in(zone: tzinfo) -> datetime:
    return timezone.now().astimezone(zone)


def midnight(day: date, zone: tzinfo) -> datetime:
    """In UTC, where sums and comparisons are of real time."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def resolve(text: str, now: datetime) -> date | datetime:
    """A day, or a moment in the zone of `now`."""
    if len(text) > MAX_TYPED:
        raise _unreadable(text)
    try:
        found = _read(text.strip(), now)
    except ValueError, OverflowError:
        raise unclear(f"There is no such date or time as “{text}”. Check it.") from None
    if found.year not in YEARS:
        raise unclear(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
    return found


def days(first: str, last: str, now: datetime) -> tuple[date, date]:
    """The first and last day of a period."""
    (start, _), (_, end) = _period(first, now), _period(last or first, now)
    if end < start:
        raise unclear(f"The period would end on {end}, before it starts on {start}. Give dates.")
    return start, end


def is_week(text: str) -> bool:
    return text.strip().lower() in WEEKS


def length(text: str) -> timedelta:
    words = text.lower()[:MAX_TYPED]
    total = sum(
        (UNITS[unit[0]] * (1 if n[0] == "a" else float(n)) for n, unit in AMOUNT.findall(words)),
        timedelta(),
    )
    if AMOUNT.sub("", words).strip() or not UNITS["m"] <= total <= LONGEST_EVENT:
        raise unclear("Give a length of up to a year, like “45 minutes”, “1h 30m” or “2 days”.")
    return total


def written(moment: date | datetime) -> str:
    """Text that `resolve` reads back as the same moment, on any day."""
    if not isinstance(moment, datetime):
        return moment.isoformat()
    plain = moment if _is_doubtful(moment) else moment.replace(tzinfo=None)
    return plain.isoformat(" ", "minutes")


def clock(text: str) -> time:
    if not (found := CLOCK.fullmatch(text.strip().lower())):
        raise unclear(f"Write the time “{text[:MAX_TYPED]}” like 09:00 or 5pm.")
    hour, minute, half, hour24, minute24 = found.groups()
    if hour24 and len(hour24) == 1 and hour24 != "0":
        raise unclear(f"Is {found[0]} in the morning or the evening? Add am or pm.")
    with suppress(ValueError):
        if hour24:
            return time(int(hour24), int(minute24))
        if not hour:
            return time(12)
        if 1 <= int(hour) <= 12:
            return time(int(hour) % 12 + (12 if half == "p" else 0), int(minute or 0))
    raise unclear(f"There is no such time as {found[0]}. Check it.")


def _period(text: str, now: datetime) -> tuple[date, date]:
    if is_week(text):
        monday = now.date() + (7 * WEEKS[text.strip().lower()] - now.weekday()) * DAY
        return monday, monday + 6 * DAY
    found = resolve(text, now)
    day = found.date() if isinstance(found, datetime) else found
    return day, day


def _read(text: str, now: datetime) -> date | datetime:
    if ISO.fullmatch(text):
        with suppress(ValueError):
            exact = datetime.fromisoformat(text).replace(second=0, microsecond=0)
            return exact.astimezone(now.tzinfo) if exact.tzinfo else _placed(exact, now)
    words = " ".join(FILLER.sub(" ", text.lower()).split())
    if words.startswith("in ") and (soon := AMOUNT.fullmatch(words[3:])) and soon[2][0] in "mh":
        later = now.astimezone(UTC) + length(soon[0])
        return later.astimezone(now.tzinfo).replace(second=0, microsecond=0)
    found = CLOCK.search(words)
    rest = " ".join(CLOCK.sub(" ", words, count=1).split())
    day = now.date() if found and not rest else _day(rest, now.date())
    if day is None:
        raise _unreadable(text)
    return _placed(datetime.combine(day, clock(found[0])), now) if found else day


def _day(words: str, today: date) -> date | None:
    if words in NEARBY:
        return today + NEARBY[words] * DAY
    if ahead := re.fullmatch(r"in (\d{1,3}|a) (day|week)s?", words):
        return today + UNITS[ahead[2][0]] * (1 if ahead[1] == "a" else int(ahead[1]))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
        return date.fromisoformat(words)
    if numbers := re.fullmatch(r"(\d\d?)[/.-](\d\d?)(?:[/.-](\d{4}))?", words):
        month, day = sorted((int(numbers[1]), int(numbers[2])))
        if month < day <= 12:
            raise unclear(f"“{words}” could be day/month or month/day. Write the month’s name.")
        return _dated(day, month, numbers[3], today)
    named = re.fullmatch(r"(?:(this|next|last) )?([a-z]+)(?: (this|next|last) week)?", words)
    if named and (weekday := NAMES.weekday(named[2])) is not None:
        if named[3]:
            weeks = WEEKS[f"{named[3]} week"]
            return today + (7 * weeks + weekday - today.weekday()) * DAY
        return _weekday(named[1], weekday, today)
    return _spelled(words, today)


def _weekday(which: str | None, weekday: int, today: date) -> date:
    ahead = (weekday - today.weekday()) % 7
    coming = today + ahead * DAY
    if which == "last":
        return coming - 7 * DAY
    if which == "next" and not ahead:
        return coming + 7 * DAY
    if (which == "next" and weekday > today.weekday()) or (not which and not ahead):
        raise unclear(f"Is that {coming:%A %-d %B} or {coming + 7 * DAY:%-d %B}? Give the date.")
    return coming


def _spelled(words: str, today: date) -> date | None:
    """Such as "Tuesday 5 January 2027" or "Jan 5"."""
    first, _, rest = words.partition(" ")
    if (weekday := NAMES.weekday(first)) is not None:
        words = rest
    found = re.fullmatch(r"(?:(\d\d?) ([a-z]+)|([a-z]+) (\d\d?))(?: (\d{4}))?", words)
    if not found or not (month := NAMES.month(found[2] or found[3])):
        return None
    day = _dated(int(found[1] or found[4]), month, found[5], today)
    if weekday not in (None, day.weekday()):
        raise unclear(f"{day:%-d %B %Y} is a {day:%A}. Which day is meant?")
    return day


def _dated(day: int, month: int, year: str | None, today: date) -> date:
    """With no year, the next such day."""
    return date(int(year or today.year + ((month, day) < (today.month, today.day))), month, day)


def _placed(wall: datetime, now: datetime) -> datetime:
    moment = wall.replace(tzinfo=now.tzinfo)
    if not _is_doubtful(moment):
        return moment
    place = f"{wall:%H:%M on %-d %B %Y} in {now.tzinfo}"
    if moment.astimezone(UTC).astimezone(now.tzinfo).replace(tzinfo=None) != wall:
        raise unclear(f"There is no {place}: the clocks go forward. Choose another time.")
    both = " or ".join(written(moment.replace(fold=fold)) for fold in (0, 1))
    raise unclear(f"{place} comes twice, as the clocks go back. Write {both}.")


def _is_doubtful(moment: datetime) -> bool:
    return moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()


def _unreadable(text: str) -> Refusal:
    return unclear(
        f"“{text[:MAX_TYPED]}” is not one clear time. Write it like “tomorrow 2pm” or "
        "“5 March 14:00”, with am or pm where needed. Give a length or a time zone separately."
    )
