"""Keeps a crowded process's threads on one core, where the system allows that.

They take turns at the GIL anyway, and handing it between cores costs a tenth of their time or more.
"""

import os
import random
import sys
import threading
from contextlib import suppress
from typing import BinaryIO

from django.conf import settings

# Runs at once. Below the first, one core would only delay the streams.
GATHER_AT, SPREAD_AT = 40, 15
# A process locks the byte that has its core's number, so that no two workers take one core.
CLAIMS = "cores.lock"

_allowed = os.sched_getaffinity(0) if sys.platform == "linux" else set()
_claim: BinaryIO | None = None


def suit(runs: int) -> None:
    global _claim
    if runs >= GATHER_AT and not _claim and len(_allowed) > 1:
        with suppress(OSError):  # a folder that takes no file
            _claim = _gather((settings.HOME / CLAIMS).open("ab"))
    elif runs <= SPREAD_AT and _claim:
        _move_threads(_allowed)
        _claim.close()
        _claim = None


def set_free(pid: int) -> None:
    """A child process begins on its parent's cores."""
    if _allowed:
        _move(pid, _allowed)


def _gather(claims: BinaryIO) -> BinaryIO | None:
    import fcntl

    for core in random.sample(sorted(_allowed), len(_allowed)):
        with suppress(OSError):
            fcntl.lockf(claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, core)
            _move_threads({core})
            return claims
    claims.close()
    return None


def _move_threads(cores: set[int]) -> None:
    for thread in threading.enumerate():
        if thread.native_id:
            _move(thread.native_id, cores)


def _move(task: int, cores: set[int]) -> None:
    with suppress(OSError):  # it has just ended, or a sandbox forbids this
        os.sched_setaffinity(task, cores)
