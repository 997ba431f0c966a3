"""A founder's way through each lane, on whichever deployment serves the page."""

import re

import pypdfium2
from django.conf import settings
from playwright.sync_api import expect

from apps.runs.demo import sample_requests
from commandcenter.standin import Rule, load_rules
from tests.support.browser import (
    assert_usable,
    download,
    expect_status,
    go_home,
    last_turn,
    reads,
    say,
    steps,
)

LAUNCH = {
    "goal": "Launch our first drop",
    "offer": "tees and hoodies",
    "timeline": "eight weeks",
    "budget": "$6,000",
}


def expect_chip(page, label):
    expect(last_turn(page).locator("summary.chip")).to_have_text(label)


def team(page, standin):
    """Lane A, watched in the chat and on the run's page, to a downloaded PDF."""
    script = load_rules(*sorted((settings.FIXTURES_DIR / "demo").glob("script*.yaml")))
    # The four calls of rounds 1 and 2 pass, and both of round 3 stop part of the way.
    held = (Rule(times=4), Rule(times=2, hold_after=60))
    standin.script(reads("launch", slots=LAUNCH), *held, *script)
    go_home(page)
    say(page, sample_requests()[0])
    expect_chip(page, "Executive team")
    expect_round_three(page)
    expect(page.locator("[data-spent]")).not_to_have_text("$0.00")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the run").click(modifiers=["ControlOrMeta"])
    run = opened.value
    run.bring_to_front()
    expect_round_three(run)
    expect(run.locator("#spent")).not_to_have_text("$0.00")
    standin.release()

    expect(run.get_by_role("article", name="Result")).to_contain_text("hoodie")
    expect_status(run, "Completed")
    for round in range(1, 8):
        assert steps(run, round, "completed").count()
    assert_usable(run)
    run.close()
    expect(page.locator(".outcome .summary")).to_contain_text("hoodie")
    assert_usable(page)
    pdf = pypdfium2.PdfDocument(download(page, "PDF"))
    assert len(pdf) > 3
    assert "hoodie" in "".join(leaf.get_textpage().get_text_bounded() for leaf in pdf)


def expect_round_three(page):
    working = steps(page, 3, "running")
    expect(working).to_have_count(2)
    for pane in working.locator(".pane").all():
        expect(pane).to_contain_text(re.compile(r"\w+ \w+"))
        expect(pane).not_to_contain_text('{"')
    # Both at one moment, since the chat scrolls as text arrives.
    left, right = working.evaluate_all("all => all.map((step) => step.getBoundingClientRect().y)")
    assert left == right
    expect(steps(page, 4, "pending")).to_have_count(1)
    assert_usable(page)


def specialist(page, standin):
    """Lane B: a streamed reply, then a second turn that remembers it."""
    standin.reset()
    first = Rule(
        reply="Sell to **swimmers** first.\n\nThen to surfers.", hold_after="Then", times=1
    )
    standin.script(reads("marketing", slots=LAUNCH | {"audience": "anyone"}), first)
    say(page, "Who should we sell to?")
    expect(last_turn(page).locator(".pane strong")).to_have_text("swimmers")
    expect_chip(page, re.compile("CMO|Marketing"))
    standin.release()
    expect(last_turn(page).locator("[data-spoken]")).to_contain_text("Then to surfers.")
    assert len(standin.calls) == 2

    standin.script(reads("follow_up"), Rule(reply="At the lido.", times=1))
    say(page, "And where?")
    expect(last_turn(page).locator("[data-spoken]")).to_have_text("At the lido.")
    assert "Then to surfers." in standin.calls[-1].text


def workflow(page, standin):
    """Lane W. The run's own page, opened during triage, gains the workflow's steps."""
    standin.reset()
    triage = reads("workflow", target="pre-mortem", slots={"decision": "the drop"}, hold_after=2)
    standin.script(triage)
    say(page, "What could sink the drop?")
    run = page.context.new_page()
    run.goto(page.locator("[data-run]").evaluate("work => origin + work.dataset.run"))
    expect(run.locator(".round")).to_have_count(0)
    standin.script(Rule(hold_after=2))
    standin.release("triage")
    expect(run.locator(".backstage [data-status=completed]")).to_have_count(1)
    expect(steps(run, 1, "running")).to_have_count(3)
    standin.release()
    expect_status(run, "Completed")
    expect(steps(run, 1, "completed")).to_have_count(3)
    run.close()
    expect_chip(page, "Pre-mortem")
    expect(last_turn(page).locator(".summary")).to_contain_text(re.compile(r"\w+ \w+"))


def earlier_run(page, standin):
    """Lane C: a new conversation picks up the team's plan."""
    standin.reset()
    picks_up = reads("continue_run", earlier="hoodie", target="sales")
    standin.script(picks_up, Rule(reply="Hold the price."))
    go_home(page)
    say(page, "Have sales look again at the hoodie plan")
    expect(last_turn(page).locator("[data-spoken]")).to_have_text("Hold the price.")
    assert "$88" in standin.calls[-1].text


def desk(page, standin):
    """Lane D: list, export and email, by commands that call no model."""
    standin.reset()
    say(page, "/runs hoodie")
    expect(last_turn(page).locator(".run-list li")).to_have_count(1)
    say(page, "/export pdf hoodie")
    with page.expect_download() as started:
        last_turn(page).get_by_role("link", name="PDF").click()
    assert started.value.path().read_bytes().startswith(b"%PDF")
    say(page, "/email hoodie to ada@example.com")
    card = last_turn(page).locator("[data-action]")
    expect(card).to_contain_text("ada@example.com")
    assert_usable(page)
    card.get_by_role("button", name="Reject").click()
    expect(card).to_contain_text("Rejected")
    assert standin.calls == []
