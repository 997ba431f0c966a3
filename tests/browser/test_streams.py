import re

import pytest
from playwright.sync_api import expect

from commandcenter.standin import Rule
from tests.support import browser
from tests.support.browser import expect_status, reads, say, start_run, steps
from tests.support.engine import BRIEF

# Ten numbers a paragraph, so that both finished blocks and an unfinished tail are in play.
COUNTING = "".join(f"{n} " if n % 10 != 5 else f"{n}\n\n" for n in range(1, 201))


pytestmark = pytest.mark.usefixtures("signed_in")


def answer(tab):
    return tab.locator("[data-step=answer] .pane, [data-spoken]")


def numbers(tab):
    return [int(n) for n in re.findall(r"\d+", answer(tab).text_content())]


def test_after_a_reload_and_in_a_second_tab_each_number_shows_once(page, standin):
    standin.script(Rule(reply=COUNTING, hold_after=" 80 ", rate=300))
    say(page, "Count to 200", route="agent:assistant")
    expect(answer(page)).to_contain_text("80")
    page.reload()
    second = page.context.new_page()
    second.goto(page.locator("[data-run]").evaluate("work => origin + work.dataset.run"))
    for tab in (page, second):
        expect(answer(tab).locator(".tail")).to_contain_text("80")
        assert numbers(tab)[:80] == list(range(1, 81))
    standin.release()
    expect(page.locator("[data-spoken]")).to_be_visible()
    expect_status(second, "Completed")
    for tab in (page, second):
        assert numbers(tab) == list(range(1, 201))
    assert len(standin.calls) == 1


def test_a_page_that_loses_its_connection_catches_up_by_itself(page, standin):
    page.context.add_init_script(
        "window.WebSocket = class extends WebSocket {"
        "  constructor(url) { super(url); window.lastSocket = this; } }"
    )
    standin.script(Rule(reply=COUNTING, hold_after=" 80 "))
    start_run(page, "Count to 200", route="agent:assistant")
    expect(answer(page)).to_contain_text("80")
    with page.expect_websocket():
        page.evaluate("lastSocket.close()")
    standin.release()
    expect_status(page, "Completed")
    assert numbers(page) == list(range(1, 201))


def test_a_retried_step_replaces_its_text(page, standin):
    broken = Rule(reply="First try " * 40, hold_after=5, fault="drop", fault_after=9, times=1)
    standin.script(broken, Rule(reply="Second try"))
    start_run(page, "Try", route="agent:assistant")
    expect(answer(page)).to_contain_text("First try")
    standin.release()
    expect_status(page, "Completed")
    expect(answer(page)).to_have_text("Second try")
    expect(page.locator(".notes li")).not_to_have_count(0)


def test_stop_during_round_three_closes_the_calls_and_keeps_finished_work(page, standin):
    standin.script(Rule(times=4), Rule(times=2, hold_after=10))
    start_run(page, BRIEF)
    standin.wait_until(lambda: standin.held_streams == 2)
    page.get_by_role("button", name="Stop").click()
    expect_status(page, "Stopped")
    standin.wait_until(lambda: standin.open_streams == 0)
    expect(steps(page, 2, "completed").locator(".pane")).to_contain_text(re.compile(r"\w"))
    expect(steps(page, 3, "stopped")).to_have_count(2)
    expect(steps(page, 4, "pending")).to_have_count(1)
    assert len(standin.calls) == 6
    browser.assert_usable(page)


def test_a_run_pauses_at_its_cap_and_finishes_with_a_higher_one(page, standin):
    say(page, BRIEF, route="team", cap="0.05")
    expect(page.get_by_role("heading", name="reached its cost cap")).to_be_visible()
    assert float(page.locator("[data-spent]").text_content().removeprefix("$")) <= 0.05
    page.get_by_label("New cost cap").fill("5")
    page.get_by_role("button", name="Resume").click()
    page.locator(".outcome").get_by_role("link", name="Open the run").click()
    expect_status(page, "Completed")
    expect(page.get_by_text("of $5.00 cap")).to_be_visible()
    page.get_by_text("How the team worked").click()
    expect(steps(page, 2, "completed")).to_be_visible()


def test_the_result_does_not_move_what_a_person_is_reading(page, standin):
    standin.script(Rule(times=4), Rule(times=2, hold_after=10))
    start_run(page, BRIEF)
    expect(steps(page, 3, "running")).to_have_count(2)
    page.set_viewport_size({"width": 1280, "height": 400})
    reading = steps(page, 2)
    reading.evaluate("step => scrollBy(0, step.getBoundingClientRect().top - 100)")
    top = reading.bounding_box()["y"]
    standin.release()
    expect(page.get_by_role("link", name="Read the result")).to_be_visible()
    assert reading.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_rounds_being_read_stay_open_when_the_run_gains_steps_and_ends_at_once(page, standin):
    standin.script(reads("workflow", target="pre-mortem", slots={"decision": "a"}, hold_after=2))
    say(page, "What could sink the drop?")
    address = page.locator("[data-run]").evaluate("work => origin + work.dataset.run")
    page.goto(address)
    page.locator(".backstage summary").click()

    def once_completed(route):
        standin.wait_until(lambda: "Completed" in route.fetch().text())
        route.continue_()

    page.route(address, once_completed)
    standin.release()
    expect_status(page, "Completed")
    expect(steps(page, 1, "completed").first).to_be_visible()
