"""The checks of Redis, the mail server and the public address, all of which the operator named."""

import os
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import urllib3
from django.conf import settings
from django.core import mail

from apps.runs import live
from commandcenter.operating.doctor.findings import Findings, fail, note, ok, warn

SECONDS = 5
FOR_CLAUDE = (
    "Claude's connectors reach MCP only over public HTTPS. For them, serve it behind a proxy "
    "with a certificate, and set PUBLIC_URL to that address."
)


def check_workers() -> Findings:
    if not settings.REDIS_URL:
        yield ok("None is needed: without REDIS_URL, the server executes runs.")
        return
    from redis import Redis, RedisError

    # Every worker listens for orders, and nothing else does.
    layer: dict[str, Any] = settings.CHANNEL_LAYERS["default"]
    channel = f"{layer['CONFIG']['prefix']}__group__{live.CONTROL}"
    patience = {"socket_connect_timeout": SECONDS, "socket_timeout": SECONDS}
    try:
        with Redis.from_url(settings.REDIS_URL, **patience) as redis:
            [(_, workers)] = redis.pubsub_numsub(channel)
    except RedisError as failure:
        yield fail(f"Redis does not answer: {failure}", "Start Redis, or correct REDIS_URL.")
        return
    if workers:
        yield ok(f"Redis answers. Workers listening: {workers}.")
    else:
        yield fail("No worker is listening, so runs stay queued.", "Run `commandcenter worker`.")


def check_mail() -> Findings:
    if not settings.EMAIL_URL:
        fix = "To send them, set EMAIL_URL=smtp+tls://user:secret@host:587."
        yield note("Invitations, password resets and alerts are not mailed.", fix)
        return
    try:
        with mail.mailers.default:
            pass
    except OSError as failure:
        fix = "Correct the host, port, user or password in EMAIL_URL."
        yield fail(f"{urlsplit(settings.EMAIL_URL).hostname} cannot be used: {failure}", fix)
    else:
        yield ok(f"The mail server lets us in. Mail is from {settings.DEFAULT_FROM_EMAIL}.")


def check_public_url() -> Findings:
    if "PUBLIC_URL" not in os.environ:
        yield note("It is not set, so only this machine can open the server.", FOR_CLAUDE)
        return
    url = urlsplit(settings.PUBLIC_URL)
    yield from _check_reachable()
    if _is_private(str(url.hostname)):
        yield note("It is a private address.", FOR_CLAUDE)
    elif url.scheme != "https":
        yield warn("Passwords and tokens travel to it unencrypted.", FOR_CLAUDE)


def _check_reachable() -> Findings:
    url = f"{settings.PUBLIC_URL}/healthz"
    fix = "Start `commandcenter serve`, and check PUBLIC_URL, its DNS name and the proxy."
    try:
        with urllib3.request(
            "GET", url, timeout=SECONDS, retries=False, redirect=False, preload_content=False
        ) as reply:
            status, body = reply.status, reply.read(10)
    except urllib3.exceptions.SSLError as failure:
        yield fail(f"{url} has no valid certificate: {failure}", "Give the proxy a current one.")
    except urllib3.exceptions.HTTPError as failure:
        yield fail(f"{url} does not answer: {failure.__cause__ or failure}", fix)
    else:
        if (status, body) == (200, b"ok\n"):
            yield ok(f"{settings.PUBLIC_URL} answers.")
        else:
            yield fail(f"{url} answers {status}, and not as a ready Command Center does.", fix)


def _is_private(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".home.arpa"))
