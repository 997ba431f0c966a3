"""Carries live messages between processes, over Channels' Redis pub/sub layer."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Collection
from typing import Any

from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

Messages = list[dict[str, Any]]

OUTBOX_SIZE = 10_000
# After a message has gone, what follows waits this long for company.
GATHERING_SECONDS = 0.025
RETRY_SECONDS = 1.0
SUBSCRIBE_SECONDS = 0.5


class Relay:
    """One channel for the whole process, in the groups of the topics that it listens to.

    Topics share groups, so all that is due at one moment travels as one message. A message
    through Redis costs a hundred times more than skipping an unwanted part of one.
    """

    def __init__(
        self,
        topics: Callable[[], Collection[str]],
        group_of: Callable[[str], str],
        deliver: Callable[[str, Messages], None],
    ) -> None:
        self._topics, self._group_of, self._deliver = topics, group_of, deliver
        self._layer: Any = get_channel_layer()
        self._loop = asyncio.get_running_loop()
        self._outbox: deque[tuple[str, Messages]] = deque(maxlen=OUTBOX_SIZE)
        self._has_mail, self._changed, self._settled = (asyncio.Event() for _ in range(3))
        self._joined: set[str] = set()
        self._channel = ""
        self._down = False

    async def run(self) -> None:
        try:
            await self._until_done(self._open)
            await asyncio.gather(
                self._receive(), self._until_done(self._send), self._until_done(self._keep_groups)
            )
        finally:
            await self._layer.flush()

    def send(self, topic: str, messages: Messages) -> None:
        self._outbox.append((topic, messages))
        if asyncio._get_running_loop() is self._loop:
            self._has_mail.set()
        else:
            self._loop.call_soon_threadsafe(self._has_mail.set)

    def topics_changed(self) -> None:
        self._settled.clear()
        self._changed.set()

    async def subscribed(self) -> None:
        """Wait for the groups to match the topics, but not for a Redis that is down."""
        settled = asyncio.create_task(self._settled.wait())
        await asyncio.wait([settled], timeout=SUBSCRIBE_SECONDS)
        settled.cancel()

    async def _open(self) -> None:
        self._channel = await self._layer.new_channel()

    async def _receive(self) -> None:
        while True:
            parcel = await self._layer.receive(self._channel)
            for topic, messages in parcel["contents"]:
                self._deliver(topic, messages)

    async def _send(self) -> None:
        while True:
            self._has_mail.clear()
            parcels = defaultdict(list)
            while self._outbox:
                topic, messages = self._outbox.popleft()
                parcels[self._group_of(topic)].append((topic, messages))
            for group, contents in parcels.items():
                await self._layer.group_send(group, {"contents": contents})
                self._down = False
            if parcels:
                await asyncio.sleep(GATHERING_SECONDS)
            await self._has_mail.wait()

    async def _keep_groups(self) -> None:
        while True:
            self._changed.clear()
            wanted = set(map(self._group_of, self._topics()))
            for group in wanted - self._joined:
                await self._layer.group_add(group, self._channel)
                self._joined.add(group)
            for group in self._joined - wanted:
                self._joined.remove(group)
                await self._layer.group_discard(group, self._channel)
            if not self._changed.is_set():
                self._settled.set()
            await self._changed.wait()

    async def _until_done(self, work: Callable[[], Awaitable[None]]) -> None:
        from redis import RedisError

        while True:
            try:
                return await work()
            except (RedisError, OSError) as failure:
                if not self._down:
                    logger.warning("Redis is not answering, so viewers lag behind: %s", failure)
                self._down = True
                self._outbox.clear()  # viewers read what they missed from the database
            await asyncio.sleep(RETRY_SECONDS)
