"""Which server to call, and with which token. A stored token goes only to its own server."""

import json
import os
import re
from ipaddress import ip_address
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from urllib.parse import urlsplit

from platformdirs import user_config_path

from commandcenter.cli.exits import Exit, Stop

DEFAULT_URL = "http://127.0.0.1:8000"


class Credentials(NamedTuple):
    url: str
    token: str


def path() -> Path:
    return user_config_path("commandcenter") / "credentials.json"


def stored() -> Credentials | None:
    try:
        return Credentials(**json.loads(path().read_text()))
    except FileNotFoundError:
        return None
    except ValueError, TypeError:
        raise Stop(f"{path()} is damaged. Run `ai logout`, then `ai login`.", Exit.DENIED) from None


def store(credentials: Credentials) -> None:
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file is its owner's alone from the start, whatever the old one allowed.
    with NamedTemporaryFile("w", dir=path().parent, delete=False) as file:
        json.dump(credentials._asdict(), file)
    Path(file.name).replace(path())


def server() -> str:
    if named := os.environ.get("COMMANDCENTER_URL"):
        return checked_url(named)
    return saved.url if (saved := stored()) else DEFAULT_URL


def current() -> Credentials:
    url = server()
    if token := os.environ.get("COMMANDCENTER_TOKEN"):
        return Credentials(url, checked_token(token))
    if (saved := stored()) and saved.url == url:
        return saved
    message = f"You are not signed in to {url}. Run `ai login`, or set COMMANDCENTER_TOKEN."
    raise Stop(message, Exit.DENIED)


def checked_url(text: str) -> str:
    url = text.strip().rstrip("/").removesuffix("/api/v1")
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./~-]*)?", url):
        raise Stop(f"{text!r} is not a server's address. Give one like {DEFAULT_URL}.")
    return url


def checked_token(text: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := text.strip()):
        raise Stop("That is not a token. Make one under Settings → API tokens.", Exit.DENIED)
    return token


def crosses_a_network_unencrypted(url: str) -> bool:
    parts = urlsplit(url)
    if parts.scheme == "https" or parts.hostname == "localhost":
        return False
    try:
        return not ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return True
