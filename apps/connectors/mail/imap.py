"""A mailbox over IMAP. Folders are opened read-only, and typed text travels only as literals."""

import imaplib
import re
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from apps.connectors.mail import letters
from apps.connectors.mail.letters import Letter, Listing, Query
from apps.connectors.mail.servers import Server, verified
from apps.connectors.models import Security
from apps.core.errors import Invalid, Refusal

# The newest messages are searched first, this many at a time, so a reply's size has a bound.
WINDOW = 20_000
MAX_MESSAGE_BYTES = 25 * 2**20
MAX_HEADER_BYTES = 2**16
ID = re.compile(r"(inbox|sent|archive)-(\d{1,10})-([1-9]\d{0,8})", re.ASCII)
LISTED = re.compile(rb'\((?P<roles>[^)]*)\) (?:"[^"]*"|NIL) (?P<name>.+)')
ROLES = {"sent": {rb"\sent"}, "archive": {rb"\archive", rb"\all"}}
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


class Connection(imaplib.IMAP4):
    def __init__(self, server: Server) -> None:
        self._server = server
        self._literals: Iterator[bytes] = iter(())
        super().__init__(server.host, server.port)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._server.connect()

    def read(self, size: int) -> bytes:
        if size > MAX_MESSAGE_BYTES:
            raise self.abort("The server sends more than was asked for.")
        return super().read(size)

    def sign_in(self) -> None:
        if self._server.security == Security.STARTTLS:
            self.starttls(verified())
        try:  # the library quotes only the password
            self.login(self._quote(self._server.username), self._server.password)
        except self.abort:
            raise
        except self.error:
            raise Refusal(self._server.wrong_password, code="mail_password", status=409) from None

    def folder(self, role: str) -> str:
        """Its name as the server spells it, whatever the account's language."""
        if role == "inbox":
            return "INBOX"
        listed = [LISTED.fullmatch(line) for line in _ok(self.list()) if isinstance(line, bytes)]
        folders = {each["name"].decode(): each["roles"].lower() for each in listed if each}
        marked = [name for name, roles in folders.items() if ROLES[role] & set(roles.split())]
        usual = re.compile(rf'"?(inbox[./])?{role}( items| messages)?"?', re.IGNORECASE)
        named = list(filter(usual.fullmatch, folders))
        if not (found := marked or named):
            raise Refusal(f"This mailbox has no {role} folder.", code="not_found", status=404)
        return found[0]

    def examine(self, role: str) -> tuple[int, str]:
        """The count of its messages, and the number that changes if they are renumbered."""
        count = int(_ok(self.select(self.folder(role), readonly=True))[-1])
        return count, str(int(_ok(("OK", self.response("UIDVALIDITY")[1]))[0] or 0))

    def find(self, keys: Sequence[str], texts: Sequence[tuple[str, str]]) -> list[int]:
        """The library sends one literal a command, or else asks a method for each in turn."""
        values = [text.encode() for _, text in texts]
        heads = [f"{key} {{{len(value)}}}" for (key, _), value in zip(texts, values, strict=True)]
        if texts:
            following = [*(f" {head}".encode() for head in heads[1:]), b""]
            self._literals = map(bytes.__add__, values, following, strict=True)
            self.literal = self._next_literal  # type: ignore[assignment]
        # Exchange refuses any charset but ASCII, so one is named only when it is needed.
        charset = [] if all(map(bytes.isascii, values)) else ["CHARSET", "UTF-8"]
        found = _ok(self.uid("SEARCH", *charset, *keys, *heads[:1]))
        return sorted((int(uid) for line in found for uid in (line or b"").split()), reverse=True)

    def _next_literal(self, _prompt: bytes) -> bytes:
        return next(self._literals, b"")

    def letters(self, prefix: str, uids: Sequence[int], part: str) -> list[Letter]:
        reply = _ok(self.uid("FETCH", ",".join(map(str, uids)), f"(UID FLAGS BODY.PEEK{part})"))
        found = {}
        for item, after in zip(reply, [*reply[1:], b""], strict=True):
            if isinstance(item, tuple):  # the flags come before the content, or after it
                facts = item[0] + (after if isinstance(after, bytes) else b"")
                if uid := re.search(rb"UID (\d+)", facts):
                    id, unread = f"{prefix}-{int(uid[1])}", rb"\seen" not in facts.lower()
                    found[int(uid[1])] = letters.parse(id, item[1], unread=unread)
        return [found[uid] for uid in uids if uid in found]


@contextmanager
def session(server: Server) -> Iterator[Connection]:
    try:
        connection = Connection(server)
        try:
            connection.sign_in()
            yield connection
            connection.logout()
        finally:
            with suppress(OSError):
                connection.shutdown()
    except (OSError, imaplib.IMAP4.error) as problem:
        raise Refusal(server.explain(problem), code="mail_unreachable", status=502) from None


@dataclass(frozen=True)
class Imap:
    address: str
    server: Server

    def search(self, query: Query) -> Listing:
        keys, texts = _criteria(query)
        with session(self.server) as connection:
            count, validity = connection.examine(query.folder)
            uids: list[int] = []
            for last in range(count, 0, -WINDOW):
                uids += connection.find([f"{max(1, last - WINDOW + 1)}:{last}", *keys], texts)
                if len(uids) > query.limit:
                    break
            if not uids:
                return Listing([])
            part = f"[HEADER.FIELDS ({' '.join(letters.HEADERS)})]<0.{MAX_HEADER_BYTES}>"
            found = connection.letters(f"{query.folder}-{validity}", uids[: query.limit], part)
        return Listing(found, str(uids[query.limit]) if len(uids) > query.limit else "")

    def read(self, id: str) -> Letter:
        if not (parts := ID.fullmatch(id)):
            raise letters.missing()
        folder, validity, uid = parts.groups()
        with session(self.server) as connection:
            if connection.examine(folder)[1] == validity:
                part = f"[]<0.{MAX_MESSAGE_BYTES}>"
                if found := connection.letters(f"{folder}-{validity}", [int(uid)], part):
                    return found[0]
        raise letters.missing()


def keep_as_sent(server: Server, message_id: str, message: bytes) -> None:
    """Some providers file what their SMTP server sent, and it should not be there twice."""
    with session(server) as connection:
        connection.examine("sent")
        if not connection.find([], [("HEADER Message-ID", message_id)]):
            _ok(connection.append(connection.folder("sent"), r"(\Seen)", "", message))


def _criteria(query: Query) -> tuple[list[str], list[tuple[str, str]]]:
    if not re.fullmatch(r"([1-9]\d{0,9})?", query.page, re.ASCII):
        raise Invalid("Give `page` as an earlier search returned it.")
    days = {"SINCE": query.since, "BEFORE": query.before}
    keys = ["UNDELETED", *(f"{key} {_day(day)}" for key, day in days.items() if day)]
    keys += ["UNSEEN"] if query.unread else []
    keys += [f"UID 1:{query.page}"] if query.page else []
    texts = [("FROM", query.sender), ("TO", query.recipient), *(("TEXT", t) for t in query.terms)]
    return keys, [(key, text) for key, text in texts if text]


def _day(day: date) -> str:
    return f"{day.day}-{MONTHS[day.month - 1]}-{day.year:04}"


def _ok(reply: tuple[str, Any]) -> Any:
    if reply[0] != "OK":
        raise imaplib.IMAP4.error(reply[0])
    return reply[1]
