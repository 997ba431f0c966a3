import pytest
from playwright.sync_api import expect

from commandcenter.standin import Rule
from tests.support import browser
from tests.support.browser import last_turn, say
from tests.support.uploads import SCAN, pdf

pytestmark = pytest.mark.usefixtures("signed_in")

GIVE = """([type, name, extras]) => {
  const data = new DataTransfer();
  data.items.add(new File(["Some text"], name));
  for (const kind of extras) data.setData(kind, "cells");
  const about = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  const event = new (type === "drop" ? DragEvent : ClipboardEvent)(type, about);
  document.querySelector("#message").dispatchEvent(event);
}"""


def test_files_are_dropped_and_pasted_but_copied_cells_stay_text(page):
    page.wait_for_load_state()
    page.evaluate(GIVE, ["paste", "cells.png", ["text/plain", "text/html"]])
    page.evaluate(GIVE, ["drop", "dropped.txt", []])
    page.evaluate(GIVE, ["paste", "pasted.txt", []])

    chips = page.get_by_role("list", name="Uploads").get_by_role("link")
    expect(chips).to_have_text(["dropped.txt", "pasted.txt"])
    expect(page.locator("#attachments > *")).to_have_count(2)


def test_a_question_is_answered_from_an_uploaded_file_with_its_source(
    page, standin, console_errors
):
    lease = pdf("The parties", SCAN, *["Filler text here\n" * 50] * 40, "Notice is ninety days.")
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Attach files").click()
    chooser.value.set_files(
        [
            {"name": "Lease.pdf", "mimeType": "application/pdf", "buffer": lease},
            {"name": "Old.doc", "mimeType": "application/msword", "buffer": b"old"},
        ]
    )
    uploads = page.get_by_role("list", name="Uploads")
    expect(uploads).to_contain_text("Read 43 pages. Page 2 was not read")
    expect(uploads).to_contain_text("Save it as DOCX or PDF")
    assert "422" in console_errors.pop()

    standin.script(
        Rule(
            when="ONLY AN OUTLINE", calls=[("read_file", {"file": "Lease.pdf", "find": "notice"})]
        ),
        Rule(when="Notice is ninety days.", after="read_file", reply="Ninety days."),
    )
    say(page, "How much notice must we give?", route="agent:ceo")
    expect(last_turn(page).locator("[data-spoken]")).to_have_text("Ninety days.")
    expect(uploads).to_be_hidden()

    source = last_turn(page).get_by_role("listitem").filter(has_text="page 43").last
    page.goto(source.get_by_role("link").evaluate("link => link.href"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Lease.pdf")
    expect(page.locator(".notice.warn")).to_contain_text("Page 2 was not read")
    expect(page.locator(":target")).to_contain_text("Notice is ninety days.")
    browser.assert_usable(page)
