from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from commandcenter.standin import API_KEY, StandIn


@pytest.fixture(scope="session")
def standin_server():
    with StandIn() as server:
        yield server


@pytest.fixture
def standin(standin_server, monkeypatch):
    """The stand-in, unpaced and with no rules, as the operator's Anthropic endpoint."""
    standin_server.reset()
    monkeypatch.setenv("ANTHROPIC_API_KEY", API_KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", standin_server.url)
    yield standin_server
    standin_server.reset()


@pytest.fixture
def image_standin(standin, monkeypatch):
    """The same stand-in, as the operator's OpenAI Images endpoint too."""
    monkeypatch.setenv("OPENAI_IMAGES_API_KEY", API_KEY)
    monkeypatch.setenv("OPENAI_IMAGES_BASE_URL", f"{standin.url}/v1")
    return standin


@contextmanager
def held_until(standin, condition):
    """Lifts the stand-in's holds once the condition is met, for a test that is busy in a run."""

    def lift():
        try:
            standin.wait_until(condition)
        finally:
            standin.release()

    with ThreadPoolExecutor(1) as thread:
        lifting = thread.submit(lift)
        yield
    lifting.result()
