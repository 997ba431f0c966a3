"""Where the team stands: the finished steps' replies, read together."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from pydantic import JsonValue

from apps.runs.snapshot import Snapshot
from apps.runs.steps import Finished
from apps.strategy import checks, citations, disputes, figures, forks, sensitivity
from apps.strategy.checks import Finding, NotChecked
from apps.strategy.figures import Figure, Table, as_figure
from apps.strategy.forks import Fork
from apps.strategy.givens import LOOKED_UP, Givens
from apps.strategy.labels import Label
from apps.strategy.positions import Milestone, Origin, Position
from apps.strategy.rulings import (
    DEADLINE,
    FOUNDER,
    Briefing,
    Dispute,
    Facts,
    Judgement,
    Scan,
    Strategy,
)
from apps.strategy.sensitivity import Guess
from apps.strategy.style import Style
from apps.strategy.tabulating import tabulate
from apps.strategy.verdicts import Verdict

__all__ = ["DEADLINE", "Edit", "Guess", "Plan"]


@dataclass(frozen=True)
class Edit:
    """A section's new prose, and the assumptions that were in force when it was written."""

    text: str
    assumptions: Mapping[str, Decimal] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """Prose in here is as the model wrote it, with its citations. `cite` prints them."""

    team_style: Style
    givens: Givens = field(default_factory=Givens)
    fork: Fork = field(default_factory=Fork)
    briefing: Briefing | None = None
    sub_briefs: tuple[str, ...] = ()
    openings: Mapping[str, Position] = field(default_factory=dict)
    # Whose positions each agent had read. One that is missing had read all those before it.
    builds_on: Mapping[str, frozenset[str]] = field(default_factory=dict)
    scan: Scan | None = None
    # What the checks had found by the scan.
    raised: tuple[Finding, ...] = ()
    founder_ruling: str = ""
    revisions: Mapping[str, Position] = field(default_factory=dict)
    reports: Mapping[str, str] = field(default_factory=dict)
    strategy: Strategy | None = None
    assumptions: Mapping[str, Decimal] = field(default_factory=dict)
    overrulings: Mapping[int, str] = field(default_factory=dict)
    edits: Mapping[str, Edit] = field(default_factory=dict)

    @classmethod
    def of(cls, snapshot: Snapshot, finished: Iterable[Finished]) -> Plan:
        names = {agent: member.name for agent, member in snapshot.cast.members.items()}
        fork = Fork.model_validate(snapshot.inputs)
        plan = cls(
            Style(snapshot.date, snapshot.currency, snapshot.locale, names),
            Givens.of(snapshot.cast.brand),
            fork,
            builds_on=_reading(snapshot),
            assumptions=fork.figures,
            overrulings=fork.overrulings,
        )
        read: tuple[object, ...] = (cls,)
        for step in finished:
            read += (step.spec.key,)
            if read not in step.memo:
                reply = step.data.get("reply")
                step.memo[read] = plan._noting(step.data).after(
                    step.spec.kind, step.spec.agent, reply
                )
            plan = step.memo[read]
        return plan

    def after(self, kind: str, agent: str, reply: object) -> Plan:
        """The plan with one more step's reply in it."""
        match kind:
            case "briefing" | "facts":
                schema = Facts if kind == "facts" else Briefing
                return replace(self, briefing=schema.model_validate(reply))
            case "sub-brief":
                return replace(self, sub_briefs=(*self.sub_briefs, str(reply)))
            case "position":
                opening = Position.model_validate(reply)
                return replace(self, openings={**self.openings, agent: opening})
            case "scan":
                return replace(self, scan=Scan.model_validate(reply))
            case "review":
                return replace(self, founder_ruling=str(reply))
            case "revision":
                revision = Position.model_validate(reply)
                return replace(self, revisions={**self.revisions, agent: revision})
            case "report":
                return replace(self, reports={**self.reports, agent: str(reply)})
            case "resolution":
                return replace(self, strategy=Strategy.decided(Judgement.model_validate(reply)))
            case "section" if self.strategy and isinstance(reply, dict):
                return replace(self, strategy=self.strategy.with_sections(reply))
            case "strategy":
                return replace(self, strategy=Strategy.model_validate(reply))
            case "verdict":
                return replace(self, strategy=Verdict.model_validate(reply))
        return self

    def _noting(self, data: Mapping[str, Any]) -> Plan:
        """With what code kept beside a step's reply."""
        if "brief" in data:
            return replace(self, givens=replace(self.givens, brief=data["brief"]))
        if LOOKED_UP in data:
            return replace(self, givens=self.givens.having_found(data[LOOKED_UP]))
        if "findings" in data:
            return replace(self, raised=tuple(map(Finding.model_validate, data["findings"])))
        return self

    def assuming(self, values: Mapping[str, Decimal]) -> Plan:
        accepted = {key: forks.accepted(self.figures, key, each) for key, each in values.items()}
        return replace(self, assumptions={**self.assumptions, **accepted})

    def as_inputs(self) -> dict[str, JsonValue]:
        """The inputs of a fork that is to keep this plan's assumptions and overrulings."""
        return forks.fork_of(self).model_dump(mode="json")

    @cached_property
    def original(self) -> Plan:
        """The plan as the team wrote it, without what the founder changed afterwards."""
        fork = self.fork
        if (self.assumptions, self.overrulings, self.edits) == (fork.figures, fork.overrulings, {}):
            return self
        return replace(self, assumptions=fork.figures, overrulings=fork.overrulings, edits={})

    @cached_property
    def unrevised(self) -> Plan:
        """The plan that the conflict scan looked at."""
        return replace(self.original, revisions={})

    @cached_property
    def style(self) -> Style:
        if self.briefing is None:
            return self.team_style
        words = {label.english.casefold(): label.translated for label in self.briefing.labels}
        return replace(self.team_style, language=self.briefing.language, translations=words)

    @cached_property
    def positions(self) -> dict[str, Position]:
        return {
            agent: opening.revised(self.revisions[agent]) if agent in self.revisions else opening
            for agent, opening in self.openings.items()
        }

    def read_by(self, agent: str) -> list[str]:
        earlier = list(self.openings)[: list(self.openings).index(agent)]
        return [each for each in earlier if each in self.builds_on.get(agent, earlier)]

    @cached_property
    def figures(self) -> Table:
        pins = [pin for pin in self.fork.pins if pin.figure.owner in (FOUNDER, *self.openings)]
        # Until its owner has spoken, a fork's figure is nobody else's to see.
        waiting = {pin.figure.key for pin in self.fork.pins if pin not in pins}
        assumed = {key: value for key, value in self.assumptions.items() if key not in waiting}
        return tabulate(self._pinned(), self._claims(), pins, assumed, self.style)

    def _pinned(self) -> Iterator[Figure]:
        for stated in self.briefing.figures if self.briefing else ():
            yield as_figure(stated, FOUNDER, Origin.FOUNDER, self.style)
        for amount in self.givens.figures:
            yield as_figure(amount, FOUNDER, Origin.PROFILE, self.style)

    def _claims(self) -> list[Figure]:
        """A key stays with the agent who used it first, until they drop it."""
        openings = reversed(list(self.openings.items()))
        first_users = {claim.key: agent for agent, said in openings for claim in said.figures}
        claims = [
            as_figure(claim, agent, self.givens.origin_of(claim, self.style), self.style)
            for agent, position in self.positions.items()
            for claim in {claim.key: claim for claim in position.figures}.values()
        ]
        return sorted(claims, key=lambda each: first_users.get(each.key, each.owner) != each.owner)

    def inputs_of(self, key: str) -> set[str]:
        return figures.inputs_of(self.figures, key)

    @cached_property
    def guesses(self) -> list[Guess]:
        return sensitivity.guesses_in(self.figures, self.style)

    @cached_property
    def _verdicts(self) -> list[Finding | NotChecked]:
        return checks.run(self)

    @property
    def findings(self) -> list[Finding]:
        return [each for each in self._verdicts if isinstance(each, Finding)]

    @property
    def not_checked(self) -> list[NotChecked]:
        return [each for each in self._verdicts if isinstance(each, NotChecked)]

    @property
    def outdated(self) -> list[str]:
        return list(checks.outdated(self))

    @cached_property
    def milestones(self) -> dict[str, Milestone]:
        """By date. The last to schedule a key wins, which is the Project Manager."""
        latest = {m.key: m for position in self.positions.values() for m in position.milestones}
        return dict(sorted(latest.items(), key=lambda pair: (pair[1].end_day, pair[1].start_day)))

    @cached_property
    def disputes(self) -> tuple[Dispute, ...]:
        """The CEO's, then one for each kind of finding that the CEO passed over."""
        found = disputes.with_findings(self.scan, self.raised, self.style) if self.scan else ()
        return tuple(
            disputes.put_to_all_sides(dispute) if number in self.fork.overrulings else dispute
            for number, dispute in enumerate(found, 1)
        )

    @property
    def ruled_in_words(self) -> str:
        """The founder's rulings that belong to no numbered conflict."""
        decided = [f"On “{topic}”: {decision}" for topic, decision in self.fork.decided.items()]
        return "\n".join(filter(None, [self.founder_ruling, *decided]))

    @property
    def deadline(self) -> int | None:
        stated = self.briefing and self.briefing.deadline
        return stated.day(self.style.today) if stated else None

    def cite(self, text: str) -> str:
        return citations.cite(text, self._value_of)

    def printed(self, figure: Figure) -> str:
        """A figure inside a sentence, where the words around it name what is counted."""
        doubt = f"({self.style.say(Label.UNCHECKED)})"
        if figure.value is None:
            return f"{figure.label} {doubt}"
        amount = self.style.amount(figure.value, figure.unit)
        return f"{amount} {doubt}" if figure.unchecked else amount

    def _value_of(self, key: str) -> str:
        if key in self.figures:
            return self.printed(self.figures[key])
        if key == DEADLINE and self.deadline is not None:
            return self.style.day(self.deadline)
        if key in self.milestones:
            return self.style.day(self.milestones[key].end_day)
        return f"{key.replace('_', ' ')} ({self.style.say(Label.UNCHECKED)})"


def _reading(snapshot: Snapshot) -> dict[str, frozenset[str]]:
    recipe = snapshot.recipe
    steps = {step.key: step for step in recipe.steps if step.kind == "position"}
    return {
        step.agent: frozenset(steps[key].agent for key in recipe.ancestors(step) & steps.keys())
        for step in steps.values()
    }
