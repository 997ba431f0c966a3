from email.utils import formataddr
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from environ import Env

TIMEOUT_SECONDS = 10
OPTIONS = {
    "EMAIL_HOST": "host",
    "EMAIL_PORT": "port",
    "EMAIL_HOST_USER": "username",
    "EMAIL_HOST_PASSWORD": "password",
    "EMAIL_USE_TLS": "use_tls",
    "EMAIL_USE_SSL": "use_ssl",
}


def from_url(url: str) -> dict[str, Any]:
    """The `MAILERS` setting. django-environ knows only the settings that it replaced."""
    if not url:
        return {}
    parts = Env.email_url_config(url) if url.startswith("smtp") else {}
    if not parts.get("EMAIL_HOST"):
        raise ImproperlyConfigured("EMAIL_URL must look like smtp+tls://user:secret@host:587.")
    options = {option: parts.get(name) for name, option in OPTIONS.items()}
    backend = parts["EMAIL_BACKEND"]
    return {"default": {"BACKEND": backend, "OPTIONS": options | {"timeout": TIMEOUT_SECONDS}}}


def sender(text: str) -> str:
    """With its name quoted where it must be, as in `Acme, Inc. <hello@acme.example>`."""
    name, _, address = text.strip().removesuffix(">").rpartition("<")
    if "@" not in address or " " in address or not address.isascii():
        raise ImproperlyConfigured("EMAIL_FROM must look like Acme <hello@acme.example>.")
    return formataddr((name.strip().strip('"'), address))
