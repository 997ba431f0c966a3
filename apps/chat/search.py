"""Searching conversations. They are encrypted and have no index, so this reads their words."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from apps.accounts import scoping
from apps.accounts.models import Membership
from apps.chat import wording
from apps.chat.models import Conversation, Digest
from apps.runs.search import MAX_TERMS, WORD

# An instance would keep its words decrypted until the search ended.
_unseal = Digest._meta.get_field("wordings").unseal


@dataclass(frozen=True)
class Matches:
    """Is counted and sliced as a queryset is, and fetches only the slice."""

    ids: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, page: slice) -> QuerySet[Conversation]:
        return _latest_first(Conversation.objects.filter(pk__in=self.ids[page]))


def matching(member: Membership, query: str, agent: str | None) -> Matches | QuerySet[Conversation]:
    """Those that hold every word of the query, in the title, a message or a reply."""
    own = scoping.rows(Conversation, member).filter(turns__gt=0)
    if agent is not None:
        own = own.filter(agent=agent)
    terms = set(WORD.findall(query.casefold())[:MAX_TERMS])
    if not terms:
        return _latest_first(own)
    found: dict[str, float] = {}
    for batch in _wordings(member, own):
        for term in terms:
            batch = [each for each in batch if term in each[-1]]
        found |= {pk: updated for updated, pk, pinned, _ in batch if agent in (None, pinned)}
    return Matches(sorted(found, key=found.__getitem__, reverse=True))


def _wordings(member: Membership, own: QuerySet[Conversation]) -> Iterator[list[wording.Wording]]:
    yield wording.of(own.filter(digest=None))
    for pk, sealed in scoping.rows(Digest, member).values_list("pk", "wordings"):
        yield _unseal(pk, sealed)


def _latest_first(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    return conversations.defer("summary").order_by("-updated_at")
