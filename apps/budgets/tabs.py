"""Whether a piece of work has an answer that it paid for, which a shutdown must let it store."""

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Tab:
    answered: bool = False  # since its last call began
    closed: bool = False

    def begin_call(self) -> None:
        """On a closed tab, the work ends here."""
        if self.closed:
            raise asyncio.CancelledError
        self.answered = False


# A task's own, which the tasks that it starts share.
current: ContextVar[Tab | None] = ContextVar("tab", default=None)
