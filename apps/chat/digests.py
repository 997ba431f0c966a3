"""The words of quiet conversations, encrypted a hundred to a row, so that a search opens few rows.

A conversation leaves its digest whenever it changes, and is read afresh until it joins another.
"""

from datetime import timedelta
from uuid import UUID

from django.db.models import Count, QuerySet
from django.utils import timezone

from apps.chat import wording
from apps.chat.models import Conversation, Digest
from apps.core import db
from apps.runs import chores
from apps.runs import services as runs
from apps.runs.models import ACTIVE
from apps.runs.search import WORD

SIZE = 100
QUIET = timedelta(hours=1)


def withdraw(conversation: Conversation) -> None:
    """For a caller that has locked the conversation, and is about to change or delete it."""
    if conversation.digest_id is None:
        return
    digest = Digest.objects.select_for_update().get(pk=conversation.digest_id)
    conversation.digest = None
    conversation.save(update_fields=["digest"])
    others = map(wording.Wording._make, digest.wordings)
    digest.wordings = [each for each in others if each.conversation != str(conversation.pk)]
    if digest.wordings:
        digest.save(update_fields=["wordings"])
    else:
        digest.delete()


@runs.before_change
def _withdraw_turn(run_id: UUID) -> None:
    its = Conversation.objects.filter(messages__run=run_id).select_for_update(of=["self"])
    for conversation in its.only("digest"):
        withdraw(conversation)


@chores.every(300)
async def make_due() -> None:
    for person in await db.read(due):
        while await db.write(make, *person):
            pass


def due() -> list[tuple[UUID, UUID]]:
    """The teams and owners that have a digest's worth of quiet conversations."""
    people = _quiet().values("team", "owner").annotate(count=Count("*"))
    return list(people.filter(count__gte=SIZE).values_list("team", "owner"))


def make(team_id: UUID, owner_id: UUID) -> Digest | None:
    oldest = _quiet().filter(team=team_id, owner=owner_id).order_by("updated_at")
    locked = list(oldest.select_for_update().values_list("pk", flat=True)[:SIZE])
    idle = Conversation.objects.filter(pk__in=locked).exclude(messages__run__status__in=ACTIVE)
    # Listed once, since a run may end between one query and the next.
    settled = Conversation.objects.filter(pk__in=list(idle.values_list("pk", flat=True)))
    if len(locked) < SIZE or not (found := wording.of(settled)):
        return None
    wordings = [each._replace(text=_distinct_words(each.text)) for each in found]
    digest = Digest.objects.create(team_id=team_id, owner_id=owner_id, wordings=wordings)
    Conversation.objects.filter(pk__in=[each.conversation for each in found]).update(digest=digest)
    return digest


def _quiet() -> QuerySet[Conversation]:
    return Conversation.objects.filter(digest=None, updated_at__lt=timezone.now() - QUIET)


def _distinct_words(text: str) -> str:
    return " ".join(dict.fromkeys(WORD.findall(" ".join(dict.fromkeys(text.split())))))
