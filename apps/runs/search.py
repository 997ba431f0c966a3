"""Finding runs by their title, or by the words of their finished documents."""

import re
from collections.abc import Iterable
from math import isqrt

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from apps.core import fulltext
from apps.runs.models import Run, Status, Step, Wording

WORD = re.compile(r"\w+")
MAX_TERMS = 12
# A history up to this long is read through, which also finds the middle of a word.
SCANNED = 5_000
# With many matches, reading the runs from the newest fills a page sooner than fetching them all.
# The two ways break even at this many times the square root of the page's length.
MANY = 100
DEEPEST = 10_000
# Counting every match of a common word would read the whole history.
MOST_MATCHES_COUNTED = 100
# PostgreSQL indexes up to 1 MB a row.
MOST_CHARACTERS = 100_000
UNFINISHED = [status for status in Status if status != Status.COMPLETED]


def as_title(text: str, length: int) -> str:
    """One printable line of the text."""
    line = " ".join(text[: length * 10].split())
    return Truncator("".join(filter(str.isprintable, line))).chars(length)[:length]


def index(run: Run, edits: Iterable[str] = ()) -> None:
    if not run.listed or run.errand_for_id:
        return
    # Only the flags are read, since validating the whole snapshot would hold up the writer.
    backstage = {
        spec["key"] for spec in run.snapshot_data["recipe"]["steps"] if spec.get("backstage")
    }
    steps = Step.objects.filter(run_id=run.pk).exclude(key__in=backstage).only("text")
    text = " ".join([*(step.text for step in steps), *edits])
    now = {"words": f"{_line(run.title)}\n{_line(text)}", "changed_at": timezone.now()}
    if not Wording.objects.filter(run_id=run.pk).update(**now):
        Wording.objects.create(run_id=run.pk, **now)


def retitle(run: Run, title: str) -> None:
    for wording in Wording.objects.filter(run_id=run.pk):
        wording.words = "\n".join([_line(title), wording.words.partition("\n")[2]])
        wording.changed_at = timezone.now()
        wording.save()


def touch(run: Run) -> None:
    """Note that the run's document reads differently now, though its words are the same."""
    Wording.objects.filter(run_id=run.pk).update(changed_at=timezone.now())


def _line(text: str) -> str:
    distinct = " ".join(dict.fromkeys(text.split()))  # far less to fold
    return f" {' '.join(dict.fromkeys(fulltext.words(distinct)))[:MOST_CHARACTERS]} "


def matching(runs: QuerySet[Run], query: str, wanted: int) -> QuerySet[Run]:
    """Those that hold every term. Order and select afterwards, about `wanted` of the newest."""
    terms = fulltext.terms(query)[:MAX_TERMS]
    if not terms:
        return runs
    in_title = Q(*(Q(title__icontains=word) for word in WORD.findall(query)[:MAX_TERMS] or terms))

    def scanned(before: str) -> QuerySet[Run]:
        in_text = Q(*(Q(wording__words__contains=before + term) for term in terms))
        return runs.filter(in_title | in_text)

    if not runs[SCANNED:].exists():
        return scanned("")
    many = MANY * isqrt(min(wanted, DEEPEST))
    found = fulltext.matching(Wording, terms, limit=many)  # quick, even for common words
    if len(found) < many:
        found = fulltext.matching(Wording, terms, prefix=True, limit=many)
    if len(found) == many:
        return scanned(" ")
    finished = Wording.objects.filter(pk__in=found).values("run_id")
    unfinished = runs.filter(in_title, status__in=UNFINISHED).values("pk")
    # Given the owner's id at this level, SQLite would read all their runs instead of these few.
    allowed = Exists(runs.filter(pk=OuterRef("pk")))
    return Run.objects.filter(allowed, pk__in=finished.union(unfinished, all=True))
