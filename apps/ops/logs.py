"""Log formats. Whatever could quote a prompt or a key is named, and never written out."""

import json
import logging
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

OURS = ("apps.", "commandcenter.")
# These put exceptions, or paths that may be secret links, into their messages.
QUOTING = ("asyncio", "celery.app.trace", "django.request")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname,
            "logger": record.name,
            "where": f"{record.module}:{record.lineno}",
            "message": _message(record),
        }
        if record.name.startswith(OURS):
            entry |= getattr(record, "facts", {})
        if record.exc_info and record.exc_info[1]:
            entry["exceptions"] = list(_chain(record.exc_info[1], set()))
        return json.dumps(entry, default=str)


class PlainFormatter(logging.Formatter):
    """A library's own words are kept, since they say why a server would not start."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith(OURS + QUOTING):
            message = _message(record) or "Failed."
        else:
            message = record.getMessage()
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"]
        for error in _chain(record.exc_info[1] if record.exc_info else None, set()):
            lines += [f"Traceback of {error['type']}:", *(f"  {frame}" for frame in error["stack"])]
        return "\n".join(lines)


def _message(record: logging.LogRecord) -> str:
    """A library's message without arguments may have had anything pasted into it already."""
    ours = record.name.startswith(OURS)
    if not (record.args and isinstance(record.args, tuple)):
        return str(record.msg) if ours else ""
    safe = (int, float, Decimal, UUID, str) if ours else (int, float)
    args = tuple(arg if isinstance(arg, safe) else _named(arg) for arg in record.args)
    try:
        return str(record.msg) % args
    except TypeError, ValueError:  # logging's own report of this would print the arguments
        return ""


def _named(value: object) -> str:
    return f"<{type(value).__name__}>"


def _chain(error: BaseException | None, seen: set[int]) -> Iterator[dict[str, Any]]:
    """The error, its causes and, for a group, its members: each a type and a stack."""
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    frames = traceback.walk_tb(error.__traceback__)
    stack = [f"{f.f_code.co_filename}:{line} in {f.f_code.co_name}" for f, line in frames]
    yield {"type": type(error).__qualname__, "stack": stack}
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for other in (error.__cause__ or error.__context__, *members):
        yield from _chain(other, seen)
