"""An agent's circuit breaker, which sends its work to its fallback agent while it keeps failing."""

from collections.abc import Awaitable, Callable
from uuid import UUID, uuid5

from apps.budgets import services as budgets
from apps.core import db
from apps.providers import breakers
from apps.providers.errors import CallFailed
from apps.providers.types import Answer, Caller


async def guarded(caller: Caller, name: str, ask: Callable[[], Awaitable[Answer]]) -> Answer:
    """The answer of the caller's agent. While its breaker is open, this fails without asking."""
    circuit = breakers.of_agent(caller.team_id, caller.agent)
    # One for each lease of the run, so that the step can replace its probe after a crash.
    *dead, probe = (uuid5(caller.budget_id, f"{caller.step} {n}") for n in range(caller.epoch + 1))
    try:
        await _write(caller, lambda: circuit.admit(probe, replacing=dead))
        answer = await ask()
    except breakers.Open:
        message = f"{name} has failed repeatedly, and is being rested."
        raise CallFailed(message, code="breaker_open") from None
    except CallFailed as failure:
        cause = failure.code
        await _write(caller, lambda: circuit.answer_failed(probe, cause))
        raise
    except BaseException:
        await db.write(circuit.withdraw, probe)
        raise
    await _write(caller, circuit.close)
    return answer


async def _write(caller: Caller, change: Callable[[], object]) -> None:
    def fenced(budget_id: UUID, epoch: int) -> None:
        budgets.lock(budget_id, epoch)
        change()

    await db.write(fenced, caller.budget_id, caller.epoch)
