import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from apps.budgets import holds
from apps.providers import gates, retries
from apps.providers.errors import Fault
from commandcenter.standin import Rule


def test_the_wait_between_attempts_doubles_up_to_its_limit(monkeypatch):
    monkeypatch.setattr(retries, "BACKOFF_SECONDS", 1.0)
    monkeypatch.setattr(retries, "asyncio", clock := SimpleNamespace(sleep=AsyncMock()))
    gate = SimpleNamespace(circuit=SimpleNamespace(subject="A model"), reached_at=0)
    attempt = AsyncMock(side_effect=Fault("cut_off"))
    trying = retries.Retries(lambda: gate, None, None, attempt, AsyncMock(), has_fallback=False)

    with pytest.raises(Fault):
        asyncio.run(trying.answer())

    waits = [call.args[0] for call in clock.sleep.await_args_list]
    for wait, longest in zip(waits, (1, 2, 4, 8, 16, 30, 30), strict=True):
        assert longest / 2 <= wait <= longest


def test_a_long_wait_for_room_under_a_cap_uses_up_no_retries(desk, monkeypatch):
    clock, in_turn = SimpleNamespace(now=1.0, monotonic=lambda: clock.now), holds._in_turn

    async def after_ten_minutes(*args):
        clock.now += 600
        await in_turn(*args)

    monkeypatch.setattr(holds, "_in_turn", after_ten_minutes)
    for module in (gates, retries):
        monkeypatch.setattr(module, "time", clock)
    desk.standin.script(Rule(fault="overloaded", times=2), Rule(reply="At last."))
    assert desk.ask(None, desk.route()).text == "At last."
