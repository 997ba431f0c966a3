"""One delivery over SMTP, step by step: how far it got tells whether the mail may have gone."""

import logging
import smtplib
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from django.core.mail import mailers
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.utils import DNS_NAME

from apps.connectors.mail.servers import Server, verified
from apps.connectors.models import Security
from apps.outbox.kinds import Failed, Receipt, Uncertain

logger = logging.getLogger(__name__)

# Servers scan a message before they answer, and giving up early would leave its fate unknown.
DATA_SECONDS = 120.0

Reply = tuple[int, bytes | str]


class Connection(smtplib.SMTP):
    def __init__(self, server: Server) -> None:
        self._server = server
        super().__init__(server.host, server.port, DNS_NAME.get_fqdn())

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return self._server.connect()


@contextmanager
def own(server: Server) -> Iterator[smtplib.SMTP]:
    """A person's own server, signed in to."""
    try:
        connection = Connection(server)
        try:
            if server.security == Security.STARTTLS:
                connection.starttls(context=verified())
            connection.login(server.username, server.password)
            yield connection
            with suppress(OSError):
                connection.quit()
        finally:
            connection.close()
    except smtplib.SMTPAuthenticationError:
        raise Failed(server.wrong_password) from None
    except OSError as problem:
        raise Failed(server.explain(problem)) from None


@contextmanager
def shared() -> Iterator[smtplib.SMTP]:
    """The operator's server, which every team may use."""
    backend = mailers.default
    assert isinstance(backend, EmailBackend)
    try:
        backend.open()
        assert backend.connection is not None
        yield backend.connection
    except OSError as problem:
        # The details may name the operator's host and account, so they go only to the log.
        logger.error("The server in EMAIL_URL did not take a mail: %r", problem)
        signed_in = not isinstance(problem, smtplib.SMTPAuthenticationError)
        cause = "could not be reached" if signed_in else "refused Command Center’s password"
        raise Failed(
            f"The mail server {cause}, so nothing went. "
            "Try again, or ask this server’s operator to check EMAIL_URL."
        ) from None
    finally:
        with suppress(OSError):
            backend.close()


def deliver(
    connection: smtplib.SMTP, sender: str, recipients: Sequence[str], message: bytes
) -> Receipt:
    """An OSError means that none of the message has gone."""
    refused = _address(connection, sender, recipients)
    _hand_over(connection, message)
    if refused:
        return Receipt("The mail server took it, but not for everyone.", refused)
    return Receipt("The mail server took it.")


def _address(server: smtplib.SMTP, sender: str, recipients: Sequence[str]) -> dict[str, str]:
    server.ehlo_or_helo_if_needed()
    if not _is_accepted(reply := server.mail(sender)):
        raise Failed(f"The mail server refused the sender, so nothing went: {_said(reply)}")
    replies = {address: server.rcpt(address) for address in recipients}
    refused = {to: _said(reply) for to, reply in replies.items() if not _is_accepted(reply)}
    if len(refused) == len(replies):
        raise Failed("The mail server refused every recipient, so nothing went.", refused)
    return refused


def _hand_over(server: smtplib.SMTP, message: bytes) -> None:
    reply: Reply
    try:
        if server.sock:
            server.sock.settimeout(DATA_SECONDS)
        reply = server.data(message)
    except smtplib.SMTPDataError as refusal:  # raised before any of the message goes
        reply = refusal.smtp_code, refusal.smtp_error
    except OSError:
        reply = -1, ""
    if 400 <= reply[0] < 600:
        raise Failed(f"The mail server refused the message, so nothing went: {_said(reply)}")
    if not _is_accepted(reply):
        raise Uncertain("The mail server did not say whether it took this, so it may have arrived.")


def _is_accepted(reply: Reply) -> bool:
    return 200 <= reply[0] < 300


def _said(reply: Reply) -> str:
    code, text = reply
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"{code} {' '.join(words.split())}"[:300]
