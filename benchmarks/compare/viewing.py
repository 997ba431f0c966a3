"""One person's view of one run. Both sides send lists of updates over a websocket."""

import json
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from commandcenter.standin import stamps

ENDED = {"ended": True}


@dataclass
class Viewer:
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0
    last_event: int = 0
    saw_the_end: bool = False
    # For each stamp, the seconds from the provider to its first sight here.
    delays: dict[str, float] = field(default_factory=dict)
    seen: set[tuple[str, str]] = field(default_factory=set)
    _tails: dict[str, str] = field(default_factory=lambda: defaultdict(str))

    async def watch(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        """Read until the socket closes."""
        async for message in socket:
            now, updates = time.monotonic(), json.loads(message.data)
            for update in updates:
                if update != ENDED:
                    self._take(update, now)

    def _take(self, update: dict[str, Any], now: float) -> None:
        self.seconds = now - self.started
        self.last_event = update.get("event", self.last_event)
        self.saw_the_end = "cost" in update and "step" not in update
        if step := update.get("step"):
            text = update.get("html", self._tails[step]) + update.get("text", "")
            self._tails[step] = text[1 - len(stamps.BLANK) :]
            for stamp in stamps.STAMP.findall(text):
                self.seen.add((step, stamp))
                self.delays.setdefault(stamp, stamps.age(stamp, now))
