import email
import email.policy

import pytest
from aiosmtpd.controller import Controller

from apps.accounts.models import Role
from tests.support.mail import send_to
from tests.support.people import MemberFactory
from tests.support.server import free_port


@pytest.fixture
def admin(owner):
    return MemberFactory(team=owner.team, role=Role.ADMIN)


@pytest.fixture
def operator(db):
    return MemberFactory(role=Role.OWNER, user__is_operator=True)


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def link(self):
        return next(word for word in self[-1].get_content().split() if word.startswith("http"))


@pytest.fixture
def dead_mail_server(settings):
    send_to(settings, port := free_port())
    return port


@pytest.fixture
def inbox(settings, dead_mail_server):
    received = Inbox()
    server = Controller(received, hostname="127.0.0.1", port=dead_mail_server)
    server.start()
    yield received
    server.stop()
