from uuid import UUID

from django.core.files.base import ContentFile

from apps.accounts.models import Team
from apps.files.models import StoredFile


def store(team: Team, data: bytes) -> StoredFile:
    return StoredFile.objects.create(team=team, content=ContentFile(data, name="content"))


def read(file_id: UUID) -> bytes | None:
    """A file's bytes, or None if they are gone. The id must come from the team's own rows."""
    try:
        with StoredFile.objects.get(pk=file_id).content.open("rb") as content:
            return bytes(content.read())
    except StoredFile.DoesNotExist, FileNotFoundError:
        return None
