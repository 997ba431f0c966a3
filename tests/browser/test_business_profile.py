from playwright.sync_api import expect

from commandcenter.standin import Rule
from tests.support import browser

FOUND = {
    "sells": "We print heavy tees and hoodies for open-water swimmers.",
    "products": [
        {"name": "Tee", "price": "$42", "cost": "$13"},
        {"name": "Hoodie", "price": "$88"},
    ],
}


def test_a_founder_drafts_a_profile_corrects_it_and_saves_it(serve, standin, page):
    browser.create_first_account(page, serve())
    browser.connect_model(page, standin)
    standin.script(Rule(when="Your task: Business profile", reply=FOUND))
    page.get_by_role("link", name="Settings", exact=True).click()
    page.get_by_role("link", name="Business").click()
    page.get_by_text("Draft it from text").click()
    page.get_by_label("Your about page").fill("Tees are $42, and cost us $13. Hoodies soon.")
    page.get_by_role("button", name="Draft the profile").click()

    expect(page.get_by_text("“$88” is not in your text")).to_be_visible()
    browser.assert_usable(page)
    rows = page.get_by_role("group", name="Product")
    rows.nth(1).get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Add a product").click()
    page.keyboard.type("Tide club")
    page.keyboard.press("Tab")
    page.keyboard.type("4.50")
    page.get_by_role("button", name="Save the profile").click()

    expect(page.get_by_text("The business profile is saved.")).to_be_visible()
    page.wait_for_load_state()
    prices = page.get_by_label("Price", exact=True).all()
    assert [price.input_value() for price in prices] == ["42", "4.50", ""]
