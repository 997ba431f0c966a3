import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from apps.providers import retries
from apps.providers.errors import Fault


def test_the_wait_between_attempts_doubles_up_to_its_limit(monkeypatch):
    monkeypatch.setattr(retries, "BACKOFF_SECONDS", 1.0)
    monkeypatch.setattr(retries, "asyncio", clock := SimpleNamespace(sleep=AsyncMock()))
    gate = SimpleNamespace(circuit=SimpleNamespace(subject="A model"))
    attempt = AsyncMock(side_effect=Fault("cut_off"))
    trying = retries.Retries(lambda: gate, None, None, attempt, AsyncMock(), has_fallback=False)

    with pytest.raises(Fault):
        asyncio.run(trying.answer())

    waits = [call.args[0] for call in clock.sleep.await_args_list]
    for wait, longest in zip(waits, (1, 2, 4, 8, 16, 30, 30), strict=True):
        assert longest / 2 <= wait <= longest
