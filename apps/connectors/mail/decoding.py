"""The text of a mail as a mail program would show it, however wrongly it is labelled."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses

import webencodings

from apps.connectors.mail.message import one_line
from apps.files.text import tidy

MAX_HEADER = 10_000
MAX_HTML = 1_000_000
ENCODED_WORDS = re.compile(r"(?:=\?[!->@-~]+\?[bq]\?[ ->@-~]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)


def raw_header(mail: Message, name: str) -> str:
    """Its encoded words are left alone, so that no name can pose as an address."""
    value = next((value for key, value in mail.raw_items() if key.lower() == name.lower()), "")
    return one_line(_decoded(value[:MAX_HEADER].encode(errors="surrogateescape"), None))


def words(text: str) -> str:
    return one_line(ENCODED_WORDS.sub(_decoded_words, text)).encode(errors="replace").decode()


def people(mail: Message, name: str) -> list[tuple[str, str]]:
    """Names and addresses."""
    with suppress(RecursionError):  # of nested comments
        found = getaddresses([raw_header(mail, name)])
        return [(words(person), address) for person, address in found if person or address]
    return []


def text(mail: Message) -> str:
    parts = [part for part in mail.walk() if part.get_content_disposition() != "attachment"]
    return _joined(parts, "text/plain") or _from_html(_joined(parts, "text/html"))


def _joined(parts: list[Message], content_type: str) -> str:
    texts = (
        _decoded(content, part.get_content_charset())
        for part in parts
        if part.get_content_type() == content_type
        and isinstance(content := part.get_payload(decode=True), bytes)
    )
    return tidy("\n".join(texts).replace("\0", "")).strip()


def _from_html(html: str) -> str:
    if not html:
        return ""
    from inscriptis import get_text
    from inscriptis.model.config import ParserConfig

    # lxml refuses text that begins with an XML declaration.
    lines = get_text(f"<!---->{html[:MAX_HTML]}", ParserConfig(display_links=True)).splitlines()
    return "\n".join(filter(None, map(one_line, lines)))


def _decoded_words(found: re.Match[str]) -> str:
    try:
        pieces = decode_header(found[0])
    except HeaderParseError:
        return found[0]
    return "".join(p if isinstance(p, str) else _decoded(p, charset) for p, charset in pieces)


def _decoded(content: bytes, label: str | None) -> str:
    """Labels mean what they do to a browser. ASCII and Latin-1 are often only a default."""
    encoding = webencodings.lookup(label or "")
    if encoding is None or encoding.name == "windows-1252":
        with suppress(UnicodeDecodeError):
            return content.decode()
        return content.decode("cp1252", "replace")
    return str(encoding.codec_info.decode(content, "replace")[0])
