"""What a person can do with files, whichever door they come through."""

import json
from pathlib import PurePath, PureWindowsPath
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet, Sum

from apps.accounts import audit, scoping
from apps.accounts.models import Membership, Team
from apps.core.errors import Refusal
from apps.files import services as files
from apps.files.download import File
from apps.knowledge import formats, ingest
from apps.knowledge.models import Document
from apps.knowledge.reading.extracts import Part

QUOTA_BYTES = 2 * 2**30
MAX_FILES = 5_000
NAME_LENGTH = 200


def visible(member: Membership, name: str = "") -> QuerySet[Document]:
    """The person's own files and the team's shared ones, newest first."""
    found = scoping.rows(Document, member).filter(name__icontains=name.replace("\0", "").strip())
    return found.select_related("team", "owner").order_by("-created_at")


def get(member: Membership, document_id: UUID) -> Document:
    return scoping.access(Document, member, document_id)


def upload(member: Membership, file: UploadedFile[bytes]) -> Document:
    return add(member, file.name or "", file.read(formats.MAX_BYTES + 1))


def add(member: Membership, name: str, data: bytes, origin: str = "") -> Document:
    """Store a file. It is read in the background."""
    name = _tidy(name)
    media_type = formats.admit(name, data)
    with transaction.atomic():
        _check_room(member, len(data))
        transaction.on_commit(ingest.wake)
        return Document.objects.create(
            team=member.team,
            owner=member.user,
            name=name,
            media_type=media_type,
            size=len(data),
            origin=origin,
            original=files.store(member.team, data),
        )


def _tidy(name: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in PureWindowsPath(name).name)
    path = PurePath(" ".join(printable.split()) or "Untitled")
    return (path.stem[: NAME_LENGTH - 20] + path.suffix)[:NAME_LENGTH]


def _check_room(member: Membership, size: int) -> None:
    Team.objects.select_for_update(no_key=True).get(pk=member.team_id)  # so uploads take turns
    own = scoping.rows(Document, member, write=True)
    if own.aggregate(used=Sum("size", default=0))["used"] + size > QUOTA_BYTES:
        full = f"{QUOTA_BYTES // 2**30} GB of files"
    elif own.count() >= MAX_FILES:
        full = f"{MAX_FILES:,} files"
    else:
        return
    message = f"You may keep up to {full}. Delete some on the Files page."
    raise Refusal(message, code="storage_full", status=413)


def share(member: Membership, document_id: UUID, shared: bool) -> Document:
    document = scoping.access(Document, member, document_id, write=True)
    document.shared = shared
    document.save(update_fields=["shared"])
    audit.record(member, "file.shared" if shared else "file.unshared", document_id)
    return document


def delete(member: Membership, document_id: UUID) -> None:
    scoping.access(Document, member, document_id, write=True)
    # Locked and read again, so that an extract stored this moment goes too.
    with transaction.atomic():
        for document in Document.objects.select_for_update().filter(pk=document_id):
            document.delete()
    audit.record(member, "file.deleted", document_id)


def download(document: Document) -> File:
    return File(document.name, document.media_type, bytes_of(document))


def bytes_of(document: Document) -> bytes:
    return document.stored(document.original_id)


def picture_of(document: Document) -> bytes:
    """A JPEG of an image that has been read."""
    return document.stored(document.extract_id)


def parts_of(document: Document) -> list[Part]:
    if document.status != Document.Status.READY or document.is_picture:
        return []
    return [(place, text) for place, text in json.loads(document.stored(document.extract_id))]


def text_of(document: Document) -> str:
    return "\n".join(text for _, text in parts_of(document) if text)
