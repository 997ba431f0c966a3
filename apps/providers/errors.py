"""Why a call failed, in words that say what to do next."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from apps.core.errors import Refusal

MAX_DETAIL = 300
KEY_SHAPED = re.compile(r"\b(?:sk-|gsk_|xai-|AIza)[\w*.-]{6,}|\S*\*{3,}\S*")

ADVICE = {
    "bad_key": "{provider} rejected the API key. Replace it in {place}.",
    "forbidden": "{provider} does not let this key use {model}. Check the key's permissions, "
    "or choose another model in Settings → Agents.",
    "no_credit": "The {provider} account is out of credit or at its spending limit. "
    "Top it up, then try again.",
    "unknown_model": "{provider} does not offer {model}: it may be retired, misspelt or not "
    "installed. Choose another model in Settings → Agents, or check the address in {place}.",
    "context_full": "This request is too long for {model}. Shorten the brief or the brand's canon, "
    "or use a model with a larger context window. On a local server, raise the window there and "
    "then in {place}.",
    "refused": "{model} declined to answer. Reword the request, or choose another model in "
    "Settings → Agents.",
    "token_limit": "{model} ran out of room before it finished. Ask for less, or, in Settings → "
    "Agents, lower its effort or choose a model with a larger context window.",
    "invalid_output": "{model} did not answer in the required format, even when asked again. "
    "Try again, or choose a stronger model in Settings → Agents.",
    "bad_request": "{provider} rejected the request. Check the model and its settings in "
    "Settings → Agents.",
    "not_an_api": "That address does not answer as {provider} does. Check it in {place}; "
    "OpenAI-compatible addresses usually end in /v1.",
    "private_address": "The address for {provider} is private or reserved. Only this server's "
    "operator can connect a private address.",
    "not_local": "{provider} is free of charge only on this machine or a private network. "
    "Connect a hosted server as “Other OpenAI-compatible”, where its calls are priced.",
    "not_connected": "{provider} is not connected. Connect it in Settings → Models.",
    "unpriced": "{model} has no valid price, so its cost cannot be capped. Choose another model, "
    "or ask the operator to add one under Prices in the admin.",
    "rate_limited": "{provider} is limiting this key's requests. Try again in a few minutes.",
    "over_allowance": "This one request needs more tokens than {provider} allows this key in a "
    "minute, so waiting will not help. Move to a higher plan there, or choose another model in "
    "Settings → Agents.",
    "queued_too_long": "Too many calls are waiting for {provider}. Try again later, or raise its "
    "requests a minute in {place}.",
    "breaker_open": "{model} has failed repeatedly, and is being rested. See Settings → Models.",
    "unavailable": "{provider} is overloaded or failing. Try again in a few minutes.",
    "unreachable": "{provider} could not be reached. Check that it is up, and its address "
    "in {place}.",
    "stalled": "{model} stopped responding. Try again.",
    "cut_off": "The answer from {model} broke off. Try again.",
    "empty": "{model} gave an empty answer. Try again, or choose another model.",
    "malformed": "{model} kept writing tool calls or answers that {provider} could not read. "
    "Try again, or choose a stronger model in Settings → Agents.",
    "no_tools": "{model} cannot use tools. Choose another model in Settings → Agents.",
    "no_schema": "{provider} cannot hold {model} to the required format. Choose another model in "
    "Settings → Agents.",
    "no_summaries": "{provider} gives thinking summaries only to verified organisations.",
    "cannot_see": "{model} cannot see pictures. Leave the picture out, or choose a model that "
    "can in Settings → Agents.",
    "bad_picture": "A model takes up to 20 pictures in PNG, JPEG, WebP or GIF, of 3.75 MB each and "
    "14 MB in all. Send fewer or smaller ones.",
    "search_failed": "{provider} did not search the web. Try again, and check that web search is "
    "allowed in the {provider} account.",
}
OUTAGES = {"unavailable", "unreachable", "stalled", "cut_off"}
OF_THE_KEY = {"bad_key", "forbidden", "no_credit", "unknown_model"}
TRANSIENT = OUTAGES | {"rate_limited", "empty", "malformed"}

# Providers agree on neither statuses nor codes, so the words of an error come first.
SIGNS = {
    "malformed": "tool_use_failed|output_parse_failed",  # first, as they quote the model
    "no_tools": "does not support tools|tools param requires|tool choice requires|support tool use",
    "no_schema": "grammar is too large|too complex for compilation|too many states for serving"
    "|function calling with a response mime type|not support response.format",
    "no_summaries": "verified to generate reasoning summaries",
    "cannot_see": "image input|not support (images|vision|multimodal)|not a multimodal model",
    "no_credit": "enforced_spend_limit|insufficient_quota|credit balance|billing_error"
    "|reached your specified|used all available credits|billing_hard_limit",
    "over_allowance": "request too large for",
    "bad_key": "authentication_error|invalid_api_key|api key not valid|(in|not a )valid api key"
    "|incorrect api key",
    "context_full": "context.(length|window|size)|prompt is too long|request_too_large"
    "|maximum prompt length|input token count",
    "unknown_model": "model_not_found|model_decommissioned|not_found_error",
    "refused": "moderation_blocked|content_policy|content_filter|invalid_prompt",
    "rate_limited": "rate_limit",
    "bad_request": "invalid_request",
}
STATUSES = {
    401: "bad_key",
    402: "no_credit",
    403: "forbidden",
    404: "unknown_model",
    408: "unavailable",
    409: "unavailable",
    413: "context_full",
    429: "rate_limited",
}


class CallFailed(Refusal):
    """No route gave a complete answer."""

    def __init__(self, message: str, *, code: str = "call_failed") -> None:
        super().__init__(message, code=code, status=409)


@dataclass(eq=False)
class Fault(Exception):
    """One attempt's failure. Only `explained` shows the provider's words, without the key."""

    code: str
    detail: str = field(default="", repr=False)
    retry_after: float = 0
    billed: bool = True

    def __str__(self) -> str:
        return self.code

    def explained(
        self,
        *,
        provider: str,
        model: str,
        place: str,
        key: str = "",
        advice: Mapping[str, str] = ADVICE,
    ) -> CallFailed:
        wording = advice.get(self.code) or ADVICE[self.code]
        message = wording.format(provider=provider, model=model, place=place)
        if self.detail and self.code != "bad_key":
            detail = self.detail.replace(key, "[key]") if key else self.detail
            detail = KEY_SHAPED.sub("[key]", " ".join(detail[: MAX_DETAIL * 2].split()))
            message += f" ({detail[:MAX_DETAIL]})"
        return CallFailed(message, code=self.code)


def reported(body: object, status: int = 200) -> Fault:
    """The fault in an error response or, with status 200, in an error event of a stream."""
    text = str(body)[:5000]
    signed = next((code for code, sign in SIGNS.items() if re.search(sign, text, re.I)), None)
    if signed in (None, "bad_request") and status != 200:
        signed = STATUSES.get(status) or {3: "not_an_api", 4: "bad_request"}.get(status // 100)
    return Fault(signed or "unavailable", _message_in(body), billed=status == 200)


def _message_in(body: object) -> str:
    match body:
        case {"error": inner} | [inner, *_] if inner:
            return _message_in(inner)
        case {"message": str(message)}:
            return message
        case str() if not body.lstrip().startswith("<"):  # xAI's errors, but no proxy's web page
            return body
    return ""
