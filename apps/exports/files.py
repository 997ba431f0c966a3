"""A document as a file to download."""

import threading
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from uuid import UUID

from django.utils.text import slugify

from apps.core.errors import Refusal
from apps.core.processes import pool, uncollected
from apps.exports import cache, renderers
from apps.exports.document import Document
from apps.files.download import File as File

MAX_CHARACTERS = 1_000_000  # about 300 pages
TIMEOUT_SECONDS = 120

_ahead = threading.Lock()

# In a milestone's description, which every calendar keeps. By it, its days are known to be free.
MILESTONE_NOTE = "A milestone from Command Center."


class Format(StrEnum):
    PDF = "pdf"
    DOCX = "docx"
    MARKDOWN = "md"
    XLSX = "xlsx"
    ICS = "ics"
    ZIP = "zip"


CONTENT_TYPES = {
    Format.PDF: "application/pdf",
    Format.DOCX: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    Format.MARKDOWN: "text/markdown; charset=utf-8",
    Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    Format.ICS: "text/calendar; charset=utf-8",
    Format.ZIP: "application/zip",
}
# These are made from the run's plan, of which a document is only a part.
OF_THE_PLAN = {Format.XLSX: "figures", Format.ICS: "roadmap"}


def render(run_id: UUID, document: Document, format: Format) -> File:
    if format in OF_THE_PLAN or format is Format.ZIP:
        message = "A share holds only its document. Choose PDF, DOCX or Markdown."
        raise Refusal(message, code="not_shared", status=422)
    file = named(document, format, _content(run_id, document, format))
    return replace(file, text=document.record.markdown())


def named(document: Document, format: Format, content: bytes) -> File:
    stem = slugify(document.record.title, allow_unicode=True)[:60].strip("-") or "document"
    name = f"{stem}-{OF_THE_PLAN.get(format, document.part)}.{format}"
    return File(name, CONTENT_TYPES[format], content)


def render_ahead(run_id: UUID, document: Document) -> None:
    """Make the PDF while its preview is read. One at a time, since it may never be wanted."""

    def work() -> None:
        try:
            with suppress(Refusal):  # a download would meet it again, and report it
                _content(run_id, document, Format.PDF)
        finally:
            _ahead.release()

    if _ahead.acquire(blocking=False):
        threading.Thread(target=work, daemon=True).start()


def _content(run_id: UUID, document: Document, format: Format) -> bytes:
    if format is Format.MARKDOWN:
        return document.markdown().encode()
    if sum(len(section.markdown) for section in document.record.sections) > MAX_CHARACTERS:
        message = f"This part has over {MAX_CHARACTERS:,} characters. Choose Markdown, or less."
        raise Refusal(message, code="too_large", status=422)
    renderer = renderers.to_pdf if format is Format.PDF else renderers.to_docx
    return cache.get_or_render(
        (run_id, f"{document.fingerprint}.{format}"),
        lambda: pool.run(uncollected, renderer, document, timeout=TIMEOUT_SECONDS),
    )
