"""The summary of a conversation's older turns. A chore keeps it up, so no reply waits for it."""

import logging
from uuid import UUID

from django.conf import settings

from apps.accounts.models import Membership
from apps.chat import memory, recipes
from apps.chat.models import Conversation
from apps.core import db
from apps.core.errors import Refusal
from apps.runs import chores
from apps.runs import services as runs
from apps.runs.models import Priority
from apps.runs.steps import Material, Output, Skip, StepContext, kind

logger = logging.getLogger(__name__)

# Turns are summarised while they are still in the window, so none is ever in neither.
BATCH = memory.WINDOW // 2
LONGEST_TURN = 3_000
MOST_AT_ONCE = 20


def is_behind(conversation: Conversation) -> bool:
    return not settings.DEMO and conversation.turns - conversation.summarised >= memory.WINDOW


def forget(conversation: Conversation, edited: int) -> None:
    """Start again if the summary holds, or is about to hold, what the edited turn used to say."""
    if conversation.summariser_id and edited <= conversation.summarised + BATCH:
        runs.erase(conversation.summariser_id)
        conversation.summariser = None
    if edited <= conversation.summarised:
        conversation.summary, conversation.summarised = "", 0
    conversation.summary_due = is_behind(conversation)
    conversation.save()


@chores.every(5)
async def start_due() -> None:
    due = Conversation.objects.filter(summary_due=True).values_list("pk", flat=True)
    for conversation_id in await db.read(lambda: list(due[:MOST_AT_ONCE])):
        await db.write(_start, conversation_id)


def _start(conversation_id: UUID) -> None:
    due = Conversation.objects.select_for_update().filter(pk=conversation_id, summary_due=True)
    conversation = due.first()
    if conversation is None or (conversation.summariser and conversation.summariser.is_active):
        return
    if conversation.summariser_id:
        runs.erase(conversation.summariser_id)
    conversation.summariser, conversation.summary_due = None, False
    seat = Membership.objects.filter(team=conversation.team_id, user=conversation.owner_id).first()
    if seat and is_behind(conversation):
        inputs = {"conversation": str(conversation.pk)}
        options = runs.Options(priority=Priority.LOW, inputs=inputs, listed=False)
        try:
            conversation.summariser = runs.start(seat, "Keep notes.", recipes.summary(), options)
        except Refusal as refusal:
            logger.warning("A conversation's summary waits for its next turn: %s", refusal)
    conversation.save()


@kind("conversation-summary")
async def summarise(step: StepContext) -> Output:
    conversation, turns = await db.read(_to_summarise, str(step.snapshot.inputs["conversation"]))
    materials = [Material("the summary so far", conversation.summary)]
    materials += [Material(f"turn {t.number}", t.told(longest=LONGEST_TURN)) for t in turns]
    answer = await step.ask(materials)
    await step.write(_store, conversation, step.caller.run_id, answer.text)
    return Output(answer.text)


def _to_summarise(conversation_id: str) -> tuple[Conversation, list[memory.Past]]:
    conversation = Conversation.objects.filter(pk=conversation_id).first()
    if conversation is None:
        raise Skip("The conversation was deleted.")
    batch = (conversation.summarised + 1, conversation.summarised + BATCH)
    return conversation, memory.pasts(conversation.messages.filter(number__range=batch))


def _store(read: Conversation, run_id: UUID | None, summary: str) -> None:
    """Only if the conversation still stands as it was read."""
    same = Conversation.objects.filter(pk=read.pk, summariser=run_id, summarised=read.summarised)
    if conversation := same.select_for_update().first():
        conversation.summary = summary
        conversation.summarised += BATCH
        conversation.summary_due = is_behind(conversation)
        conversation.save()
