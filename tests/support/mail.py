"""A real SMTP server that can refuse, stall and hang up, and the outbox's courier."""

import asyncio
import email
import email.policy
import threading

import pytest
from aiosmtpd.controller import Controller

from apps.outbox import courier
from apps.outbox.models import Action
from commandcenter import mailers
from tests.support.server import free_port


class MailServer:
    """It refuses recipients called `nobody`. A message is in `mails` before it is answered for."""

    def __init__(self):
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.envelopes, self.mails = [], []
        self.reply = "250 OK"  # None hangs up instead
        self.answering = threading.Event()
        self.answering.set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.reply is None or self.reply.startswith("2"):
            self.envelopes.append(envelope)
            self.mails.append(parse(envelope.content))
        await asyncio.to_thread(self.answering.wait, 60)
        if self.reply is None:
            server.transport.abort()
        return self.reply or ""


def parse(content):
    return email.message_from_bytes(content, policy=email.policy.default)


def deliver(action):
    """Do a worker's part, and return the action as it then stands. Needs `transactional_db`."""
    asyncio.run(courier.carry(action.pk))
    return Action.objects.get(pk=action.pk)


def send_to(settings, port):
    settings.EMAIL_URL = f"smtp://127.0.0.1:{port}"
    settings.MAILERS = mailers.from_url(settings.EMAIL_URL)


@pytest.fixture
def smtp(settings):
    """This process sends to it. Give another process `EMAIL_URL=smtp.url`."""
    server = MailServer()
    send_to(settings, server.port)
    controller = Controller(server, hostname="127.0.0.1", port=server.port)
    controller.start()
    yield server
    server.answering.set()
    controller.stop()
