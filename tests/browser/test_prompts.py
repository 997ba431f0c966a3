import re

from playwright.sync_api import expect

from tests.support import browser


def test_a_founder_saves_a_prompt_and_inserts_prompts_by_keyboard(signed_in, page):
    page.get_by_role("link", name="Prompts", exact=True).click()
    page.get_by_role("link", name="New prompt").click()
    page.get_by_label("Title").fill("Café poster")
    page.get_by_label("Prompt", exact=True).fill("Sell {{item}} for {{brand}} in {{days|3}} days.")
    page.get_by_role("button", name="Save the prompt").click()
    page.get_by_role("link", name="Use in chat").click()

    dialog = page.get_by_role("dialog", name="Insert a prompt")
    expect(dialog.get_by_label("Item")).to_be_focused()
    browser.assert_usable(page)
    page.keyboard.type("tees")
    page.keyboard.press("Enter")
    box = page.locator("textarea:focus")
    expect(dialog).to_be_hidden()
    expect(box).to_have_value("Sell tees for Acme in 3 days.")

    page.get_by_role("button", name="Insert a prompt").press("Enter")
    expect(dialog.get_by_role("button", name="Café poster")).to_be_visible()
    browser.assert_usable(page)
    page.keyboard.type("notes into actions")
    expect(dialog.locator("[data-prompt]")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(dialog.get_by_label("Notes")).to_be_focused()
    page.keyboard.type("Order tees")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("Book stall\n")
    expect(box).to_have_value(re.compile(r"^Sell tees.*\n\nTurn .*\n\nOrder tees\nBook stall$"))


def test_a_list_that_arrives_late_leaves_the_keyboard_on_its_prompt(signed_in, page):
    page.get_by_role("button", name="Insert a prompt").click()
    choices = page.get_by_role("dialog", name="Insert a prompt").locator("[data-prompt]")
    expect(choices.nth(1)).to_be_visible()
    first = choices.first.get_attribute("data-prompt")
    title = choices.first.locator("b").inner_text()
    listed = choices.count()

    page.route(re.compile(r"\?q=."), lambda _: None)
    page.keyboard.insert_text(title)
    page.keyboard.press("ArrowDown")
    expect(choices.first).to_be_focused()
    page.unroute_all()  # which lets the search through
    expect(choices).not_to_have_count(listed)
    expect(page.locator(f"[data-prompt='{first}']")).to_be_focused()
