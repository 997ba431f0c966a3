"""All that is known about a turn when one of its triage steps begins."""

from dataclasses import dataclass, replace
from typing import Self
from uuid import UUID

from django.db.models import QuerySet
from pydantic import BaseModel

from apps.accounts.models import Membership
from apps.chat import commands, routes, slots
from apps.chat.deciding import Standing
from apps.chat.memory import Memory
from apps.chat.models import Message
from apps.chat.notes import JUDGEMENT, Known, Notes
from apps.chat.reading import Reading, Subject
from apps.chat.routes import Roster
from apps.core.compiling import compiled
from apps.core.errors import Refusal
from apps.runs.models import Run
from apps.runs.steps import Material, StepContext

LONGEST_BACKGROUND = 12_000


class Asked(BaseModel, frozen=True):
    """What the sender fixed. A turn's run holds it as the input `chat`."""

    route: str = ""
    conversation: str = ""
    approve_plan: bool = False
    capped: bool = False


@dataclass(frozen=True)
class Situation:
    step: StepContext
    member: Membership
    message: Message
    asked: Asked
    roster: Roster
    memory: Memory
    notes: Notes
    # The message, without its command.
    text: str
    triggered: str
    active_title: str
    reading: Reading | None

    @classmethod
    def of(cls, step: StepContext) -> Self:
        inputs, member = step.snapshot.inputs, step.owner()
        message = next(iter(_answered_by(step.stream.lease.run_id)), None)
        if message is None:
            raise Refusal("This turn is no longer part of a conversation.", code="no_message")
        roster, memory = Roster.of(member.team), Memory.before(message)
        notes = _resumed(memory.carried, Notes.model_validate(inputs.get("notes", {})))
        _, text = commands.parse(step.brief, roster)
        active = Run.objects.filter(pk=notes.active_run).first() if notes.active_run else None
        return cls(
            step,
            member,
            message,
            Asked.model_validate(inputs["chat"]),
            roster,
            memory,
            notes,
            text,
            triggered=roster.triggered_by(text),
            active_title=active.title if active else "",
            reading=Reading.if_valid(inputs.get("reading")),
        )

    def noting(self, **changes: object) -> Self:
        return replace(self, notes=self.notes.but(**changes))

    def answered(self, answer: str) -> Self:
        """A slot that has been asked for is never asked for again, whatever the answer."""
        notes = self.notes.answered(answer)
        blank = Known(value="", turn=self.message.number)
        asked = {each.slot: blank for each in notes.exchanges[-1].questions if each.slot}
        return replace(self, notes=notes.but(slots=asked | notes.slots))

    def having_read(self, reading: Reading) -> Self:
        notes, text, number = self.notes, self.text, self.message.number
        is_work = reading.intent.route not in (routes.TALK, routes.agent(routes.ASSISTANT))
        is_work &= routes.lane_of(reading.intent.route) != "D"
        replaced = reading.subject == Subject.REPLACED and bool(notes.answers)
        if replaced:
            text, notes = notes.answers[-1], notes.but(dropped=len(notes.exchanges))
        if replaced or (reading.subject == Subject.NEW and is_work and notes.since < number):
            given_now = {name: each for name, each in notes.slots.items() if each.turn == number}
            kept = slots.lasting(notes.slots) | ({} if replaced else given_now)
            notes = notes.but(slots=kept, since=number, active_run=None, session="")
        words = "\n".join([*(turn.words for turn in self.memory.turns), text, *notes.answers])
        known = slots.merged(notes.slots, reading.slots, words, number)
        notes = notes.but(intent=reading.intent.value, confidence=reading.confidence, slots=known)
        triggered = "" if replaced else self.triggered
        return replace(self, notes=notes, text=text, reading=reading, triggered=triggered)

    @property
    def slot_values(self) -> dict[str, str]:
        given = self.step.snapshot.inputs.get("slots")
        known = slots.of_profile(self.step.snapshot.cast.brand.profile)
        sent = (
            {name: str(value) for name, value in given.items()} if isinstance(given, dict) else {}
        )
        return known | slots.values(self.notes.slots) | sent

    @property
    def standing(self) -> Standing:
        exchanges = self.notes.exchanges[self.notes.dropped :]
        return Standing(
            settled={*self.slot_values, *self.notes.slots},
            session=self.notes.session,
            triggered=self.triggered,
            clarified=any(not each.slot for asked in exchanges for each in asked.questions),
            trusted=any(each.leaves_it_to_us for each in exchanges),
        )

    @property
    def own_words(self) -> str:
        """This turn's message and answers, with nothing that a model wrote."""
        notes = self.notes
        request = notes.exchanges[notes.dropped - 1].answer if notes.dropped else self.text
        answers = [each.answer for each in notes.exchanges[notes.dropped :] if each.informs]
        return "\n\n".join(filter(None, [request, *answers])) or self.step.brief

    @property
    def brief(self) -> str:
        """With what they said of the subject before. Pinned figures are checked against this."""
        earlier, room = [], LONGEST_BACKGROUND
        for turn in reversed(self.memory.on_the_subject(self.notes)):
            if len(turn.words) <= room:
                earlier.append(turn.words)
                room -= len(turn.words)
        lead = ["Earlier in this conversation I wrote, the latest first:"] if earlier else []
        return "\n\n".join([self.own_words, *lead, *earlier])

    def for_triage(self) -> list[Material]:
        known = self.slot_values | {
            n: JUDGEMENT for n, k in self.notes.slots.items() if not k.value
        }
        pointers = {"Specialist in session": self.notes.session, "Active run": self.active_title}
        facts = [f"{name}: {value[:200]}" for name, value in (pointers | known).items() if value]
        texts = {
            "what is already known": "\n".join(facts),
            "your questions about the message, and the answers": self.notes.transcript(),
        }
        materials = [Material(label, text) for label, text in texts.items() if text]
        return [*self.memory.for_triage(self.step), *materials]


@compiled
def _answered_by(run_id: UUID) -> QuerySet[Message]:
    return Message.objects.select_related("conversation", "run__budget").filter(run_id=run_id)


def _resumed(carried: Notes, own: Notes) -> Notes:
    """What this turn has noted so far counts for more than what the last one handed on."""
    return carried.but(**{name: getattr(own, name) for name in own.model_fields_set})
