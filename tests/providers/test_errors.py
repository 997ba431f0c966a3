"""Failures in the words that the live services are reported to use."""

import pytest

from apps.providers.adapters.chat import Chat
from apps.providers.errors import reported


def error(message, **more):
    return {"error": {"message": message, **more}}


SPENT = "You have reached your specified workspace API usage limits."
TOO_LARGE = "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 9500"
TOO_OFTEN = "Rate limit reached for model `m` on tokens per minute (TPM): Limit 8000, Used 7000"


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (400, error(SPENT, type="invalid_request_error"), "no_credit"),
        (429, "Your team has either used all available credits or reached its limit.", "no_credit"),
        (413, error(TOO_LARGE, code="rate_limit_exceeded"), "over_allowance"),
        (429, error(TOO_LARGE, code="rate_limit_exceeded"), "over_allowance"),
        (429, error(TOO_OFTEN, code="rate_limit_exceeded"), "rate_limited"),
        (400, error("Parsing failed.", code="output_parse_failed"), "malformed"),
        (400, error("Schema is too complex for compilation."), "no_schema"),
        (400, [error("It produces a constraint with too many states for serving.")], "no_schema"),
    ],
)
def test_an_error_is_known_by_its_words(status, body, code):
    assert reported(body, status).code == code


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ({"code": "Invalid argument", "error": "Bad stop for k3y."}, "(Bad stop for [key].)"),
        ("Bad stop for k3y.", "(Bad stop for [key].)"),  # as the SDK unwraps it
        ("\n<html><h1>Bad Request</h1></html>", "Settings → Agents."),
    ],
)
def test_an_error_in_plain_words_is_shown_and_a_web_page_is_not(body, shown):
    failed = reported(body, 400).explained(provider="xAI", model="grok", place="", key="k3y")
    assert str(failed).endswith(shown)


@pytest.mark.parametrize(
    ("reason", "code"),
    [
        ("content_filter: PROHIBITED_CONTENT", "refused"),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", "malformed"),
    ],
)
def test_geminis_reasons_for_stopping_are_not_taken_for_an_outage(reason, code):
    chat = Chat()
    chat.read({"choices": [{"finish_reason": reason}]})
    assert chat.fault.code == code
