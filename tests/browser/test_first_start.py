import io

import docx
from playwright.sync_api import expect

from tests.browser import lanes
from tests.support import browser


def test_a_founder_goes_from_first_start_through_every_lane(serve, standin, page):
    browser.create_first_account(page, serve())
    browser.assert_usable(page)
    browser.connect_model(page, standin)
    browser.assert_usable(page)
    page.get_by_label("What do you sell?").fill("Tees and hoodies")
    page.get_by_role("button", name="Save and continue").click()
    expect(page.get_by_role("textbox", name="Message")).to_be_focused()
    lanes.team(page, standin)
    assert docx.Document(io.BytesIO(browser.download(page, "DOCX"))).tables
    lanes.specialist(page, standin)
    lanes.earlier_run(page, standin)
    lanes.desk(page, standin)

    page.set_viewport_size(browser.PHONE)
    page.get_by_role("button", name="Menu").click()
    browser.follow(page.get_by_role("link", name="Runs", exact=True))
    page.set_viewport_size(browser.DESKTOP)
    page.get_by_label("Search runs").fill("submarine")
    expect(page.get_by_text("No runs match")).to_be_visible()
    page.get_by_label("Search runs").fill("hoodie")
    page.locator(".run-list a").click()
    expect(page.get_by_role("article", name="Result")).to_be_visible()
    browser.go_home(page)
    lanes.workflow(page, standin)


def test_the_demo_plays_its_samples_and_refuses_any_other_request(serve, page, console_errors):
    page.goto(serve("--demo").link)
    page.get_by_role("textbox", name="Message").fill("Open a bakery")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("alert")).to_contain_text("plays only its sample requests")
    assert "409" in console_errors.pop()
    expect(page.get_by_role("textbox", name="Message")).to_have_value("Open a bakery")
    browser.assert_usable(page)

    page.get_by_role("button", name="tees and hoodies").click()
    page.get_by_role("button", name="Send").dblclick()
    expect(browser.steps(page, 1).locator(".pane").first).to_contain_text("6,000")
    expect(page.get_by_text("Scripted demo.")).to_be_visible()
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(page.locator(".run-list li")).to_have_count(1)
