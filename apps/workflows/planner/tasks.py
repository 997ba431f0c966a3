"""The task graph as a model proposes it, and what code requires of it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from pydantic import BaseModel, Field

from apps.agents.registry import Agent
from apps.core.errors import Refusal

MAX_TASKS = 12
EMAIL = "email"


class Task(BaseModel, frozen=True):
    key: str = Field(max_length=60, description="A short name, for other tasks to refer to.")
    title: str = Field(min_length=1, max_length=120, description="A heading, or a mail's subject.")
    capability: str = Field(min_length=1, max_length=80, description="The one that it calls for.")
    instruction: str = Field("", max_length=4000, description="What to produce.")
    needs: list[str] = Field([], description="The keys of the tasks whose work it builds on.")
    to: list[str] = Field([], description="For email: recipients, as the founder named them.")
    format: Literal["pdf", "docx"] = Field("pdf", description="For email: the attachment.")

    @property
    def is_mail(self) -> bool:
        return plain(self.capability) == EMAIL


class Graph(BaseModel):
    title: str = Field("", description="The result's subject, in up to six words, for its cover.")
    tasks: list[Task]
    outdated: list[str] = Field([], description="The keys of finished tasks that no longer apply.")


class InvalidPlan(Refusal):
    def __init__(self, fault: str) -> None:
        super().__init__(f"The plan cannot run: {fault}.", code="invalid_plan", status=409)


def plain(capability: str) -> str:
    return " ".join(capability.casefold().replace("_", " ").split())


def specialists(agents: Mapping[str, Agent]) -> dict[str, list[Agent]]:
    """Who has each capability. The chief of staff chooses who works, and does none of the work."""
    found: dict[str, list[Agent]] = {}
    for agent in agents.values():
        if agent.id != "orchestrator":
            for capability in agent.capabilities:
                found.setdefault(plain(capability), []).append(agent)
    return found


def menu(agents: Mapping[str, Agent]) -> str:
    """The capabilities that a task may name, for a prompt."""
    return ", ".join(dict.fromkeys([*specialists(agents), EMAIL]))


def in_order(tasks: Sequence[Task], finished: Collection[str] = ()) -> list[Task]:
    """The tasks, each after those that it needs."""
    if len(tasks) > MAX_TASKS:
        raise InvalidPlan(f"it has {len(tasks)} tasks, and the limit is {MAX_TASKS}")
    if twice := [key for key, count in Counter(task.key for task in tasks).items() if count > 1]:
        raise InvalidPlan(f"two tasks are called “{twice[0]}”")
    by_key = {task.key: task for task in tasks}
    for task in tasks:
        if unknown := [key for key in task.needs if key not in by_key and key not in finished]:
            raise InvalidPlan(f"“{task.key}” needs “{unknown[0][:60]}”, which is not a task")
        if task.is_mail and not task.to:
            raise InvalidPlan(f"“{task.key}” is a mail to nobody")
    try:
        order = list(TopologicalSorter({task.key: task.needs for task in tasks}).static_order())
    except CycleError as cycle:
        raise InvalidPlan(f"its tasks wait for each other ({' → '.join(cycle.args[1])})") from None
    return [by_key[key] for key in order if key in by_key]
