"""One ranking from two: by keyword and by meaning."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.accounts.models import Membership
from apps.core.errors import Invalid, Refusal
from apps.knowledge.models import Passage, Subject
from apps.knowledge.search import keywords, meaning, past_runs
from apps.knowledge.search.kinds import KINDS, Kind

logger = logging.getLogger(__name__)

LONGEST_QUERY = 1_000
MOST_HITS = 50
# So that one long file does not crowd out the rest.
HITS_A_SUBJECT = 3
# Reciprocal rank fusion's constant.
DAMPING = 60
# Past this many records, checking each match is quicker than listing all that may be read.
MOST_LISTED = 3_000
MOST_COUNTED = 10_000  # of each kind: more would hardly change how rare a word seems
USUAL_PASSAGES = 5

NO_MODEL = "Searched by keyword only, because the model for search by meaning is not downloaded."
CATCHING_UP = "Some records are still being read for search by meaning. Keywords find them all."
MODEL_FAILED = "Searched by keyword only, because search by meaning failed. The log says why."


@dataclass(frozen=True)
class Hit:
    kind: str
    id: UUID  # of the file, run, outcome or share
    title: str
    url: str
    locator: str
    text: str
    created_at: datetime

    @property
    def label(self) -> str:
        return KINDS[self.kind].label


@dataclass(frozen=True)
class Hits:
    hits: Sequence[Hit]
    by_meaning: bool
    # What the person should know about how complete the search was.
    note: str = ""

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)


def find(
    member: Membership,
    query: str,
    *,
    kinds: Collection[str] = (),
    within: Collection[UUID | str] | None = None,
    limit: int = 10,
) -> Hits:
    """The best passages that the member may read now. It may wait for the model's process."""
    if len(query) > LONGEST_QUERY:
        message = f"Shorten the search to {LONGEST_QUERY:,} characters."
        raise Invalid(message)
    if not set(kinds) <= KINDS.keys():
        message = f"There is no such kind of record. Choose from: {', '.join(KINDS)}."
        raise Invalid(message)
    chosen = [kind for kind in KINDS.values() if kind.name in kinds or not kinds]
    if KINDS["run"] in chosen:
        past_runs.catch_up(member)
    readable = [_readable(member, kind, within) for kind in chosen]
    terms = keywords.terms_of(query)
    rankings = [keywords.ranked(member.team_id, terms, *_scope(readable))]
    by_meaning, note = meaning.is_ready(), NO_MODEL
    if by_meaning:
        subjects = _subjects(readable)
        embedded = {pk: count for pk, _, count in subjects if count}
        note = "" if all(size == count for _, size, count in subjects) else CATCHING_UP
        try:
            rankings.append(meaning.nearest(query, embedded) if terms and embedded else [])
        except Refusal as failure:
            logger.warning("Search by meaning failed: %s", failure)
            by_meaning, note = False, MODEL_FAILED
    each = HITS_A_SUBJECT if within is None else limit
    return Hits(_hits(member, _fused(rankings), each, min(limit, MOST_HITS)), by_meaning, note)


def _readable(
    member: Membership, kind: Kind, within: Collection[UUID | str] | None
) -> QuerySet[Any]:
    rows = kind.rows(member).order_by()
    return rows if within is None else rows.filter(pk__in=within)


def _subjects(readable: Sequence[QuerySet[Any]]) -> list[tuple[int, int, int]]:
    of_each = (Subject.objects.filter(key__in=rows.values("pk")) for rows in readable)
    return [row for each in of_each for row in each.values_list("pk", "size", "embedded")]


def _scope(readable: Sequence[QuerySet[Any]]) -> tuple[list[int] | QuerySet[Subject], int]:
    """The subjects of these rows, and how many passages they have: an estimate, if very many."""
    counts = [rows[:MOST_COUNTED].count() for rows in readable]
    if sum(counts) <= MOST_LISTED:
        subjects = _subjects(readable)
        return [pk for pk, _, _ in subjects], sum(size for _, size, _ in subjects)
    allowed = Q(*(Exists(rows.filter(pk=OuterRef("key"))) for rows in readable), _connector=Q.OR)
    return Subject.objects.filter(allowed), sum(counts) * USUAL_PASSAGES


def _fused(rankings: list[list[int]]) -> list[int]:
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, pk in enumerate(ranking, DAMPING):
            scores[pk] += 1 / rank
    return sorted(scores, key=lambda pk: -scores[pk])


def _hits(member: Membership, ranking: list[int], each: int, limit: int) -> list[Hit]:
    subject_of = dict(Passage.objects.filter(pk__in=ranking).values_list("pk", "subject_id"))
    taken: Counter[int] = Counter()
    best = []
    for pk in filter(subject_of.__contains__, ranking):
        taken[subject_of[pk]] += 1
        if taken[subject_of[pk]] <= each:
            best.append(pk)
    found = Passage.objects.select_related("subject").defer("words", "vector").in_bulk(best[:limit])
    rows: dict[UUID, Any] = {}
    for name in {passage.subject.kind for passage in found.values()}:
        # Given the owner's id at this level, SQLite would read all their rows for these few.
        allowed = Exists(KINDS[name].rows(member).filter(pk=OuterRef("pk")))
        keys = {each.subject.key for each in found.values()}
        rows |= KINDS[name].model._default_manager.filter(allowed).in_bulk(keys)
    hits = []
    for passage in filter(None, map(found.get, best)):
        if row := rows.get(passage.subject.key):
            row.team = member.team
            about = (passage.subject.kind, row.pk, str(row), row.get_absolute_url())
            hits.append(Hit(*about, passage.locator, passage.text, row.created_at))
    return hits
