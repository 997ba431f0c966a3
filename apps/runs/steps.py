"""What a kind of step is given, and what it gives back. Upper apps register their own kinds."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from apps.accounts.models import Membership
from apps.agents.cast import CastMember
from apps.core import db
from apps.core.errors import Refusal
from apps.providers.types import Answer, Caller, Route
from apps.runs import leases
from apps.runs.prompting import Material, Task
from apps.runs.recipes import StepSpec
from apps.runs.recipes.spec import MODEL_FREE
from apps.runs.snapshot import Snapshot
from apps.runs.streams import Presenter, Stream
from apps.runs.tools import Use, uses_of
from apps.runs.tools.loop import Loop
from apps.runs.tools.registry import seat_of
from apps.runs.transitions import Output

__all__ = ["KINDS", "Finished", "Material", "Output", "Skip", "StepContext", "kind"]


@dataclass(frozen=True)
class Finished:
    spec: StepSpec
    text: str
    data: dict[str, Any]
    # For what later steps work out from this one, so that each need not do it again.
    memo: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)


class Skip(Exception):
    """The step has nothing to do. The message says why, and later steps go on."""


@dataclass(frozen=True)
class StepContext:
    spec: StepSpec
    brief: str
    snapshot: Snapshot
    # The completed steps that this one builds on, in the recipe's order.
    earlier: Mapping[str, Finished]
    caller: Caller
    stream: Stream
    # In a consultation: the agents that are waiting for this one, and whether its text is shown.
    askers: tuple[str, ...] = field(default=(), kw_only=True)
    aloud: bool = field(default=True, kw_only=True)

    async def ask(
        self,
        materials: Sequence[Material] = (),
        *,
        note: str = "",
        schema: type[BaseModel] | None = None,
        present: Presenter | None = None,
    ) -> Answer:
        """Put the step's instruction to its agent. `note` adds to it, and is trusted."""
        stream, agent = self.stream, self.snapshot.cast.members[self.spec.agent]
        stream.model, stream.present = self.routes(agent)[0].model, present
        stream.asked += 1
        loop = f"{self.spec.key}/{stream.asked}"
        await stream.begin()
        return await self.converse(loop, materials, note, schema)

    async def converse(
        self,
        loop: str,
        materials: Sequence[Material],
        note: str = "",
        schema: type[BaseModel] | None = None,
    ) -> Answer:
        """Run the tool loop of this name, from wherever it had got to."""
        added = [material for prepare in PREPARERS for material in await prepare(self)]
        tools = self.snapshot.tools_for(self.spec)
        task = Task(self.snapshot, self.brief, self.spec, note, schema, tools)
        return await Loop(self, loop, task, [*materials, *added]).answer()

    async def write[*Args, T](self, function: Callable[[*Args], T], *args: *Args) -> T:
        """As `db.write`, unless the run has been stopped or taken over."""

        def under_the_lease() -> T:
            result = function(*args)
            leases.require(self.stream.lease)
            return result

        return await db.write(under_the_lease)

    def owner(self) -> Membership:
        """Reads the database."""
        if member := seat_of(self.caller.team_id, self.caller.user_id):
            return member
        raise Refusal("The run’s owner has lost their seat.", code="owner_left")

    def routes(self, agent: CastMember) -> list[Route]:
        return agent.routes[self.spec.tier or agent.tier]


Kind = Callable[[StepContext], Awaitable[Output]]

Preparer = Callable[[StepContext], Awaitable[Sequence[Material]]]
Reviewer = Callable[[StepContext, Output, Sequence[Use]], Awaitable[Output | None]]

KINDS: dict[str, Kind] = {}
PREPARERS: list[Preparer] = []
REVIEWERS: list[Reviewer] = []


def before_asking(function: Preparer) -> Preparer:
    """Register something that may add to the reading of any step that asks a model."""
    PREPARERS.append(function)
    return function


def after_answering(function: Reviewer) -> Reviewer:
    """Register something that sees each output with its step's calls, and may return another."""
    REVIEWERS.append(function)
    return function


async def reviewed(step: StepContext, output: Output) -> Output:
    uses = await uses_of(step.stream.lease.run_id, step.spec.key) if step.stream.used_tools else ()
    for review in REVIEWERS:
        output = await review(step, output, uses) or output
    return output


def kind(name: str, *, asks_model: bool = True) -> Callable[[Kind], Kind]:
    """A run in which no step asks a text model can start with none connected."""
    if not asks_model:
        MODEL_FREE.add(name)

    def register(function: Kind) -> Kind:
        KINDS[name] = function
        return function

    return register


@kind("answer")
async def answer(step: StepContext) -> Output:
    """A reply in plain Markdown, having read all earlier work."""
    materials = [Material(done.spec.title, done.text) for done in step.earlier.values()]
    return Output((await step.ask(materials)).text)
