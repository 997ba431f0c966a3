import pytest
from playwright.sync_api import expect

from commandcenter.standin import Rule
from tests.browser.lanes import expect_chip
from tests.support import browser
from tests.support.browser import last_turn, reads, say
from tests.support.server import wait_for

pytestmark = pytest.mark.usefixtures("signed_in")

CODE = 'print("Hello")'
# Chromium has both, but no microphone, voice or service here.
SPEECH = """
window.SpeechRecognition = class {
  start() { this.onresult({ resultIndex: 0, results: [[{ transcript: "in Python" }]] }); }
  abort() {}
};
speechSynthesis.speak = ({ text }) => (window.spoken ??= []).push(text);
"""


def reply(page):
    return last_turn(page).locator("[data-spoken]")


def test_a_clarifying_exchange_asks_nothing_twice(page, standin):
    asked_again = [{"slot": "offer", "text": "What do you sell, again?"}]
    sells = {"sells": "We sell hoodies."}
    standin.script(reads("launch", slots={"offer": "hoodies", "goal": "A launch"}))
    say(page, "We sell hoodies. Plan a launch")
    questions = page.locator(".questions")
    expect(questions.get_by_role("listitem")).to_have_count(2)
    expect(questions).not_to_contain_text("selling")
    browser.assert_usable(page)

    standin.script(
        reads("pricing", slots={"costs": "unknown"}, questions=asked_again, facts=sells),
        Rule(reply="Charge more.", times=1),
    )
    questions.get_by_role("button", name="In a month").click()
    questions.get_by_role("button", name="Use your judgement").dblclick()
    expect(reply(page)).to_have_text("Charge more.")
    expect(last_turn(page).locator(".bubble").last).to_contain_text("In a month")
    expect(page.locator(".asked li")).to_have_count(2)
    expect(page.locator(".facts")).to_contain_text("We sell hoodies.")
    page.get_by_role("button", name="No, thanks").click()
    expect(page.locator(".facts")).to_have_count(0)

    standin.script(reads("roadmap", questions=asked_again), Rule(reply="Week one.", times=1))
    say(page, "Now a schedule")
    expect(reply(page)).to_have_text("Week one.")
    expect(questions).to_have_count(0)


def test_a_failed_triage_offers_the_lanes_and_a_turn_can_be_redone(page, standin):
    standin.script(Rule(when=browser.TRIAGE, reply="Not JSON"))
    say(page, "A caption, please")
    expect(last_turn(page)).to_contain_text("could not route")
    browser.assert_usable(page)
    standin.script(*(Rule(reply=text, times=1) for text in ("One", "Two", "Three")))
    page.locator(".questions").get_by_role("button", name="Assistant").click()
    expect(reply(page)).to_have_text("One")

    page.get_by_role("button", name="Regenerate").click()
    expect(reply(page)).to_have_text("Two")
    last_turn(page).locator("summary.chip").click()
    page.get_by_role("button", name="Creative Director").click()
    expect(reply(page)).to_have_text("Three")
    expect_chip(page, "Creative Director")

    standin.script(Rule(reply="Four five six", hold_after="Four"))
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Your text").fill("A slogan, please")
    page.keyboard.press("Enter")
    expect(page.locator(".bubble")).to_have_text("A slogan, please")
    expect(page.locator(".pane")).to_contain_text("Four")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("You stopped this run")).to_be_visible()
    standin.wait_until(lambda: standin.open_streams == 0)


def test_the_box_in_workspace_keeps_a_message_until_it_is_taken(page, standin, console_errors):
    page.add_init_script(SPEECH)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Workspace").click()
    browser.follow(page.get_by_role("link", name="Assistant").first)
    box = page.get_by_role("textbox", name="Message")
    box.press_sequentially("/ex")
    expect(page.get_by_role("option")).to_have_count(1)
    browser.assert_usable(page)
    box.press("Enter")
    expect(box).to_have_value("/export ")

    box.fill("Greet")
    box.press("Shift+Enter")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.get_by_role("button", name="Dictate").click()
    page.reload()
    expect(box).to_have_value("Greet\nin Python")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    standin.script(Rule(reply=f"Like so:\n\n```python\n{CODE}\n```"))
    page.route(page.url, lose_the_answer, times=1)
    box.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("did not go through")
    assert "ERR_FAILED" in console_errors.pop()
    box.press("Enter")
    expect(reply(page).locator(".code-string").first).to_be_visible()
    expect(box).to_have_value("")
    expect(page.locator(".conversations li")).to_have_count(1)
    assert len(standin.calls) == 1

    page.get_by_role("button", name="Copy code").click()
    wait_for(lambda: page.evaluate("navigator.clipboard.readText()") == CODE)
    page.get_by_role("button", name="Read aloud").click()
    assert page.evaluate("spoken")[0] == "Like so:"
    browser.assert_usable(page)
