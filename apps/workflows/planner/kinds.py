"""The step that makes a plan, and the steps that carry it out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from uuid import UUID

from apps.accounts.models import Team
from apps.agents.registry import Agent, agents_of
from apps.core import db
from apps.runs import credentials, steps
from apps.runs.models import TRIAGE
from apps.runs.recipes import StepSpec
from apps.runs.sequels import Sequel
from apps.runs.steps import Finished, Material, Output, StepContext
from apps.workflows.planner.compiling import PLAN, WORK, compile_plan
from apps.workflows.planner.tasks import EMAIL, MAX_TASKS, Graph, InvalidPlan, Task, menu

AGAIN = (
    "You are planning again. List only the tasks that remain, and any mail that is still wanted. "
    "Finished tasks are paid for: do not list them, but name their keys in `needs`. Name in "
    "`outdated` only those that the founder's later message overturns. If a task failed, find "
    "another way, such as a smaller task or another capability."
)
EXCERPT = 1500


@steps.kind(PLAN)
async def plan(step: StepContext) -> Output:
    credentials.refuse_any({"The request": step.brief})
    agents = await db.read(_agents, step.caller.team_id)
    try:
        return await _propose(step, agents)
    except InvalidPlan as invalid:
        await step.stream.restart(f"{invalid} Planning again.")
        return await _propose(step, agents, Material("the fault in your last plan", str(invalid)))


def _agents(team_id: UUID) -> dict[str, Agent]:
    return agents_of(Team.objects.get(pk=team_id))


async def _propose(step: StepContext, agents: Mapping[str, Agent], *faults: Material) -> Output:
    work = (done for done in step.earlier.values() if done.spec.kind == WORK)
    finished = {done.spec.key: done for done in work if not done.spec.backstage}
    materials = [
        Material(f"the finished task {key}", f"{done.spec.title}\n\n{done.text[:EXCERPT]}")
        for key, done in finished.items()
    ]
    note = f"At most {MAX_TASKS} tasks. The team's capabilities: {menu(agents)}."
    if why := _as_written(step).params.get("why"):
        materials.append(Material("what has happened", str(why)))
        note += f"\n\n{AGAIN}"
    reading = [*_briefing(step).values(), *materials, *faults]
    answer = await step.ask(reading, note=note, schema=Graph, present=lambda _: "")
    assert isinstance(answer.value, Graph)
    sequel = _compiled(step, answer.value, agents, finished)
    title = None if why else answer.value.title.strip()
    return Output("\n".join(_described(sequel, agents)), title=title, sequel=sequel)


def _compiled(
    step: StepContext, graph: Graph, agents: Mapping[str, Agent], finished: Mapping[str, Finished]
) -> Sequel:
    spec = _as_written(step)
    outdated: set[str] = set()
    if steered := spec.params.get("steered"):  # only the founder outdates what they have paid for
        redone = (task.key for task in graph.tasks if _changes(task, finished.get(task.key)))
        outdated = finished.keys() & {*graph.outdated, *redone}
    kept = {key: done.spec for key, done in finished.items() if key not in outdated}
    tasks = [task for task in graph.tasks if task.key not in kept]
    if kept and not steered and all(task.is_mail for task in tasks):
        raise InvalidPlan("nothing takes the place of the task that failed")
    sequel = compile_plan(tasks, agents, step.snapshot, kept.values(), _gaps(spec))
    return replace(sequel, after=list(_briefing(step)), shelved=outdated)


def _briefing(step: StepContext) -> dict[str, Material]:
    """What the chat handed on, such as earlier work, by the key of the step that holds it."""
    return {
        key: Material("the chief of staff's notes", done.text)
        for key, done in step.earlier.items()
        if done.spec.kind == TRIAGE and done.text
    }


def _changes(task: Task, done: Finished | None) -> bool:
    return done is not None and task.instruction != done.spec.params.get("task")


def _described(sequel: Sequel, agents: Mapping[str, Agent]) -> Iterator[str]:
    added = sequel.recipe.steps
    for number, spec in enumerate(added, 1):
        who = "waits for you to confirm" if spec.kind == EMAIL else agents[spec.agent].name
        yield f"{number}. {spec.title} ({who})"
    if not added:
        yield "The finished work is all that is needed."
    elif gaps := _gaps(added[0]):
        yield f"\n{gaps}"


def _as_written(step: StepContext) -> StepSpec:
    """Braces in a model's words, as in “Dear {{name}}”, are no references to fill in."""
    return next(spec for spec in step.snapshot.recipe.steps if spec.key == step.spec.key)


def _gaps(spec: StepSpec) -> str:
    return str(spec.params.get("unmet", ""))


@steps.kind(WORK)
async def work(step: StepContext) -> Output:
    """One task. The result opens with whatever nobody could do, so no model can leave that out."""
    work = (done for done in step.earlier.values() if not done.spec.backstage)
    materials = [*_briefing(step).values(), *(Material(d.spec.title, d.text) for d in work)]
    spec = _as_written(step)
    if task := spec.params.get("task"):
        materials.append(Material("your sub-task", str(task)))
    note = opening = ""
    if gaps := _gaps(spec):
        materials.append(Material("what nobody could do", gaps))
        note = "Part of the brief was not done. Never write as if it had been."
        opening = f"> {gaps}\n\n" if spec.params["result"] else ""
    answer = await step.ask(materials, note=note, present=opening.__add__)
    return Output(opening + answer.text)
