"""What a tool is given when it is called."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from uuid import UUID

from pydantic import BaseModel

from apps.accounts.models import Membership
from apps.agents.cast import CastMember, members_for
from apps.core import db
from apps.core.errors import Refusal
from apps.providers.types import Answer
from apps.runs.models import Run
from apps.runs.prompting import Material
from apps.runs.recipes import StepSpec
from apps.runs.snapshot import Snapshot
from apps.runs.tools import registry
from apps.runs.tools.journal import Journal, stored_uses
from apps.runs.tools.types import Use

if TYPE_CHECKING:
    from apps.runs.steps import StepContext

MAX_DEPTH = 3
# Brackets belong to a link only in pairs, as in Wikipedia's, and not when Markdown closes one.
LINK = re.compile(r"https?://(?:[^\s<>\"'`()\[\]]|\([^\s<>()]*\))+", re.IGNORECASE)

Recollection = Callable[[UUID], Iterable[str]]
RECOLLECTIONS: list[Recollection] = []


def own_words(function: Recollection) -> Recollection:
    """Register a source of what the person wrote ahead of a run, such as earlier in its chat."""
    RECOLLECTIONS.append(function)
    return function


def words_behind(step: StepContext) -> list[str]:
    # Not the step's brief, to which answers that a model worded are added.
    run = Run.objects.only("brief").get(pk=step.stream.lease.run_id)
    said = [run.brief, *step.snapshot.replies.values()]
    return said + [words for recall in RECOLLECTIONS for words in recall(run.pk)]


def links_in(text: str) -> list[str]:
    return [link.rstrip(".,;:!?*”’") for link in LINK.findall(text)]


@dataclass(frozen=True)
class ToolUse:
    step: StepContext
    member: Membership  # the run's owner
    call: Use
    schema: type[BaseModel] | None = None  # of the answer that the caller must give

    @property
    def run_id(self) -> UUID:
        return self.step.stream.lease.run_id

    @property
    def key(self) -> str:
        """The same if the call is made again after a crash, and otherwise unique."""
        return hashlib.sha256(f"{self.run_id}/{self.call.key}".encode()).hexdigest()[:32]

    @property
    def agent(self) -> str:
        return self.step.spec.agent

    @property
    def chain(self) -> tuple[str, ...]:
        """The step's agent, then each that was consulted in turn, ending with the caller."""
        return (*self.step.askers, self.agent)

    @property
    def depth(self) -> int:
        return len(self.step.askers)

    async def known_links(self) -> set[str]:
        """The links in the person's own words, and those that any tool of this run returned."""
        return await db.read(self._known_links)

    def own_words(self) -> list[str]:
        """What the person wrote for this run and ahead of it. This reads the database."""
        return words_behind(self.step)

    def _known_links(self) -> set[str]:
        known = {link for words in self.own_words() for link in links_in(words)}
        for use in stored_uses(self.run_id):
            known.update(use.links, (source.url for source in use.sources if source.url))
        return known

    async def handoff(self, to: str, name: str, why: str = "") -> None:
        """Show that the work passes to the agent with this id and name."""
        self._check(to)
        stream = self.step.stream
        journal = Journal(stream.lease, self.call.step, self.call.key)
        await db.write(journal.add_handoff, stream.attempt, self.call, to, name, why)

    async def consult(
        self,
        agent: CastMember | str,
        instruction: str,
        materials: Sequence[Material] = (),
        *,
        title: str = "A colleague's question",
        aloud: bool = False,
    ) -> Answer:
        """Run another agent's loop inside this call, as durably as the step's own.

        `instruction` is trusted, so what a model wrote goes in `materials`. With `aloud`, the
        answer streams as the step's text, for a tool that then returns it as `final`.
        """
        agent_id = agent if isinstance(agent, str) else agent.id
        self._check(agent_id)
        step = self.step
        inner = replace(
            step,
            spec=StepSpec(key=step.spec.key, agent=agent_id, title=title, instruction=instruction),
            snapshot=await db.read(self._snapshot_with, agent),
            askers=self.chain,
        )
        aloud = aloud and step.aloud and self.schema is None
        return await replace(inner, aloud=aloud).converse(self.call.key, materials)

    def _check(self, agent_id: str) -> None:
        if agent_id in self.chain:
            raise Refusal(f"That would go in a circle: {' → '.join((*self.chain, agent_id))}.")
        if self.depth >= MAX_DEPTH:
            raise Refusal(f"Work passes between agents at most {MAX_DEPTH} times in a row.")

    def _snapshot_with(self, agent: CastMember | str) -> Snapshot:
        snapshot = self.step.snapshot
        members, kit = snapshot.cast.members, snapshot.toolkit
        if isinstance(agent, str):
            agent = members.get(agent) or members_for(self.member.team, [agent])[agent]
        if agent.id not in kit.grants:
            kit = registry.equip(kit, self.member, [agent], snapshot.inputs)
        cast = snapshot.cast.played_by(agent.id, agent)
        return snapshot.model_copy(update={"cast": cast, "toolkit": kit})
