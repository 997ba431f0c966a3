from decimal import Decimal

import pytest
from django.db import connection

from apps.budgets.models import Call
from apps.core.errors import Refusal
from apps.runs import recipes, services, steps
from apps.runs.models import Status
from apps.runs.sequels import Sequel
from apps.runs.waiting import reply_to
from commandcenter.standin import Rule
from tests.support.engine import execute
from tests.support.standin import held_until


def recipe_of(*rows, **fields):
    """A recipe from (key, needs) rows. Each step's prompt says `Task KEY.`"""
    specs = [
        {"key": key, "agent": "assistant", "title": key, "instruction": f"Task {key}."}
        | {"needs": needs.split(), **(rest[0] if rest else {})}
        for key, needs, *rest in rows
    ]
    source = {"name": "Test", "max_cost": 5, "result": rows[-1][0], "steps": specs}
    return recipes.parse("test", source | fields)


DIAMOND = recipe_of(("a", ""), ("b", "a"), ("c", "a"), ("d", "b c"))


def asked(standin):
    return [call.text.rpartition("Task ")[2][0] for call in standin.calls]


def statuses(run):
    return {step.key: step.status for step in run.steps.all()}


def test_a_step_reads_what_it_builds_on_and_nothing_else(run_team, standin):
    standin.script(*(Rule(when=f"Task {key}.", reply=f"Said by {key}") for key in "abcd"))
    run = run_team(recipe=DIAMOND)
    prompts = dict(zip(asked(standin), (call.text for call in standin.calls), strict=True))
    assert run.status == Status.COMPLETED
    assert "Said by a" in prompts["c"] and "Said by b" not in prompts["c"]
    assert all(f"Said by {key}" in prompts["d"] for key in "abc")


def test_a_step_does_not_wait_for_slow_steps_that_it_does_not_need(run_team, standin):
    standin.script(Rule(when="Task b.", hold_after=0))
    with held_until(standin, lambda: any("Task c." in call.text for call in standin.calls)):
        run_team(recipe=recipe_of(("b", ""), ("a", ""), ("c", "a")))
    calls = dict(zip(asked(standin), standin.calls, strict=True))
    assert calls["c"].started < calls["b"].ended


def test_events_are_numbered_without_gaps(run_team):
    run = run_team(recipe=recipe_of(("a", "")))
    assert [(event.number, event.type) for event in run.events.all()] == [
        (1, "task_started"),
        (2, "plan_created"),
        (3, "agent_started"),
        (4, "agent_completed"),
        (5, "task_completed"),
    ]


def test_after_a_failure_only_that_step_and_those_after_it_run(run_team, standin, owner):
    standin.script(Rule(when="Task b.", fault="refusal", times=1))
    run = run_team(recipe=DIAMOND)
    assert (run.status, run.error_code) == (Status.FAILED, "refused")
    assert statuses(run) == {"a": "completed", "b": "failed", "c": "completed", "d": "pending"}

    services.resume(owner, run.pk)
    run = execute(run)
    assert (run.status, run.error) == (Status.COMPLETED, "")
    assert asked(standin)[3:] == ["b", "d"]


def test_a_run_pauses_inside_its_cap_and_resumes_after_a_raise(run_team, standin, owner):
    standin.configure(filler_tokens=900)
    large = {"tier": "standard", "max_tokens": 1000}
    keys = "abcdefghijklmnop"
    chain = recipe_of(*((key, keys[i - 1] if i else "", large) for i, key in enumerate(keys)))
    run = run_team(recipe=chain, max_cost=Decimal("0.15"))
    assert (run.status, run.error_code) == (Status.PAUSED, "cap_reached")
    assert 0 < run.budget.spent <= Decimal("0.15") and run.budget.held == 0

    services.resume(owner, run.pk, max_cost=Decimal(5))
    assert execute(run).status == Status.COMPLETED
    assert asked(standin) == list(keys)


def test_a_retried_step_keeps_only_its_last_attempt(run_team, standin):
    standin.script(Rule(fault="stream_error", fault_after=2, times=1), Rule(reply="One two " * 9))
    step = run_team(recipe=recipe_of(("a", ""))).steps.get()
    assert (step.attempt, step.text.strip()) == (2, ("One two " * 9).strip())


def test_a_step_whose_condition_fails_is_skipped_and_the_rest_go_on(run_team, standin, monkeypatch):
    async def flag(step):
        return steps.Output("Flagged b", {"flagged": ["b"]})

    monkeypatch.setitem(steps.KINDS, "flag", flag)
    run = run_team(
        recipe=recipe_of(
            ("a", "", {"kind": "flag"}),
            ("b", "a", {"when": "a.flagged.b"}),
            ("c", "a", {"when": "a.flagged.c"}),
            ("d", "b c"),
        )
    )
    assert statuses(run)["c"] == "skipped"
    assert (run.status, asked(standin)) == (Status.COMPLETED, ["b", "d"])


def test_a_bug_in_a_step_fails_the_run_without_showing_its_details(run_team, monkeypatch):
    async def broken(step):
        raise KeyError("private detail")

    monkeypatch.setitem(steps.KINDS, "broken", broken)
    run = run_team(recipe=recipe_of(("a", ""), ("b", "a", {"kind": "broken"})))
    assert statuses(run) == {"a": "completed", "b": "failed"}
    assert run.error_code == "internal" and "private detail" not in run.error


def test_earlier_work_that_does_not_fit_is_shortened_and_the_run_says_so(
    transactional_db, owner, standin
):
    standin.script(Rule(when="Task a.", reply="word " * 1500))
    run = services.start(owner, "Plan", recipe_of(("a", ""), ("b", "a")))
    for routes in run.snapshot_data["cast"]["members"]["assistant"]["routes"].values():
        routes[0]["context_window"] = 4096
    run.save()
    assert execute(run).status == Status.COMPLETED
    [notice] = [e.data for e in run.events.filter(type="agent_notice") if e.data["step"] == "b"]
    assert "Shortened to fit" in notice["message"]
    assert "The rest was cut" in standin.calls[-1].text


def test_a_plan_that_waits_for_approval_spends_nothing(run_team, standin, owner):
    run = run_team(recipe=DIAMOND, approve_plan=True)
    assert (run.status, standin.calls) == (Status.NEEDS_APPROVAL, [])
    services.resume(owner, run.pk)
    assert execute(run).status == Status.COMPLETED


def test_a_step_waits_for_its_owner_and_goes_on_with_the_reply(
    run_team, standin, owner, monkeypatch
):
    async def question(step):
        return steps.Output(reply_to(step, "Which colour?"))

    monkeypatch.setitem(steps.KINDS, "question", question)
    recipe = recipe_of(("a", ""), ("q", "a", {"kind": "question", "optional": "ask"}), ("b", "q"))
    run = run_team(recipe=recipe, inputs={"ask": True})
    assert (run.status, run.error, run.lease_until) == ("needs_input", "Which colour?", None)
    services.resume(owner, run.pk, reply="Moss green")
    assert execute(run).status == Status.COMPLETED
    assert asked(standin) == ["a", "b"] and "Moss green" in standin.calls[1].text

    unasked = run_team(recipe=recipe)
    assert statuses(unasked) == {"a": "completed", "b": "completed"}
    assert unasked.snapshot.recipe.steps[1].needs == ("a",)


def test_a_fork_pays_only_for_the_redone_step_and_those_after_it(run_team, standin, owner):
    original = run_team(recipe=DIAMOND)
    fork = execute(services.fork(owner, original.pk, redo=["b"]))
    assert (fork.status, fork.parent, asked(standin)[4:]) == ("completed", original, ["b", "d"])
    assert fork.steps.get(key="c").text == original.steps.get(key="c").text != ""
    assert fork.budget.spent == sum(call.cost for call in standin.calls[4:])


@pytest.mark.parametrize("approve", [False, True])
def test_a_step_adds_the_steps_that_follow_it(run_team, standin, owner, monkeypatch, approve):
    async def route(step):
        recipe = recipe_of(("b", "", {"agent": "cmo"}), ("c", "b"))
        sequel = Sequel(recipe, cap=Decimal(3), approve_plan=approve, routed={"lane": "A"})
        return steps.Output("Routed", sequel=sequel)

    monkeypatch.setitem(steps.KINDS, "route", route)
    run = run_team(recipe=recipe_of(("a", "", {"kind": "route"})))
    if approve:
        assert (run.status, standin.calls) == (Status.NEEDS_APPROVAL, [])
        services.resume(owner, run.pk)
        run = execute(run)
    assert (run.status, run.budget.cap, asked(standin)) == (Status.COMPLETED, 3, ["b", "c"])
    assert [step.backstage for step in run.snapshot.recipe.steps] == [True, False, False]
    assert [e.type for e in run.events.all()][3:6] == ["agent_completed", "routed", "plan_created"]


def test_a_completed_run_cannot_be_resumed(run_team, owner):
    run = run_team(recipe=recipe_of(("a", "")))
    with pytest.raises(Refusal, match="is complete"):
        services.resume(owner, run.pk)


def test_deleting_a_run_keeps_the_record_of_its_spend(run_team, owner):
    run = run_team(recipe=DIAMOND)
    spent = run.budget.spent
    services.delete(owner, run.pk)
    assert not services.history(owner).exists()
    assert sum(call.cost for call in Call.objects.filter(run_id=run.pk)) == spent > 0


def test_the_text_of_a_run_is_not_readable_in_the_database(run_team, standin):
    standin.script(Rule(reply="Confidential reply"))
    run_team("Plan " * 40 + "confidential brief", recipe=recipe_of(("a", "")))
    with connection.cursor() as cursor:
        for table in ("runs_run", "runs_step", "runs_event"):
            cursor.execute(f"SELECT * FROM {table}")
            cells = [cell for row in cursor.fetchall() for cell in row]
            assert cells and "onfidential" not in repr(cells)


def test_history_is_searched_by_title_and_by_finished_text(run_team, standin, owner, teammate):
    standin.script(Rule(reply="Vendre à ÉVORA"))
    run = run_team("Hoodie plan", recipe=recipe_of(("a", "")))
    for query, found in {"hood": [run], "évora plan": [run], "hoodie lisbon": []}.items():
        assert list(services.history(owner, query=query)) == found
    assert not services.history(teammate, query="hoodie").exists()
