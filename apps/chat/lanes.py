"""How a turn's run goes on, once triage has decided: with questions, or into a lane."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from uuid import UUID

from apps.brand.profile import Profile
from apps.chat import designing, desk, facts, recipes, routes
from apps.chat.finding import Finder
from apps.chat.handover import compressed
from apps.chat.intents import Intent
from apps.chat.notes import Exchange, Notes, Question
from apps.chat.reading import Reading
from apps.chat.situation import Situation
from apps.core.errors import Refusal
from apps.runs.models import Run
from apps.runs.sequels import Sequel
from apps.runs.steps import Output
from apps.strategy import record
from apps.strategy.document import escape
from apps.strategy.drafting import Reader
from apps.studio.designs.recipes import DESIGNER
from apps.workflows import catalogue, planner
from apps.workflows.decision import decider

NOT_READ = Reading(intent=Intent.UNCLEAR, confidence=0)
# An agent that reads pages or a project takes several calls, each longer than the last.
READING_TOOLS = frozenset({"read_page", "read_code"})
READERS_CAP = Decimal("1.50")
NO_SUCH_RUN = "I found no run of yours that fits. `/runs` lists them."


def ask(situation: Situation, exchange: Exchange) -> tuple[Notes, Output]:
    """The run waits in a further triage step, which reads the answer."""
    notes = situation.notes.but(exchanges=(*situation.notes.exchanges, exchange))
    reading = situation.reading.model_dump(mode="json") if situation.reading else None
    inputs = {"notes": notes.model_dump(mode="json"), "reading": reading}
    return notes, Output("", sequel=Sequel(recipes.triage(len(notes.exchanges)), inputs=inputs))


def enter(situation: Situation) -> tuple[Notes, Output]:
    reading, route = situation.reading or NOT_READ, situation.notes.route
    situation = situation.noting(facts=_facts(situation, reading))
    errand = desk.Errand.of(situation, reading)
    if route in routes.ABOUT_ONE_RUN or reading.intent == Intent.CONTINUE_RUN:
        match _earlier_run(situation, errand.words):
            case Exchange() as which:
                return ask(situation, which)
            case None:
                return _at_the_desk(situation, errand.model_copy(update={"reply": NO_SUCH_RUN}))
            case run_id:
                situation = situation.noting(active_run=run_id, last_work=run_id)
                errand = errand.model_copy(update={"run": run_id})
    if routes.lane_of(route) in ("A", "B", "W"):
        return _to_work(situation, reading)
    return _at_the_desk(situation, errand)


def _earlier_run(situation: Situation, words: str) -> UUID | Exchange | None:
    offered = [each for each in situation.notes.exchanges if each.runs]
    if offered and offered[-1].chosen_run:
        return offered[-1].chosen_run
    finder = Finder(situation.member, f"{words} {offered[-1].answer}" if offered else words)
    found = finder.one(situation.notes.last_work)
    if found.certain:
        return found.runs[0].pk
    choices: dict[str, UUID] = {}
    for run in found.runs:
        label = finder.label(run)
        choices[f"{label} ({len(choices) + 1})" if label in choices else label] = run.pk
    question = Question(text="Which run do you mean?", suggestions=tuple(choices))
    return Exchange(questions=(question,), runs=choices) if choices else None


def _at_the_desk(situation: Situation, errand: desk.Errand) -> tuple[Notes, Output]:
    inputs = {"errand": errand.model_dump(mode="json")}
    sequel = Sequel(recipes.desk(), inputs=inputs, routed=_routed(situation))
    return situation.notes, Output("", sequel=sequel)


def _to_work(situation: Situation, reading: Reading) -> tuple[Notes, Output]:
    step, route = situation.step, situation.notes.route
    agent, sequel = routes.agent_in(route), _sequel(situation, reading)
    active_id = situation.notes.active_run
    active = Run.objects.filter(pk=active_id).first() if active_id else None
    text = _briefing(situation, reading, active)
    brief = situation.own_words if agent else situation.brief
    if active and reading.intent == Intent.CONTINUE_RUN and not agent:
        brief += f"\n\nMy brief for the earlier run was:\n\n{active.brief}"
    budget = situation.message.run and situation.message.run.budget
    capped = situation.asked.capped or (budget and budget.cap != step.snapshot.recipe.max_cost)
    sequel = replace(
        sequel,
        after=[step.spec.key] if text else [],
        brief=brief,
        cap=None if capped else sequel.recipe.max_cost,
        approve_plan=situation.asked.approve_plan,
        inputs={"slots": {**situation.slot_values}, "message": str(situation.message.pk)},
        routed=_routed(situation),
    )
    notes = situation.notes.but(
        last_work=step.caller.run_id,
        active_run=active_id if agent else step.caller.run_id,
        session=agent or decider(sequel.recipe),
    )
    title = ("" if agent else reading.title or situation.text.strip()) or sequel.recipe.name
    return notes, Output(text, title=title, sequel=sequel)


def _sequel(situation: Situation, reading: Reading) -> Sequel:
    route, roster = situation.notes.route, situation.roster
    if route == routes.agent(DESIGNER):
        return Sequel(designing.recipe(situation))
    if agent := routes.agent_in(route):
        recipe = recipes.session(agent, roster.label(route) or agent)
        if agent in roster.agents and READING_TOOLS.intersection(roster.agents[agent].tools):
            recipe = recipe.model_copy(update={"max_cost": READERS_CAP})
        return Sequel(recipe)
    if route != routes.PLAN:
        return Sequel(catalogue.get(situation.member.team, routes.recipe_in(route)))
    # Triage's own call may have carried a plan. If that is no good, the planner makes one.
    with suppress(Refusal):
        return planner.compile_plan(reading.tasks, roster.agents, situation.step.snapshot)
    return Sequel(planner.recipe())


def _briefing(situation: Situation, reading: Reading, active: Run | None) -> str:
    """What the lane reads beside the founder's own words, and never as a part of them."""
    notes = situation.notes
    facts = dict(reading.brief or {}) | {name: each.value for name, each in notes.slots.items()}
    lines = (f"- {escape(n.replace('_', ' '))}: {escape(v)}" for n, v in facts.items() if v)
    parts = {
        "How the chief of staff reads the request": "\n".join(lines),
        "Questions put to the founder": notes.transcript(),
    }
    if active and decider(active.snapshot.recipe):  # follow-ups are often about the debate
        parts[f"Earlier work: {escape(active.title)}"] = record.compose(active).markdown()
    elif active:
        report = record.compose(active, record.Part.STRATEGY).markdown()
        parts[f"Earlier work, shortened: {escape(active.title)}"] = compressed(report)
    if routes.is_deliverable(notes.route):  # a specialist reads the conversation itself
        latest = {t.agent: t.reply for t in situation.memory.on_the_subject(notes) if t.agent}
        for agent, reply in latest.items():
            parts[f"Earlier advice, shortened: {agent}"] = compressed(reply)
    return "\n\n".join(f"## {title}\n\n{text}" for title, text in parts.items() if text)


def _facts(situation: Situation, reading: Reading) -> Profile | None:
    """Only an admin can change the profile, so nobody else is offered anything."""
    if not (reading.facts and situation.member.is_admin):
        return None
    snapshot = situation.step.snapshot
    found = Reader(situation.own_words, snapshot).draft(reading.facts).profile
    return facts.new_in(found, snapshot.cast.brand.profile)


def _routed(situation: Situation) -> dict[str, str | float | None]:
    notes = situation.notes
    return {
        "route": notes.route,
        "lane": routes.lane_of(notes.route),
        "label": situation.roster.label(notes.route),
        "intent": notes.intent,
        "confidence": notes.confidence,
    }
