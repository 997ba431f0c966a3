import zipfile
from io import BytesIO

import docx
from PIL import Image
from playwright.sync_api import expect

from tests.studio.test_designs import directs, reviews
from tests.support.browser import assert_usable, completed_turn, download, follow, reads, say


def test_a_tee_brief_becomes_a_shared_document_and_a_kit_that_is_ready_to_print(
    signed_in, page, standin, chromium
):
    standin.script(reads("design", slots={"subject": "a fox"}), directs(template="tee"), reviews())
    page.get_by_role("link", name="Workspace").click()
    page.get_by_role("link", name="Graphic Designer").click()
    say(page, "One design for a tee: a fox asleep on a mountain")
    designs = completed_turn(page).get_by_role("list", name="Designs")
    follow(designs.get_by_role("link", name="Fox"))
    expect(page.get_by_text("Passed its checks")).to_be_visible()
    assert page.locator("form:invalid").count() == 0, "A form refuses its own defaults."
    design = page.url

    page.get_by_role("link", name="Its run").click()
    assert len(docx.Document(BytesIO(download(page, "DOCX"))).inline_shapes) == 1
    page.get_by_role("link", name="Export and share").click()
    page.get_by_role("button", name="Create link").click()
    with chromium.new_context() as stranger:
        shared = stranger.new_page()
        shared.goto(page.locator(".export-share code").inner_text())
        expect(shared.locator("figure img")).to_have_js_property("naturalHeight", 1024)

    page.goto(design)
    page.get_by_role("link", name="Make a print kit").click()
    page.get_by_role("button", name="Make the kit").click()
    expect(page.get_by_text("Ready to print")).to_be_visible()
    assert_usable(page)
    with zipfile.ZipFile(BytesIO(download(page, "ZIP"))) as kit:
        front = Image.open(BytesIO(kit.read("print/tee-front.png")))
    left, _, right, _ = front.getbbox()
    assert front.size == (3600, 4800)
    assert right - left > 9 * 300
