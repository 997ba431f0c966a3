"""A run's event log, folded into what its timeline shows. The page and the socket share it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import UUID

from django.db.models import QuerySet

from apps.core.compiling import compiled
from apps.runs.events import Type
from apps.runs.models import Event, Run, StepStatus
from apps.runs.recipes import StepSpec
from apps.runs.viewer import Cursor, Place
from apps.web.activity import Activity

LABELS = {
    StepStatus.PENDING: "Waiting",
    StepStatus.RUNNING: "Working",
    StepStatus.COMPLETED: "Done",
    StepStatus.SKIPPED: "Skipped",
    StepStatus.WAITING: "Needs you",
    StepStatus.FAILED: "Failed",
    StepStatus.STOPPED: "Stopped",
}


@dataclass
class StepState:
    spec: StepSpec
    agent_name: str
    status: StepStatus = StepStatus.PENDING
    attempt: int = 0
    model: str = ""
    notes: list[str] = field(default_factory=list)
    warned: bool = False  # of a cap, so it is shown open
    text: str = ""
    activity: Activity = field(default_factory=Activity)

    @property
    def label(self) -> str:
        return LABELS[self.status]

    def apply(self, type: str, data: Mapping[str, Any]) -> None:
        self.activity.apply(type, data)
        match type:
            case Type.AGENT_STARTED:
                if self.status != StepStatus.RUNNING:
                    self.notes = []  # they spoke of an attempt before the run was resumed
                self.status = StepStatus.RUNNING
            case Type.BUDGET_WARNING:
                self.warned = True
            case Type.AGENT_COMPLETED:
                self.status = StepStatus.COMPLETED
            case Type.AGENT_SKIPPED:
                self.status = StepStatus.SKIPPED
            case Type.AGENT_STOPPED:
                self.status = StepStatus(data["status"])
        self.attempt = data["attempt"]
        self.model = data.get("model") or self.model
        note = data.get("message") or data.get("reason")
        if note and note not in self.notes:
            self.notes = [*self.notes, note]


@dataclass(frozen=True)
class Round:
    number: int
    title: str
    steps: list[StepState]


@compiled
def _events(run_id: UUID, up_to: int) -> QuerySet[Event]:
    return Event.objects.filter(run_id=run_id, number__lte=up_to)


class Timeline:
    def __init__(self, run: Run) -> None:
        self.recipe = run.snapshot.recipe
        cast = run.snapshot.cast.members
        self.steps = {s.key: StepState(s, cast[s.agent].name) for s in self.recipe.steps}
        self.last_event = 0
        # Whether the run has since gained steps, which a page drawn before then lacks.
        self.outgrown = False
        self._planned = False

    @classmethod
    def replayed(cls, run: Run, up_to: int) -> Self:
        timeline = cls(run)
        for event in _events(run.pk, up_to):
            timeline.apply(event.type, event.data)
        timeline.outgrown = False
        return timeline

    @classmethod
    def with_texts(cls, run: Run) -> Self:
        """As the run stands. The text of steps under way is left for the socket to send."""
        timeline = cls.replayed(run, run.last_event)
        for step in run.steps.filter(key__in=timeline.steps).defer("data"):
            state = timeline.steps[step.key]
            if state.status not in (StepStatus.RUNNING, StepStatus.SKIPPED):
                state.text = step.text
        return timeline

    def apply(self, type: str, data: Mapping[str, Any]) -> StepState | None:
        """Take the next event, and return the step that it changed."""
        self.last_event += 1
        if type == Type.PLAN_CREATED:
            self.outgrown, self._planned = self._planned, True
        step = self.steps.get(data.get("step", ""))
        if step:
            step.apply(type, data)
        return step

    def cursor(self) -> Cursor:
        """Reads on from here, and from the start of each step that is under way."""
        running = (step for step in self.steps.values() if step.status == StepStatus.RUNNING)
        return Cursor(self.last_event, {s.spec.key: Place(s.attempt, 0) for s in running})

    @property
    def backstage(self) -> list[StepState]:
        """The steps that steered the run, such as triage. They belong to no round."""
        return [step for step in self.steps.values() if step.spec.backstage]

    @property
    def work(self) -> list[StepState]:
        return [step for step in self.steps.values() if not step.spec.backstage]

    @property
    def rounds(self) -> list[Round]:
        steps = self.work
        return [
            Round(n, self.recipe.rounds.get(n, ""), [s for s in steps if s.spec.round == n])
            for n in sorted({step.spec.round for step in steps})
        ]

    @property
    def has_finished_work(self) -> bool:
        return any(step.status == StepStatus.COMPLETED for step in self.work)
