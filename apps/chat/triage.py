"""The step that every turn begins with. It asks a model at most once, and code then decides."""

from collections.abc import Callable
from uuid import UUID

from django.db.models import QuerySet

from apps.budgets.errors import CapReached
from apps.chat import deciding, lanes, reading, routes
from apps.chat.deciding import Decision
from apps.chat.models import Conversation, Message
from apps.chat.notes import Exchange, Notes, Question
from apps.chat.situation import Situation
from apps.core import db, sql
from apps.core.compiling import compiled
from apps.core.errors import Refusal
from apps.runs.models import TRIAGE, Run
from apps.runs.steps import Output, StepContext, kind
from apps.runs.waiting import reply_to

UNSURE = "I cannot tell what this message needs."

Watcher = Callable[[UUID, str], None]
_watchers: list[Watcher] = []


def on_failure(watcher: Watcher) -> Watcher:
    """Have `watcher` told the team's id and the error's code, in a transaction."""
    _watchers.append(watcher)
    return watcher


@kind(TRIAGE)
async def triage(step: StepContext) -> Output:
    asking = Notes.model_validate(step.snapshot.inputs.get("notes", {})).asking
    answer = reply_to(step, asking.markdown()) if asking else None
    situation = await db.read(Situation.of, step)
    if answer is not None:
        situation = situation.answered(answer)
    trouble = UNSURE
    if _needs_reading(situation, asking):
        try:
            said = await reading.read(step, situation.roster, situation.for_triage())
            situation = situation.having_read(said)
        except CapReached:
            raise
        except Refusal as failure:
            trouble = f"I could not route this message. {failure}"
            for watcher in _watchers:
                await step.write(watcher, step.caller.team_id, failure.code)
    notes, output = await db.read(_outcome, situation, trouble)
    await step.write(_record, situation.message, notes)
    return output


def _needs_reading(situation: Situation, asked: Exchange | None) -> bool:
    """A button, a command, a choice from a list or "use your judgement" needs no model."""
    if asked is None:
        return not situation.asked.route
    last = situation.notes.exchanges[-1]
    if last.offers_lanes:
        return not situation.roster.named(last.answer or "")
    return not (last.leaves_it_to_us or last.chosen_run or (last.runs and situation.asked.route))


def _outcome(situation: Situation, trouble: str) -> tuple[Notes, Output]:
    if chosen := _chosen(situation):
        situation = situation.noting(intent="", confidence=None)
        bare = not (situation.text.strip() or situation.notes.exchanges)
        needs = deciding.missing(chosen, situation.roster, situation.standing.settled)
        decision = Decision(chosen, needs if bare else ())
    elif situation.reading:
        decision = deciding.decide(situation.reading, situation.roster, situation.standing)
    else:
        decision = Decision()
    if decision.questions:
        asking = Exchange(questions=decision.questions)
        return lanes.ask(situation.noting(route=decision.route), asking)
    if decision.route:
        return lanes.enter(situation.noting(route=decision.route))
    return lanes.ask(situation.noting(route=""), _offer(situation, trouble))


def _chosen(situation: Situation) -> str:
    offers = (each for each in reversed(situation.notes.exchanges) if each.offers_lanes)
    return situation.asked.route or situation.roster.named(next(offers, Exchange()).answer or "")


def _offer(situation: Situation, trouble: str) -> Exchange:
    labels = tuple(each.label for each in situation.roster.choices())
    question = Question(text=f"{trouble} Choose who should take it.", suggestions=labels)
    return Exchange(questions=(question,), offers_lanes=True)


def _record(message: Message, notes: Notes) -> None:
    """Unless the person has since given the message to another run."""
    _lock(message.conversation_id)  # first, as an edit or a deletion does
    for current in _still_given_to(message.run_id, message.pk):
        current.note(notes)
        if routes.is_deliverable(notes.route) and not notes.asking:
            sql.update(Run(pk=current.run_id, listed=True), "listed")


@compiled
def _lock(conversation_id: UUID) -> QuerySet[Conversation, UUID]:
    its = Conversation.objects.select_for_update().filter(pk=conversation_id)
    return its.values_list("pk", flat=True)


@compiled
def _still_given_to(run_id: UUID | None, message_id: UUID) -> QuerySet[Message]:
    return Message.objects.filter(pk=message_id, run=run_id)
