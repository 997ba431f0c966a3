"""What a model sees of a conversation: its latest turns, a summary of the rest, and pointers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from django.db.models import QuerySet

from apps.chat import routes
from apps.chat.handover import compressed
from apps.chat.models import Message
from apps.chat.notes import Notes
from apps.chat.recipes import ANSWER
from apps.providers import window
from apps.runs.models import Step, StepStatus
from apps.runs.steps import Material, StepContext

WINDOW = 20
TRIAGE_WINDOW = 6
# Of the model's window. With a large one, the limit in tokens keeps a turn cheap.
SHARE = 1 / 4
MOST_TOKENS = 16_000
SHORTEST_TURN = 150
CLIPPED = " […]"


@dataclass(frozen=True)
class Past:
    number: int
    text: str
    notes: Notes
    # The reply in the chat, or else what became of the deliverable.
    reply: str

    @property
    def words(self) -> str:
        """The founder's own."""
        return "\n".join([self.text, *self.notes.answers])

    @property
    def agent(self) -> str:
        return routes.agent_in(self.notes.route)

    def told(self, reader: str = "", longest: int | None = None) -> str:
        """Another specialist's reply is handed over compressed."""
        reply = compressed(self.reply) if reader and self.agent not in ("", reader) else self.reply
        said = f"Founder: {_clipped(self.words, longest)}"
        return f"{said}\n{self.notes.route or 'Reply'}: {_clipped(reply, longest)}"


@dataclass(frozen=True)
class Memory:
    summary: str = ""
    turns: Sequence[Past] = ()
    # Older turns that a slot came from. The founder's figures are checked against their words.
    sources: Sequence[Past] = ()

    @classmethod
    def before(cls, message: Message) -> Self:
        if message.number == 1:
            return cls()
        conversation = message.conversation
        earlier = conversation.messages.filter(number__lt=message.number)
        turns = pasts(earlier.filter(number__gte=message.number - WINDOW))
        memory = cls(
            conversation.summary if conversation.summarised < message.number else "", turns
        )
        older = {each.turn for each in memory.carried.slots.values()} - {t.number for t in turns}
        return replace(memory, sources=pasts(earlier.filter(number__in=older))) if older else memory

    @property
    def carried(self) -> Notes:
        """What the last turn that was routed hands on."""
        last = next((t.notes for t in reversed(self.turns) if t.notes.route), Notes())
        handed_on = ("slots", "since", "active_run", "last_work", "session")
        return Notes(**{name: getattr(last, name) for name in handed_on})

    def on_the_subject(self, notes: Notes) -> list[Past]:
        """The turns in which the founder described the present job."""
        giving = {each.turn for each in notes.slots.values() if each.value}
        return [
            turn
            for turn in (*self.sources, *self.turns)
            if turn.number in giving or (turn.number >= notes.since and _is_work(turn))
        ]

    def for_triage(self, step: StepContext) -> list[Material]:
        """Its menu may leave a small window little room, and what is then cut is a text's end."""
        told = [turn.told(longest=600) for turn in self.turns[-TRIAGE_WINDOW:]]
        kept = fitted(told, _allowance(step) // 2)
        return list(self._materials("the conversation so far, newest first", kept[::-1]))

    def for_specialist(self, step: StepContext) -> list[Material]:
        told = [turn.told(step.spec.agent) for turn in self.turns]
        return list(self._materials("the conversation so far", fitted(told, _allowance(step))))

    def _materials(self, label: str, told: list[str]) -> Iterator[Material]:
        if self.summary:
            yield Material("a summary of the older turns", self.summary)
        if told:
            yield Material(label, "\n\n".join(told))


def pasts(messages: QuerySet[Message]) -> list[Past]:
    fields = ("conversation_id", "number", "text", "notes_data")
    outcome = ("run__title", "run__status", "run__listed")
    found = list(messages.select_related("run").only(*fields, *outcome))
    if not found:
        return []
    steps = Step.objects.filter(
        run_id__in=[each.run_id for each in found if each.run_id],
        key=ANSWER,
        status=StepStatus.COMPLETED,
    )
    replies: dict[object, str] = {step.run_id: step.text for step in steps.only("text")}
    return [
        Past(each.number, each.text, each.notes, _outcome(each) or replies.get(each.run_id, ""))
        for each in found
    ]


def fitted(told: list[str], tokens: int) -> list[str]:
    """Within so many tokens. The oldest turns are clipped first, and then left out."""
    told, sizes = list(told), [window.estimate_tokens(text) for text in told]
    for place, text in enumerate(told[:-1]):
        if sum(sizes) > tokens:
            told[place] = _clipped(text, SHORTEST_TURN * window.CHARACTERS_PER_TOKEN)
            sizes[place] = window.estimate_tokens(told[place])
    while len(told) > 1 and sum(sizes) > tokens:
        del told[0], sizes[0]
    return told


def _outcome(message: Message) -> str:
    run = message.run
    return f"(the run “{run.title}”, {run.status})" if run and run.listed else ""


def _is_work(turn: Past) -> bool:
    return routes.lane_of(turn.notes.route) in ("A", "B", "W") and turn.agent != routes.ASSISTANT


def _allowance(step: StepContext) -> int:
    agent = step.snapshot.cast.members[step.spec.agent]
    route = agent.routes[step.spec.tier or agent.tier][0]
    return min(MOST_TOKENS, int(route.context_window * SHARE))


def _clipped(text: str, longest: int | None) -> str:
    return text if longest is None or len(text) <= longest else text[:longest] + CLIPPED
