"""The kinds of step that make a plan. Each keeps its reply, citations and all, in its data."""

from collections.abc import Callable, Sequence

from apps.runs.steps import Material, Output, Skip, StepContext, kind
from apps.runs.waiting import reply_to
from apps.strategy import citations, gonogo, guides, layouts, materials, pinning
from apps.strategy.fields import Reply
from apps.strategy.plan import Plan
from apps.strategy.positions import Position
from apps.strategy.rulings import SPECIALISTS, Briefing, Facts, Judgement, Scan, Strategy
from apps.strategy.tables import escape
from apps.strategy.verdicts import Verdict
from apps.strategy.writer import Presenter, ProsePresenter, Writer

NOTES = "the chief of staff's notes"
REVIEW = (
    "The conflict scan is done. Give the team your ruling before it revises, "
    "or leave this empty to let the CEO decide."
)


@kind("briefing")
async def briefing(step: StepContext) -> Output:
    reading = [Material(NOTES, done.text) for done in step.earlier.values()]
    return await _pin(step, Briefing, layouts.BriefingLayout, reading)


@kind("facts")
async def facts(step: StepContext) -> Output:
    """The half of a briefing that code checks. `sub-brief` steps write the other half."""
    return await _pin(step, Facts, layouts.FactsLayout, [])


@kind("sub-brief")
async def sub_brief(step: StepContext) -> Output:
    reading = [
        Material(NOTES if done.spec.backstage else done.spec.title, done.text)
        for done in step.earlier.values()
    ]
    plan = _plan(step)
    answer = await step.ask(reading, present=lambda raw: plan.cite(raw[: citations.settled(raw)]))
    return Output(plan.cite(answer.text), {"reply": answer.text})


@kind("position")
async def position(step: StepContext) -> Output:
    plan = _plan(step)
    earlier = materials.positions(plan, plan.positions)
    asked = [*materials.sub_brief(plan, step.spec.agent), *earlier]
    return await _take_position(step, plan, asked)


@kind("scan")
async def scan(step: StepContext) -> Output:
    plan = _plan(step)
    positions = materials.positions(plan, plan.positions)
    reading = [*positions, *materials.figures(plan), *materials.findings(plan)]
    reading += materials.rulings(plan)
    resolved_apart = any(each.kind == "resolution" for each in step.snapshot.recipe.steps)
    schema: type[Scan] = Judgement if resolved_apart else Scan
    reply, text = await _ask_for(
        step, schema, lambda: layouts.ScanLayout(plan), reading, guides.CITING
    )
    findings = [finding.model_dump(mode="json") for finding in plan.findings]
    return Output(text, _data_of(reply) | {"findings": findings})


@kind("review")
async def review(step: StepContext) -> Output:
    ruling = reply_to(step, REVIEW).strip()
    return Output(escape(ruling) or "The team carries on as the CEO asked.", {"reply": ruling})


@kind("revision")
async def revision(step: StepContext) -> Output:
    plan, agent = _plan(step), step.spec.agent
    if not materials.must_revise(plan, agent):
        raise Skip("Not needed this time.")
    reading = materials.to_revise(plan, agent)
    return await _take_position(step, plan, reading, guides.ruling(plan))


@kind("report")
async def report(step: StepContext) -> Output:
    plan = _plan(step)
    own = materials.positions(plan, [step.spec.agent])
    reading = [*own, *materials.figures(plan), *materials.rulings(plan)]
    reply, text = await _write_up(step, plan, reading)
    return Output(text, {"reply": reply})


@kind("strategy")
async def strategy(step: StepContext) -> Output:
    """In one call. The next three kinds do the same sooner, with the sections side by side."""
    return await _conclude(step, Strategy, layouts.StrategyLayout)


@kind("resolution")
async def resolution(step: StepContext) -> Output:
    return await _conclude(step, Judgement, layouts.ResolutionLayout)


@kind("section")
async def section(step: StepContext) -> Output:
    plan, key = _plan(step), step.spec.key
    reply, text = await _write_up(step, plan, materials.for_section(plan, key))
    return Output(text, {"reply": {key: reply.strip()}})


@kind("assembly", asks_model=False)
async def assembly(step: StepContext) -> Output:
    """The whole strategy as one step's text, for whatever needs or shows the result."""
    plan = _plan(step)
    if plan.strategy is None:
        raise Skip("Nothing was decided.")
    return Output(layouts.StrategyLayout(plan).finish(plan.strategy))


@kind("verdict")
async def verdict(step: StepContext) -> Output:
    plan = _plan(step)
    objections = [f"{each.reason} At best: {each.at_best}." for each in gonogo.objections(plan)]
    reading = [
        *materials.positions(plan, plan.positions),
        *materials.figures(plan),
        Material("What the checks found", "\n".join(objections) or "Nothing."),
    ]
    reply, text = await _ask_for(
        step, Verdict, lambda: layouts.VerdictLayout(plan), reading, guides.CITING
    )
    return Output(text, _data_of(reply))


async def _pin(
    step: StepContext,
    schema: type[Briefing],
    layout: type[layouts.BriefingLayout],
    reading: Sequence[Material],
) -> Output:
    plan = _plan(step)
    note = guides.translating([plan.style.name(agent) for agent in SPECIALISTS])
    reply, text = await _ask_for(step, schema, lambda: layout(plan, step.brief), reading, note)
    reply = pinning.verified(reply, step.brief, plan.style)
    title = plan.after(step.spec.kind, step.spec.agent, reply).cite(reply.title)
    return Output(text, _data_of(reply) | {"brief": step.brief}, title=title or None)


async def _write_up(step: StepContext, plan: Plan, reading: Sequence[Material]) -> tuple[str, str]:
    """Prose as the model wrote it, and as it reads."""
    answer = await step.ask(reading, note=guides.concluding(plan), present=ProsePresenter(plan))
    return answer.text, layouts.with_legend(citations.marked(answer.text, plan), plan)


async def _conclude(
    step: StepContext, schema: type[Reply], layout: type[layouts.StrategyLayout]
) -> Output:
    plan = _plan(step)
    final = materials.positions(plan, plan.positions)
    reading = [*final, *materials.conflicts(plan), *materials.figures(plan)]
    reading += [*materials.rulings(plan), *materials.still_wrong(plan)]
    reply, text = await _ask_for(
        step, schema, lambda: layout(plan), reading, guides.concluding(plan)
    )
    return Output(text, _data_of(reply))


async def _take_position(
    step: StepContext, plan: Plan, reading: Sequence[Material], note: str = ""
) -> Output:
    settings = materials.set_for(plan, step.spec.agent)
    reply, text = await _ask_for(
        step,
        Position,
        lambda: layouts.PositionLayout(plan, step.spec.kind, step.spec.agent),
        [*reading, *materials.figures(plan), *settings],
        "\n".join(filter(None, [guides.POSITION, guides.SET_FOR if settings else "", note])),
    )
    return Output(text, _data_of(reply))


async def _ask_for[R: Reply](
    step: StepContext,
    schema: type[R],
    new_writer: Callable[[], Writer],
    reading: Sequence[Material],
    note: str,
) -> tuple[R, str]:
    answer = await step.ask(reading, note=note, schema=schema, present=Presenter(new_writer))
    assert isinstance(answer.value, schema)
    return answer.value, new_writer().finish(answer.value)


def _plan(step: StepContext) -> Plan:
    return Plan.of(step.snapshot, step.earlier.values())


def _data_of(reply: Reply) -> dict[str, object]:
    return {"reply": reply.model_dump(mode="json", exclude_unset=True)}
