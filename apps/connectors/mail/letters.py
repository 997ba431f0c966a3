"""Mail that is read, and how it is asked for, whichever kind of mailbox holds it."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from email import message_from_bytes
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Annotated, Literal, Protocol

from pydantic import AfterValidator, BaseModel, Field

from apps.connectors.mail import decoding
from apps.connectors.mail.message import one_line
from apps.core.errors import Refusal

HEADERS = ("From", "To", "Cc", "Reply-To", "Subject", "Date", "Message-ID", "References")
MAX_SHOWN = 1_000
MOST_REFERENCES = 20
MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
TERM = re.compile(r'"([^"]+)"|([^\s"]+)')

Folder = Literal["inbox", "sent", "archive"]
Words = Annotated[str, Field(max_length=200), AfterValidator(one_line)]


class Query(BaseModel):
    text: Words = Field("", description='Words that must all occur, or a "phrase". No operators.')
    sender: Words = Field("", description="Part of the sender's name or address.")
    recipient: Words = ""
    since: date | None = None
    before: date | None = None
    unread: bool = False
    folder: Folder = "inbox"
    limit: int = Field(20, ge=1, le=50)
    page: str = Field("", max_length=200, description="From an earlier result, for older mail.")

    @property
    def terms(self) -> list[str]:
        return [phrase or word for phrase, word in TERM.findall(self.text)]


@dataclass(frozen=True)
class Letter:
    id: str
    sender: str
    to: list[str]
    cc: list[str]
    subject: str
    date: datetime | None
    unread: bool
    # Where its writer wants answers to go.
    answer_to: list[str]
    addressed_to: list[str]
    # The ids of the messages in its thread, ending with its own.
    references: list[str]
    gmail_thread: str
    # Empty in a listing.
    text: str
    attachments: list[str]


@dataclass(frozen=True)
class Listing:
    items: list[Letter]
    next_page: str = ""


class Mailbox(Protocol):
    """Its methods wait for the network and do not use the database."""

    @property
    def address(self) -> str: ...

    def search(self, query: Query) -> Listing: ...

    def read(self, id: str) -> Letter: ...


def parse(id: str, raw: bytes, *, unread: bool, gmail_thread: str = "") -> Letter:
    try:
        mail = message_from_bytes(raw)
        text, files = decoding.text(mail), [part.get_filename() for part in mail.walk()]
    except RecursionError:
        raise Refusal("This mail’s parts are nested too deeply to read.", status=422) from None
    sender, to = decoding.people(mail, "From")[:1], decoding.people(mail, "To")
    ids = " ".join(decoding.raw_header(mail, name) for name in ("References", "Message-ID"))
    return Letter(
        id=id,
        sender="".join(_named(sender)),
        to=_named(to),
        cc=_named(decoding.people(mail, "Cc")),
        subject=decoding.words(decoding.raw_header(mail, "Subject"))[:MAX_SHOWN],
        date=_dated(mail),
        unread=unread,
        answer_to=_addresses(decoding.people(mail, "Reply-To")) or _addresses(sender),
        addressed_to=_addresses(to),
        references=MESSAGE_ID.findall(ids)[-MOST_REFERENCES:],
        gmail_thread=gmail_thread,
        text=text,
        attachments=[decoding.words(name[:MAX_SHOWN]) for name in files if name],
    )


def missing() -> Refusal:
    message = "The mailbox has no such message. It may have been moved: search for it again."
    return Refusal(message, code="not_found", status=404)


def _named(people: list[tuple[str, str]]) -> list[str]:
    return [f"{name[:MAX_SHOWN]} <{address}>" if name else address for name, address in people]


def _addresses(people: list[tuple[str, str]]) -> list[str]:
    """Without an `@`, one would be looked up as the name of a contact or group."""
    return [address for _, address in people if "@" in address]


def _dated(mail: Message) -> datetime | None:
    try:
        moment = parsedate_to_datetime(decoding.raw_header(mail, "Date"))
    except ValueError, OverflowError:
        return None
    if not 1900 < moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
