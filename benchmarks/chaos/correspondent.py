"""Someone who keeps mailing a finished plan, each time to a new address, and clicks twice."""

import asyncio
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from aiosmtpd.controller import Controller

from tests.support.server import free_port

EVERY_SECONDS = 1.5
# So slow that a mail is nearly always on its way when a disaster strikes.
ANSWER_SECONDS = 2.0
SETTLING_SECONDS = 60
UNDER_WAY = ("queued", "sending")


class MailServer:
    def __init__(self) -> None:
        self.port, self.received = free_port(), Counter[str]()

    async def handle_DATA(self, _server: object, _session: object, envelope: Any) -> str:
        self.received.update(envelope.rcpt_tos)
        await asyncio.sleep(ANSWER_SECONDS)
        return "250 OK"


@contextmanager
def mail_server() -> Iterator[MailServer]:
    server = MailServer()
    controller = Controller(server, hostname="127.0.0.1", port=server.port)
    controller.start()
    try:
        yield server
    finally:
        controller.stop()


@dataclass
class Correspondent:
    client: aiohttp.ClientSession
    urls: list[str]
    task_id: str
    # By address: the action's id, and what it came to.
    actions: dict[str, str] = field(default_factory=dict)
    outcomes: dict[str, str] = field(default_factory=dict)

    async def keep_mailing(self) -> None:
        while True:
            with suppress(aiohttp.ClientError):
                await self._mail(f"reader{len(self.actions)}@example.com")
            await asyncio.sleep(EVERY_SECONDS)

    async def learn_outcomes(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(SETTLING_SECONDS):
                for address, action in self.actions.items():
                    while (status := await self._status(action)) in UNDER_WAY:  # noqa: ASYNC110
                        await asyncio.sleep(EVERY_SECONDS)
                    self.outcomes[address] = status

    def figures(self, received: Counter[str]) -> dict[str, float]:
        sent = [address for address, status in self.outcomes.items() if status == "sent"]
        return {
            "Actions repeated": sum(times - 1 for times in received.values()),
            "Actions called sent that did not arrive": sum(not received[each] for each in sent),
            "Actions stuck": len(self.actions) - len(self.outcomes),
            "No action was sent": not sent,
        }

    async def _mail(self, address: str) -> None:
        body = {"to": [address], "format": "docx"}
        proposed = await self.client.post(self._at(f"tasks/{self.task_id}/email"), json=body)
        action = self.actions[address] = (await proposed.json())["actionId"]
        for _ in range(2):
            await self.client.post(self._at(f"actions/{action}/confirm"))

    async def _status(self, action: str) -> str:
        return str((await (await self.client.get(self._at(f"actions/{action}"))).json())["status"])

    def _at(self, path: str) -> str:
        return f"{random.choice(self.urls)}/api/v1/{path}"
