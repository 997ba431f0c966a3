import asyncio
from threading import Event

import pytest

from apps.core.crews import Crew


async def test_a_job_goes_through_in_its_turn_though_its_caller_has_left():
    crew, go_on, done = Crew("test", 1), Event(), []
    crew.do(go_on.wait)
    crew.do(lambda: done.append("left")).cancel()
    last = crew.do(lambda: [*done, "stayed"])
    go_on.set()
    assert await last == ["left", "stayed"]


@pytest.mark.parametrize(("raised", "seen"), [(KeyError, KeyError), (StopIteration, RuntimeError)])
async def test_a_failure_reaches_the_caller_and_the_crew_works_on(raised, seen):
    def fail():
        raise raised

    crew = Crew("test", 1)
    async with asyncio.timeout(10):
        with pytest.raises(seen):
            await crew.do(fail)
        assert await crew.do(lambda: 7) == 7
