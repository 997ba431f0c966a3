"""A supervisor in the test's own process: whom it finds room for, and how it shuts down."""

import asyncio
import threading
from contextlib import contextmanager

import pytest

from apps.budgets import services as budgets
from apps.runs import engine, leases, recipes, services, supervisor
from apps.runs.models import Priority, Run
from commandcenter.standin import Rule
from tests.support.engine import execute
from tests.support.server import wait_for

SOLO = recipes.solo("assistant", "Assistant")

pytestmark = pytest.mark.usefixtures("transactional_db")


@pytest.fixture(autouse=True)
def no_chores(monkeypatch):
    monkeypatch.setattr(supervisor, "CHORES", [])
    monkeypatch.setattr(supervisor, "STORING_SECONDS", 60)


@contextmanager
def supervising():
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        one, loop = supervisor.Supervisor(), runner.get_loop()
        thread = threading.Thread(target=runner.run, args=[one.serve()])
        thread.start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(one.close)
            thread.join()


@pytest.fixture
def answered(monkeypatch):
    """Set once a call is answered. It is settled only when the shutdown has begun."""
    answered, shutting_down = threading.Event(), threading.Event()
    settle, wind_down = budgets.settle, engine.Execution.wind_down

    def settle_late(*args):
        answered.set()
        shutting_down.wait(30)
        settle(*args)

    def wind_down_and_say_so(execution):
        wind_down(execution)
        shutting_down.set()

    monkeypatch.setattr(budgets, "settle", settle_late)
    monkeypatch.setattr(engine.Execution, "wind_down", wind_down_and_say_so)
    return answered


def statuses(run):
    return [step.status for step in run.steps.all()]


def test_a_shutdown_stores_an_answer_that_has_arrived_and_starts_nothing(owner, standin, answered):
    (first,) = SOLO.steps
    second = first.model_copy(update={"key": "second", "needs": (first.key,)})
    run = services.start(owner, "Plan", SOLO.model_copy(update={"steps": (first, second)}))
    with supervising():
        assert answered.wait(30)
    assert (Run.objects.get().status, statuses(run)) == ("queued", ["completed", "pending"])
    assert (execute(run).status, len(standin.calls)) == ("completed", 2)


def test_a_shutdown_ends_a_tool_loop_before_its_next_call(owner, standin, answered):
    pricing = ("calc_pricing", {"unit_cost": 12, "margin_pct": 40})
    standin.script(Rule(after="calc_pricing", reply="Twenty dollars."), Rule(calls=[pricing]))
    run = services.start(owner, "Price it", recipes.solo("sales", "Sales"))
    with supervising():
        assert answered.wait(30)
    assert (Run.objects.get().status, len(standin.calls)) == ("queued", 1)
    assert (execute(run).steps.get().text, len(standin.calls)) == ("Twenty dollars.", 2)


def test_a_shutdown_closes_a_call_that_is_still_streaming(owner, standin):
    standin.script(Rule(hold_after=5))
    run = services.start(owner, "Plan", SOLO)
    with supervising():
        standin.wait_until(lambda: standin.held_streams == 1)
    run = Run.objects.get()
    assert (run.status, statuses(run), run.budget.held) == ("queued", ["stopped"], 0)


def test_a_backlog_that_fills_every_place_shuts_out_no_person_and_no_other_team(
    owner, outsider, standin, monkeypatch
):
    monkeypatch.setattr(supervisor, "RUNS_AT_ONCE", 3)
    monkeypatch.setattr(supervisor, "SWEEP_SECONDS", 0.5)
    monkeypatch.setattr(leases, "FEW", 2)
    standin.script(Rule(when="Backlog", hold_after=5))
    scheduled = services.Options(priority=Priority.LOW)
    for _ in range(6):
        services.start(owner, "Backlog", SOLO, scheduled)
    with supervising():
        standin.wait_until(lambda: standin.held_streams == 3)
        services.start(owner, "A question", SOLO)
        services.start(outsider, "A report", SOLO, scheduled)
        wait_for(lambda: Run.objects.filter(status="completed").count() == 2)
        assert standin.held_streams == 3
