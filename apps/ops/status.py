"""What each agent is doing now, for the people whose work the reader may know of."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum, auto
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import Membership
from apps.accounts.scoping import rows
from apps.agents.registry import Agent, agents_of
from apps.agents.routing import Routing
from apps.budgets.models import Call
from apps.ops import names, rollups
from apps.runs.models import Run, Status, Step, StepStatus

MEMORY = timedelta(hours=1)  # how long an error shows, if nothing succeeds after it
OLDEST_RUN = timedelta(days=30)  # whose failure shows: only the time of its start has an index
RECENT_CALLS = 500


class State(StrEnum):
    WORKING = auto()
    ERROR = auto()
    IDLE = auto()


@dataclass(frozen=True)
class AgentStatus:
    id: str
    name: str
    state: State
    model: str
    steps: int = 0  # running now
    task: str = ""
    task_id: UUID | None = None
    error: str = ""  # a code, never the text


class Board:
    def __init__(self, member: Membership) -> None:
        self.member = member
        self.since = timezone.now() - MEMORY
        self.people = names.People(member.team)
        self.routing = Routing(member.team)
        self.running = self._steps(self._runs(Status.RUNNING), StepStatus.RUNNING)
        failed = self._runs(Status.FAILED).filter(finished_at__gte=self.since)
        failed = failed.filter(created_at__gte=self.since - OLDEST_RUN)
        self.failed = self._steps(failed, StepStatus.FAILED)
        self.last_calls = self._last_calls()

    def statuses(self) -> list[AgentStatus]:
        return [self._status(agent) for agent in agents_of(self.member.team).values()]

    def _status(self, agent: Agent) -> AgentStatus:
        if steps := self.running[agent.id]:
            return self._on(agent, State.WORKING, steps[0], len(steps))
        call = self.last_calls.get(agent.id)
        for step in self.failed[agent.id]:
            if call is None or call.created_at <= (step.run.finished_at or self.since):
                return self._on(agent, State.ERROR, step)
        if call and call.status == Call.Status.FAILED:
            return AgentStatus(agent.id, agent.name, State.ERROR, call.model, error=call.error)
        return AgentStatus(agent.id, agent.name, State.IDLE, self._usual_model(agent))

    def _on(self, agent: Agent, state: State, step: Step, steps: int = 0) -> AgentStatus:
        run, task_id = step.run, None
        if run.owner_id == self.member.user_id:
            task, task_id = run.title, run.pk
        else:
            task = f"A run for {self.people[run.owner_id]}"
        model = step.model or self._usual_model(agent)
        return AgentStatus(agent.id, agent.name, state, model, steps, task, task_id, run.error_code)

    def _usual_model(self, agent: Agent) -> str:
        return self.routing.routes(agent, agent.tier)[0].model if self.routing.connected else ""

    def _runs(self, status: Status) -> QuerySet[Run]:
        """Naming the owners, even for an admin, lets the query use the index of each one's runs."""
        seats = rows(Membership, self.member)
        if not self.member.is_admin:
            seats = seats.filter(pk=self.member.pk)
        owners = seats.values("user_id")
        return Run.objects.filter(team_id=self.member.team_id, owner__in=owners, status=status)

    def _steps(self, runs: QuerySet[Run], status: StepStatus) -> dict[str, list[Step]]:
        """By agent. The reader's own come first, and then the newest."""
        steps = Step.objects.filter(run__in=runs, status=status).select_related("run")
        steps = steps.defer("text", "data", "run__brief", "run__snapshot_data", "run__error")
        by_agent = defaultdict(list)
        newest = steps.order_by("-run__created_at")
        for step in sorted(newest, key=lambda step: step.run.owner_id != self.member.user_id):
            by_agent[step.agent].append(step)
        return by_agent

    def _last_calls(self) -> dict[str, Call]:
        calls = rollups.settled(self.member.team_id).filter(created_at__gte=self.since)
        if not self.member.is_admin:
            calls = calls.filter(user_id=self.member.user_id)
        newest = calls.only("agent", "created_at", "status", "model", "error")
        return {c.agent: c for c in reversed(list(newest.order_by("-created_at")[:RECENT_CALLS]))}
