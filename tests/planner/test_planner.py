from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections, transaction
from django.http import Http404

from apps.context import services as context
from apps.core.errors import Refusal
from apps.outbox.models import Action
from apps.runs import services, transitions
from apps.runs.models import Run, Status
from apps.strategy import record
from apps.workflows import planner
from commandcenter.standin import Rule
from tests.support.engine import execute
from tests.support.standin import held_until

PLANNING = "Your task: Plan"
REPLANNING = "Your task: New plan"


def task(key, capability, needs="", **more):
    fields = {"key": key, "title": key.title(), "capability": capability, "needs": needs.split()}
    return fields | {"instruction": f"Work out the {key}.", "to": [], "format": "pdf"} | more


def plans(*tasks, when=PLANNING, outdated=(), times=1, title=""):
    graph = {"title": title, "tasks": list(tasks), "outdated": list(outdated)}
    return Rule(when=when, reply=graph, times=times)


def says(title, text=None, **rule):
    return Rule(when=f"Your task: {title}", reply=text or f"Said of {title}", **rule)


def fails(title):
    return Rule(when=f"Your task: {title}", fault="refusal")


def calls(standin, title):
    return [call for call in standin.calls if f"# Your task: {title}\n" in call.text]


def statuses(run):
    return {step.key: step.status for step in run.steps.all()}


def document(run):
    return "\n".join(section.markdown for section in record.compose(run).sections)


@pytest.fixture
def plan(run_team):
    return lambda **options: run_team(recipe=planner.recipe(), **options)


PRICE, SLOGAN = task("price", "pricing"), task("slogan", "copywriting")


def test_independent_tasks_run_together_and_are_combined(plan, standin):
    standin.script(plans(PRICE, SLOGAN), says("Price", hold_after=0), says("Slogan"))
    with held_until(standin, lambda: calls(standin, "Slogan")):
        run = plan()
    assert run.status == Status.COMPLETED
    assert run.snapshot.recipe.agents == ["orchestrator", "sales", "creative", "assistant"]
    (price,), (slogan,), (result,) = (calls(standin, t) for t in ("Price", "Slogan", "Result"))
    assert slogan.started < price.ended and "Said of Price" not in slogan.text
    assert "Said of Price" in result.text and "Said of Slogan" in result.text


def test_a_chain_of_tasks_pays_for_no_combining(plan, standin):
    standin.script(plans(task("slogan", "Copywriting", "price"), PRICE), says("Price"))
    run = plan()
    assert list(statuses(run)) == ["plan", "price", "slogan"]
    assert run.snapshot.recipe.result == "slogan"
    assert "Said of Price" in calls(standin, "Slogan")[0].text


def test_braces_in_a_task_reach_the_agent_as_written(plan, standin):
    standin.script(plans(task("letter", "drafting", instruction="Begin with Dear {{name}}")))
    assert plan().status == Status.COMPLETED
    assert "Dear {{name}}" in calls(standin, "Letter")[0].text


def test_the_plan_shows_and_waits_for_approval(transactional_db, api, owner, standin):
    standin.script(plans(PRICE, SLOGAN))
    body = {"input": "Price it", "recipe": "plan", "options": {"approvePlan": True}}
    started = api(owner).post("/api/v1/tasks", body, content_type="application/json")
    run = execute(Run.objects.get(pk=started.json()["taskId"]))
    shown = run.events.filter(type="plan_created").last().data["steps"]
    assert (run.status, len(standin.calls)) == (Status.NEEDS_APPROVAL, 1)
    assert [step["key"] for step in shown] == ["plan", "price", "slogan", "result"]
    services.resume(owner, run.pk)
    assert execute(run).status == Status.COMPLETED


def test_a_capability_that_nobody_has_opens_the_result(plan, standin):
    rivals = task("rivals", "phone calls")
    standin.script(plans(rivals, task("price", "pricing", "rivals")), says("Price", "I searched."))
    run = plan()
    assert not calls(standin, "Rivals")
    assert document(run).startswith("> Not done: “Rivals”. It needs phone calls, which nobody")


def test_nothing_is_mailed_when_nobody_can_do_the_work(plan, standin):
    standin.script(plans(task("rivals", "phone calls"), task("send", "email", to=["me"])))
    run = plan()
    assert (run.status, run.error_code) == (Status.FAILED, "no_capability")
    assert "phone calls" in run.error and not Action.objects.exists()


def test_mail_waits_in_the_outbox_with_the_result(plan, standin, owner):
    context.update(owner, {"contacts": [{"name": "Ana", "email": "ana@example.com"}]})
    standin.script(plans(task("send", "email", to=["Ana"], format="docx"), PRICE, title="Prices"))
    run = plan()
    action = Action.objects.get(run=run)
    assert (action.status, action.payload["to"]) == ("pending", ["ana@example.com"])
    assert [file.name for file in action.files()] == ["prices-full.docx"]


def test_a_faulty_graph_is_sent_back_once(plan, standin):
    loop = plans(task("a", "pricing", "b"), task("b", "pricing", "a"), times=3)
    standin.script(loop, plans(PRICE))
    run = plan()
    assert (run.status, run.error_code, len(standin.calls)) == (Status.FAILED, "invalid_plan", 2)
    assert "wait for each other" in standin.calls[1].text


def test_a_failed_step_leads_to_a_new_plan_that_keeps_finished_work(plan, standin):
    again = plans(PRICE, task("tagline", "drafting", "price"), when=REPLANNING, outdated=["price"])
    standin.script(plans(PRICE, SLOGAN), again, says("Price"), fails("Slogan"))
    run = plan()
    assert run.status == Status.COMPLETED and record.compose(run).gaps == ()
    assert (statuses(run)["slogan"], run.snapshot.recipe.result) == ("skipped", "tagline")
    assert len(calls(standin, "Price")) == 1
    assert "declined to answer" in calls(standin, "New plan")[0].text
    assert "Said of Price" in calls(standin, "Tagline")[0].text
    numbers = [event.number for event in run.events.all()]
    assert numbers == list(range(1, run.last_event + 1))


def test_a_fork_replays_neither_planning_nor_what_was_set_aside(plan, standin, owner):
    again = plans(task("tagline", "drafting", "price"), when=REPLANNING)
    standin.script(plans(PRICE, task("slogan", "copywriting", "price")), again, fails("Slogan"))
    assert execute(services.fork(owner, plan().pk, redo=["price"])).status == Status.COMPLETED
    paid = [len(calls(standin, title)) for title in ("Price", "Tagline", "Slogan", "New plan")]
    assert paid == [2, 2, 1, 1]


def test_a_run_is_planned_again_at_most_twice(plan, standin, owner):
    standin.script(plans(SLOGAN), plans(SLOGAN, when=REPLANNING, times=9), fails("Slogan"))
    run = plan()
    assert (run.status, run.error_code) == (Status.FAILED, "refused")
    assert (len(calls(standin, "New plan")), len(calls(standin, "Slogan"))) == (2, 3)
    with pytest.raises(Refusal, match="twice"):
        planner.steer(owner, run.pk, "Try again")


def test_a_new_plan_cannot_hide_that_work_failed(plan, standin):
    standin.script(plans(PRICE, SLOGAN), plans(when=REPLANNING, times=2), fails("Slogan"))
    run = plan()
    assert (run.status, run.error_code) == (Status.FAILED, "invalid_plan")


def test_a_new_plan_still_says_what_nobody_could_do(plan, standin):
    again = plans(task("tagline", "drafting"), when=REPLANNING)
    standin.script(plans(task("rivals", "phone calls"), SLOGAN), again, fails("Slogan"))
    assert document(plan()).startswith("> Not done: “Rivals”")


def test_a_rejected_key_is_not_planned_around(plan, standin):
    standin.script(plans(PRICE), Rule(when="Your task: Price", fault="bad_key"))
    assert statuses(plan()) == {"plan": "completed", "price": "failed"}


def test_a_rescue_that_runs_twice_adds_one_plan(plan, standin, owner):
    standin.script(plans(PRICE))
    run = plan(approve_plan=True)
    services.resume(owner, run.pk)
    failure = transitions.Outcome(Status.FAILED, "refused", "No.")
    with transaction.atomic():
        lease = transitions.claim(run.pk).lease
        transitions.stop_step(lease, run.snapshot.recipe.steps[1], 1, "", failure)
        claims = [transitions.rescue(lease, failure) for _ in range(2)]
    assert [len(claim.steps) for claim in claims] == [3, 3]


def test_a_message_stops_work_under_way_and_keeps_what_is_done(transactional_db, owner, standin):
    slogan = task("slogan", "copywriting", "price")
    again = plans(task("poem", "drafting", "price"), when=REPLANNING)
    standin.script(plans(PRICE, slogan), again, says("Slogan", "A b c d e f " * 9, hold_after=2))
    run = services.start(owner, "Price it", planner.recipe())
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(execute, run)
        standin.wait_until(lambda: standin.held_streams)
        planner.steer(owner, run.pk, "A poem instead")
        standin.release()
        assert working.result().status == Status.QUEUED
        pool.submit(connections.close_all)
    run = execute(run)
    assert run.status == Status.COMPLETED and statuses(run)["slogan"] == "skipped"
    assert len(calls(standin, "Price")) == 1
    assert "A poem instead" in calls(standin, "Poem")[0].text


def test_work_that_the_founder_overturns_leaves_the_result(plan, standin, owner, api):
    again = plans(PRICE | {"instruction": "In euros."}, when=REPLANNING)
    mail = task("send", "email", to=["A stranger"])
    standin.script(plans(PRICE, mail), again, says("Price", "Dollars", times=1), says("Price"))
    run = plan()
    assert run.status == Status.NEEDS_INPUT
    url, body = f"/api/v1/tasks/{run.pk}/replan", {"input": "Use euros, and mail nobody"}
    assert api(owner).post(url, body, content_type="application/json").status_code == 202
    run = execute(run)
    assert run.status == Status.COMPLETED
    assert "Said of Price" in document(run) and "Dollars" not in document(run)


def test_only_its_owner_steers_a_plan_and_only_while_unfinished(plan, standin, owner, teammate):
    standin.script(plans(PRICE))
    run = plan()
    with pytest.raises(Http404):
        planner.steer(teammate, run.pk, "More")
    with pytest.raises(Refusal, match="unfinished"):
        planner.steer(owner, run.pk, "More")
