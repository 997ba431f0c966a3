"""A person's own SMTP or IMAP server: an address that they chose, so its socket is guarded."""

import socket
import ssl
from dataclasses import dataclass, field

from apps.connectors.models import MailAccount, Security
from apps.core.http import OutOfReach, Reach, permits

TIMEOUT_SECONDS = 20.0


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    security: str
    username: str
    password: str = field(repr=False)
    allow_private: bool = False

    def connect(self) -> socket.socket:
        """The address that was checked is the one opened, whatever the name resolves to next."""
        failure: OSError = OutOfReach()
        for *_, address in socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM):
            if permits(self._reach, ip := str(address[0])):
                try:
                    plain = socket.create_connection((ip, self.port), TIMEOUT_SECONDS)
                except OSError as problem:
                    failure = problem
                    continue
                if self.security == Security.TLS:
                    return verified().wrap_socket(plain, server_hostname=self.host)
                return plain
        raise failure

    @property
    def _reach(self) -> Reach:
        """No password crosses the internet unencrypted."""
        allowed = Reach.allowing(private=self.allow_private)
        return allowed & Reach.PRIVATE if self.security == Security.NONE else allowed

    def explain(self, problem: Exception) -> str:
        if isinstance(problem, OutOfReach):
            return (
                f"{self.host} may not be reached. Only the operator can allow a private address, "
                "and a public one needs encryption."
            )
        if isinstance(problem, ssl.SSLCertVerificationError):
            return f"The certificate of {self.host} cannot be trusted: {problem.verify_message}"
        return (
            f"{self.host} gave no usable answer on port {self.port}. "
            "Try again, or check its name, port and encryption in Settings → Connections."
        )

    @property
    def wrong_password(self) -> str:
        return (
            f"{self.host} refused the user name or password. Correct them in Settings → "
            "Connections. Many providers ask for an app password."
        )


def verified() -> ssl.SSLContext:
    return ssl.create_default_context()


def outgoing(account: MailAccount) -> Server:
    return _server(account, account.smtp_host, account.smtp_port, account.smtp_security)


def incoming(account: MailAccount) -> Server | None:
    server = _server(account, account.imap_host, account.imap_port, account.imap_security)
    return server if server.host else None


def _server(account: MailAccount, host: str, port: int, security: str) -> Server:
    username = account.username or account.address
    return Server(host, port, security, username, account.password, account.allow_private)
