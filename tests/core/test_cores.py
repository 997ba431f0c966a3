import os
import sys
from subprocess import PIPE, Popen

import pytest

from apps.core import cores
from apps.core.processes import Pool

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="It needs two Linux cores."
)
HOLD_ALL_BUT_THE_FIRST = """
import fcntl, os, sys
claims = open(sys.argv[1], "ab")
fcntl.lockf(claims, fcntl.LOCK_EX, 0, min(os.sched_getaffinity(0)) + 1)
print(flush=True)
sys.stdin.read()
"""


def test_a_core_that_another_worker_has_is_left_to_it(settings):
    allowed = os.sched_getaffinity(0)
    command = [sys.executable, "-c", HOLD_ALL_BUT_THE_FIRST, settings.HOME / cores.CLAIMS]
    with Popen(command, stdin=PIPE, stdout=PIPE) as other:
        other.stdout.readline()
        for _ in range(10):
            cores.suit(cores.GATHER_AT)
            taken = os.sched_getaffinity(0)
            cores.suit(0)
            assert taken == {min(allowed)}


def test_a_crowd_gathers_the_threads_but_not_the_children():
    allowed = os.sched_getaffinity(0)
    try:
        cores.suit(cores.GATHER_AT)
        cores.suit(cores.SPREAD_AT + 1)
        assert len(os.sched_getaffinity(0)) == 1
        assert Pool(1, idle_seconds=0).run(os.sched_getaffinity, 0, timeout=60) == allowed
    finally:
        cores.suit(0)
    assert os.sched_getaffinity(0) == allowed
