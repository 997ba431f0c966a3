import re

from playwright.sync_api import expect

from commandcenter.standin import Rule
from tests.strategy.sample import SCRIPT
from tests.support import browser
from tests.support.engine import BRIEF


def test_a_founder_corrects_a_guess_asks_the_team_compares_and_edits(signed_in, standin, page):
    rewrite = Rule(when="# Your task: Rewrite", reply="Tees at {tee_price}, no more.", hold_after=2)
    standin.script(rewrite, *SCRIPT)
    browser.say(page, BRIEF, route="team", review=True)
    expect(page.locator(".conflict").first).to_be_visible()
    browser.assert_usable(page)
    page.get_by_role("button", name="Carry on").click()
    browser.follow(page.locator(".outcome").get_by_role("link", name="Open the run"))
    correct_a_guess(page)
    overrule(page)
    page.locator("#conflicts").get_by_role("button", name="Ask the team").click()
    carry_on(page)
    compare(page)
    edit(page, standin)


def result(page):
    return page.get_by_role("article", name="Result")


def carry_on(page):
    page.get_by_role("button", name="Carry on").click()
    expect(result(page)).to_be_visible()


def correct_a_guess(page):
    expect(page.locator("#whatif").get_by_role("textbox")).to_have_count(4)
    page.get_by_text("more inputs").click()
    price = page.get_by_role("textbox", name="Tee price")
    price.fill("3,5")
    price.press("Enter")
    expect(page.get_by_text("could be read in two ways")).to_be_visible()
    price.fill("$35")
    price.press("Tab")
    place = (
        "[document.activeElement.id, document.activeElement.getBoundingClientRect().left, scrollY]"
    )
    before = page.evaluate(place)
    expect(page.locator("#outcomes")).to_contain_text("was $")
    expect(result(page)).to_contain_text("$35")
    assert page.evaluate(place) == before


def overrule(page):
    page.get_by_text("Where the team disagreed").click()
    conflict = page.locator(".conflict").first
    conflict.get_by_text("Overrule").click()
    conflict.get_by_label("Your decision").fill("Keep the advertising")
    conflict.get_by_role("button", name="Record my decision").click()
    expect(conflict.locator("mark")).to_have_text("Keep the advertising")
    browser.assert_usable(page)


def compare(page):
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_role("row", name="Tee price")).to_have_text(
        re.compile(r"\$42\s+Changed: \$35")
    )
    expect(page.get_by_role("row", name="Hoodie price")).to_have_count(0)
    page.go_back()


def edit(page, standin):
    browser.follow(page.get_by_role("link", name="Edit Market"))
    page.get_by_label("Or write it yourself").fill("Swimmers pay ")
    page.get_by_role("button", name="Hoodie price").click()
    browser.assert_usable(page)
    page.get_by_role("button", name="Save").click()
    expect(result(page)).to_contain_text("Swimmers pay $88")

    page.get_by_role("link", name="Edit Market").click()
    page.get_by_label("Ask for a change").fill("Drop hoodies")
    page.get_by_role("button", name="Rewrite").click()
    expect(page.get_by_text("is rewriting this section")).to_be_visible()
    standin.release()
    expect(page.get_by_label("Or write it yourself")).to_have_value("Tees at {tee_price}, no more.")

    page.get_by_role("link", name="Versions").click()
    page.get_by_role("button", name="Restore version 1").click()
    expect(result(page)).to_contain_text("Swimmers pay $88")
