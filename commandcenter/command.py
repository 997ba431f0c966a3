"""The `commandcenter` command: Django's management commands, on a prepared data folder."""

import gc
import os
import sys
from argparse import ArgumentParser

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class

from commandcenter import home

# The commands with which an installation can begin.
FIRST_COMMANDS = {"serve", "worker", "adduser", "migrate"}
# These must work where the settings cannot be read, so they start Django themselves.
BEFORE_SETTINGS = {"doctor", "restore"}
EVERY_ADDRESS = ("0.0.0.0", "::")


def main() -> None:
    gc.set_threshold(20_000, 20)  # imports and streams make many objects, and little garbage
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "commandcenter.settings")
    name, *arguments = sys.argv[1:] or ["help"]
    try:
        if name in BEFORE_SETTINGS:
            load_command_class("apps.web", name).run_from_argv(["commandcenter", name, *arguments])
            return
        if name == "serve":
            _shape_settings(arguments)
        if name in FIRST_COMMANDS:
            home.prepare()
        if name not in ("help", "--help", "-h"):
            _ = settings.INSTALLED_APPS  # Django would hide a fault here behind "Unknown command"
        execute_from_command_line(["commandcenter", name, *arguments])
    except ImproperlyConfigured as problem:
        sys.exit(f"Command Center cannot start. {problem}")


def add_serve_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")
    parser.add_argument("--port", default=8000, type=int, help="The port to listen on.")
    parser.add_argument("--demo", action="store_true", help="Play the scripted demo, with no key.")


def _shape_settings(arguments: list[str]) -> None:
    """Some of `serve`'s options decide settings, so they are read before Django starts."""
    parser = ArgumentParser("commandcenter serve", add_help=False)
    add_serve_arguments(parser)
    options, _ = parser.parse_known_args(arguments)
    if options.demo:
        home.enter_demo()
    host = "127.0.0.1" if options.host in EVERY_ADDRESS else options.host
    address = f"[{host}]" if ":" in host else host
    os.environ.setdefault("PUBLIC_URL", f"http://{address}:{options.port}")
