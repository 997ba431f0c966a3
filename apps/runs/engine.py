"""Executes one claimed run: each step starts as soon as those that it needs are stored."""

import asyncio
import logging
from functools import partial

from django.db import Error as DatabaseError

from apps.budgets.errors import CapReached, Superseded
from apps.budgets.limits import Usage
from apps.budgets.tabs import Tab
from apps.core import db
from apps.core.errors import Refusal
from apps.providers.types import Caller
from apps.runs import caps, envelopes, transitions
from apps.runs.leases import LeaseLost
from apps.runs.models import DONE, Status, StepStatus
from apps.runs.recipes import StepSpec
from apps.runs.sequels import RESCUES
from apps.runs.steps import KINDS, Finished, Skip, StepContext, reviewed
from apps.runs.streams import Broadcast, Stream
from apps.runs.transitions import Claim, Outcome
from apps.runs.waiting import Waiting

logger = logging.getLogger(__name__)

BUG = Outcome(
    Status.FAILED,
    "internal",
    "Command Center failed on this step, and its log says why. Finished work is kept.",
)


class Execution:
    def __init__(self, claim: Claim) -> None:
        self.lease = claim.lease
        self._streams: set[Stream] = set()
        self._tabs: dict[asyncio.Task[None], Tab] = {}
        self._winding_down = False
        self._shared_caps: dict[str, Usage] = {}  # those reached, by error code
        self._broadcast = Broadcast(claim.lease)
        self._start_from(claim)

    def _start_from(self, claim: Claim) -> None:
        self._attempts: dict[str, int] = {}
        self._done: set[str] = set()
        self._finished: dict[str, Finished] = {}
        self._unstarted: list[StepSpec] = []
        self._setbacks: dict[str, Outcome] = {}
        self._learn(claim)

    def _learn(self, claim: Claim) -> None:
        """Take in the steps that are new to this execution."""
        self._run, self._recipe = claim.run, claim.run.snapshot.recipe
        for step, spec in zip(claim.steps, self._recipe.steps, strict=True):
            if step.key in self._attempts:
                continue
            self._attempts[step.key] = step.attempt
            if step.status in DONE:
                self._done.add(step.key)
            else:
                self._unstarted.append(spec)
            if step.status == StepStatus.COMPLETED:
                self._finished[step.key] = Finished(spec, step.text, step.data)

    async def run(self) -> None:
        """Work until the run ends or waits."""
        outcome = await self._work()
        while outcome.status == Status.FAILED and self._recipe.id in RESCUES:
            claim = await db.write(transitions.rescue, self.lease, outcome)
            if len(claim.steps) == len(self._recipe.steps):
                break
            self._start_from(claim)
            outcome = await self._work()
        if reached := self._shared_caps.get(outcome.code):
            await db.write(caps.pause, self.lease, self._run.team_id, outcome, reached)
        else:
            await db.write(transitions.finish, self.lease, outcome)

    async def _work(self) -> Outcome:
        """Perform every step that can be. A setback holds up only the steps that follow it."""
        async with asyncio.TaskGroup() as tasks:
            self._start_ready(tasks)
        if self._winding_down:
            raise LeaseLost
        setbacks = [self._setbacks[s.key] for s in self._recipe.steps if s.key in self._setbacks]
        failures = [setback for setback in setbacks if setback.status == Status.FAILED]
        return next(iter(failures or setbacks), Outcome(Status.COMPLETED))

    def drafts(self) -> list[tuple[str, int, str]]:
        """The text of open steps that has grown since it was last asked for."""
        return [draft for stream in self._streams if (draft := stream.unsaved())]

    def wind_down(self) -> None:
        """Give up the run, once the steps that have their answers have stored them."""
        self._winding_down = True
        for tab in self._tabs.values():
            tab.close()

    def _start_ready(self, tasks: asyncio.TaskGroup) -> None:
        if self._winding_down:
            return
        for spec in [spec for spec in self._unstarted if self._done.issuperset(spec.needs)]:
            self._unstarted.remove(spec)
            tab = Tab(self._work_on(spec, tasks), tasks)
            self._tabs[tab.task] = tab
            tab.task.add_done_callback(self._tabs.pop)

    async def _work_on(self, spec: StepSpec, tasks: asyncio.TaskGroup) -> None:
        stream = Stream(self._broadcast, spec, self._attempts[spec.key])
        self._streams.add(stream)
        try:
            await self._perform(spec, stream)
        except LeaseLost, Superseded, DatabaseError:
            raise
        except Exception as problem:
            setback = self._setbacks[spec.key] = _setback(problem)
            if isinstance(problem, CapReached) and problem.usage.period:
                self._shared_caps.setdefault(problem.code, problem.usage)
            stop = transitions.stop_step
            await db.write(stop, self.lease, spec, stream.attempt, stream.shown, setback)
        else:
            self._done.add(spec.key)
            self._start_ready(tasks)
        finally:
            stream.close()
            self._streams.remove(stream)

    async def _perform(self, spec: StepSpec, stream: Stream) -> None:
        context = self._context(spec, stream)
        try:
            if not envelopes.applies(spec, context.snapshot, context.earlier):
                raise Skip("Not needed this time.")
            context = await envelopes.handed_to(context)
            output = await reviewed(context, await KINDS[spec.kind](context))
        except Skip as skip:
            await db.write(transitions.skip_step, self.lease, spec, stream.attempt, str(skip))
            return
        await stream.end_with(output.text)
        complete = partial(transitions.complete_step, thinking=stream.thinking)
        await db.write(complete, self.lease, spec, stream.attempt, stream.model, output)
        self._finished[spec.key] = Finished(spec, output.text, output.data)
        if output.sequel:
            self._learn(await db.write(transitions.claimed, self.lease))

    def _context(self, spec: StepSpec, stream: Stream) -> StepContext:
        run = self._run
        usable = self._recipe.ancestors(spec) & self._finished.keys()
        earlier = {s.key: self._finished[s.key] for s in self._recipe.steps if s.key in usable}
        caller = Caller(
            team_id=run.team_id,
            user_id=run.owner_id,
            run_id=run.pk,
            step=spec.key,
            agent=spec.agent,
            budget_id=run.budget_id,
            epoch=self.lease.epoch,
            priority=run.priority,
        )
        return StepContext(spec, run.brief, run.snapshot, earlier, caller, stream)


def _setback(problem: Exception) -> Outcome:
    if isinstance(problem, Waiting):
        return Outcome(problem.status, "question", str(problem))
    if isinstance(problem, CapReached):
        return Outcome(Status.PAUSED, problem.code, str(problem))
    if isinstance(problem, Refusal):
        return Outcome(Status.FAILED, problem.code, str(problem))
    logger.error("A step failed unexpectedly.", exc_info=problem)
    return BUG
