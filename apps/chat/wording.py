"""Conversations, reduced to what a search needs."""

from collections import defaultdict
from typing import NamedTuple
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from apps.chat.models import Conversation, Message
from apps.chat.recipes import ANSWER
from apps.runs.models import Step

# Making an instance of each row would take longer than decrypting it.
_title = Conversation._meta.get_field("title").unseal
_text = Message._meta.get_field("text").unseal
_notes = Message._meta.get_field("notes_data").unseal
_reply = Step._meta.get_field("text").unseal


class Wording(NamedTuple):
    updated: float
    conversation: str
    agent: str
    text: str


def of(conversations: QuerySet[Conversation]) -> list[Wording]:
    """Each one's title, messages and replies, without case."""
    said: dict[UUID, list[str]] = defaultdict(list)
    answer = Step.objects.filter(run_id=OuterRef("run_id"), key=ANSWER).order_by().values("text")
    turns = Message.objects.filter(conversation__in=conversations).order_by()
    for pk, conversation_id, run_id, text, notes, reply in turns.values_list(
        "pk", "conversation_id", "run_id", "text", "notes_data", Subquery(answer)
    ):
        answers = [each.get("answer") or "" for each in _notes(pk, notes).get("exchanges", ())]
        replied = _reply((run_id, ANSWER), reply) if reply else ""
        said[conversation_id] += [_text(pk, text), *answers, replied]
    rows = conversations.values_list("pk", "updated_at", "agent", "title")
    return [
        Wording(at.timestamp(), str(pk), agent, " ".join([_title(pk, title), *said[pk]]).casefold())
        for pk, at, agent, title in rows
    ]
