"""A real Chromium, and the things that a founder does in it."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from commandcenter.standin import API_KEY, Rule

PASSWORD = "a long walk to the pier"

TRIAGE = "Classify the message"

PATIENCE_MS = 45_000
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}
# Preloading copies imported stylesheets inline, which our content security policy refuses.
AXE = {"resultTypes": ["violations"], "preload": False, "selectors": False}
# A page is gone before optimising its scripts would pay.
FRUGAL = ["--disable-gpu", "--js-flags=--no-turbofan --no-maglev"]


@pytest.fixture
def console_errors():
    """What any tab logged as an error. A test that provokes one removes it."""
    errors = []
    yield errors
    assert errors == []


def launch():
    expect.set_options(timeout=PATIENCE_MS)
    # The same engine without its windows, which takes far less CPU. CI installs it.
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FRUGAL)


@pytest.fixture
def chromium():
    """Playwright's loop would disturb other tests, so only those in tests/browser share one."""
    yield from launch()


@pytest.fixture
def page(chromium, console_errors):
    with chromium.new_context(viewport=DESKTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda m: m.type == "error" and console_errors.append(m.text))
        context.on("weberror", lambda failure: console_errors.append(str(failure.error)))
        yield context.new_page()


def create_first_account(page, server):
    page.goto(server.link)
    page.get_by_label("Your name").fill("Sam Founder")
    page.get_by_label("Company or team").fill("Acme")
    page.get_by_label("Email").fill("founder@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Message")).to_be_visible()


def connect_model(page, standin):
    page.get_by_role("link", name="Connect a model").click()
    page.get_by_role("navigation", name="Providers").get_by_text("Anthropic").click()
    page.get_by_label("API key").fill(API_KEY)
    page.get_by_text("Use another address").click()
    page.get_by_label("Address").fill(standin.url)
    page.get_by_role("button", name="Connect Anthropic").click()
    expect(page.get_by_text("Anthropic is connected.")).to_be_visible()


def follow(link):
    """Clicks, and waits for the next page's scripts, which come later than its fields."""
    link.click()
    link.page.wait_for_load_state()


def go_home(page):
    page.get_by_role("link", name="Home", exact=True).click()
    expect(page.get_by_role("heading", name="What needs doing?")).to_be_visible()


def reads(intent, *, slots=None, hold_after=None, **fields):
    """A rule for the next call of triage."""
    found = [{"name": name, "value": value} for name, value in (slots or {}).items()]
    reading = {"intent": intent, "confidence": 0.9, "slots": found, **fields}
    return Rule(name="triage", when=TRIAGE, reply=reading, times=1, hold_after=hold_after)


def say(page, text, *, route=None, cap=None, review=False):
    page.wait_for_load_state()
    turns = page.locator(".turn").count()
    if route:
        page.get_by_label("Who works on it").select_option(route)
    if cap or review:
        page.get_by_label("Options").click()
        page.get_by_label("Cost cap $").fill(cap or "")
        page.get_by_label("Wait for me after round 5").set_checked(review)
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(turns + 1)
    page.wait_for_load_state()


def last_turn(page):
    return page.locator(".turn").last


def completed_turn(page):
    """The last turn, once it shows the outcome and not the work under way."""
    expect(last_turn(page).locator(".reply")).to_have_attribute("data-state", "completed")
    return last_turn(page)


def start_run(page, brief, *, route="team", **options):
    """Skips triage, and goes on to the run's own page. The run must not end meanwhile."""
    say(page, brief, route=route, **options)
    work = page.locator("[data-run]:has([data-step])")
    page.goto(work.evaluate("work => origin + work.dataset.run"))


def steps(page, round, status=None):
    return page.locator(
        f"[data-round='{round}'] .step" + (f"[data-status={status}]" if status else "")
    )


def expect_status(page, label):
    expect(page.locator("[data-run-status]")).to_have_text(label)


def download(page, format):
    with page.expect_download() as started:
        page.get_by_role("link", name=f"Download {format}").click()
    return started.value.path().read_bytes()


def keep_axe(page):
    """Puts axe in each page from now on, so that Chromium compiles it only once."""
    page.add_init_script(Axe().axe_script)


def faults(page):
    """What axe finds and what overflows: dark on a phone, then light on a desktop."""
    page.wait_for_load_state()
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for scheme, size in (("dark", PHONE), ("light", DESKTOP)):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size(size)
        for violation in page.evaluate("async how => (await axe.run(how)).violations", AXE):
            places = [node["html"][:120] for node in violation["nodes"][:3]]
            yield f"{scheme}: {violation['help']} ({violation['id']}): {places}"
        if (width := page.evaluate("document.documentElement.scrollWidth")) > size["width"]:
            yield f"{width} px wide on a screen of {size['width']}"


def assert_usable(page):
    """For a state that only a test's own steps reach: test_usable.py opens each page."""
    assert list(faults(page)) == []
