import pytest
from playwright.sync_api import expect

from commandcenter.standin import Rule
from tests.code.projects import BEHIND, KEPT, LEFT_OUT, PROJECT
from tests.support import browser

DECISION = {
    "decision": "Keep the cart as it is.",
    "justification": "It is four lines, at shop/cart.py:4.",
    "plan": [{"action": "Test an empty cart.", "done_when": "The test passes."}],
    "revisit_if": ["We add coupons."],
}
# Keeps what the page uploads, which Playwright does not show for blobs.
RECORDER = """() => {
  const send = fetch;
  window.uploaded = [];
  window.fetch = (url, options) => {
    if (options?.body?.has?.("content")) uploaded.push(options.body.get("content"));
    return send(url, options);
  };
}"""


def drop(page, directory):
    devtools = page.context.new_cdp_session(page)
    box = page.get_by_role("textbox", name="Message").bounding_box()
    data = {"items": [], "files": [str(directory)], "dragOperationsMask": 1}
    for type in ("dragEnter", "dragOver", "drop"):
        event = {"type": type, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        devtools.send("Input.dispatchDragEvent", event)


@pytest.mark.usefixtures("signed_in")
def test_a_dropped_folder_is_put_to_the_committee(page, standin, tmp_path):
    for path, content in PROJECT.items():
        file = tmp_path / "store" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    page.evaluate(RECORDER)
    drop(page, tmp_path / "store")
    note = page.get_by_text(f"{len(KEPT)} files, {len(LEFT_OUT)} left out")
    expect(note).to_be_visible()
    uploaded = page.evaluate("new Blob(uploaded).text()")
    assert "sum(prices)" in uploaded and BEHIND not in uploaded

    critic = "Your task: The critic"
    standin.script(
        browser.reads("committee", slots={"question": "Rewrite the cart?"}),
        Rule(when=critic, calls=[("search_code", {"any_of": ["sum("]})]),
        Rule(when=[critic, "shop/cart.py:4: return sum(prices)"], reply="Nothing tests it."),
        Rule(when=["Your task: Decision", "Nothing tests it."], reply=DECISION),
    )
    browser.say(page, "Ask the committee: should we rewrite the cart?")
    expect(browser.completed_turn(page)).to_contain_text("Test an empty cart.")

    page.goto(page.locator("a[href*='cart.py']").first.evaluate("link => link.href"))
    expect(page.locator(".listing .marked")).to_have_text("4    return sum(prices)")
    page.get_by_role("link", name="store", exact=True).click()
    page.get_by_text("Secrets").click()
    expect(page.get_by_text("shop/google.json")).to_be_visible()
    browser.assert_usable(page)
