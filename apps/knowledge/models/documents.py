from uuid import UUID

from django.db import models
from django.urls import reverse

from apps.accounts.models import Membership, PersonOwned
from apps.core.errors import Refusal
from apps.files import services as files
from apps.files.models import StoredFile


class Folder(PersonOwned):
    """A project folder that was dropped on the chat."""

    name = models.CharField(max_length=255)
    kept = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class Document(PersonOwned):
    class Status(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"

    name = models.CharField(max_length=255)
    media_type = models.CharField(max_length=100)
    origin = models.CharField(max_length=300, blank=True, help_text="What it was imported from.")
    size = models.PositiveIntegerField(help_text="In bytes.")
    status = models.CharField(max_length=10, choices=Status, default=Status.READING)
    # Sentences that name what was not read, or why nothing was.
    notes: models.JSONField[list[str]] = models.JSONField(default=list, blank=True)
    shared = models.BooleanField(default=False)

    original = models.OneToOneField(StoredFile, models.SET_NULL, null=True, related_name="+")
    # What was read: its parts as JSON, or for an image a JPEG.
    extract = models.OneToOneField(StoredFile, models.SET_NULL, null=True, related_name="+")
    extent = models.CharField(max_length=100, blank=True, help_text="Such as “12 pages”.")
    # A process that reads the file holds it until then. If that one dies, another takes over.
    claimed_until = models.DateTimeField(null=True, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["team", "-created_at", "owner", "shared"], name="document_newest_first"
            ),
            models.Index(
                fields=["created_at"], condition=models.Q(status="reading"), name="document_unread"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("file", args=[self.team.slug, self.pk])

    @classmethod
    def visible_to(cls, member: Membership) -> models.Q:
        return cls.owned_by(member) | models.Q(shared=True)

    @property
    def is_picture(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def is_artwork(self) -> bool:
        """Agents read an SVG as text, but it can be printed."""
        return self.is_picture or self.name.lower().endswith(".svg")

    @classmethod
    def artwork(cls) -> models.Q:
        """`is_artwork`, for a query."""
        return models.Q(media_type__startswith="image/") | models.Q(name__iendswith=".svg")

    def stored(self, file_id: UUID | None) -> bytes:
        if file_id is None or (data := files.read(file_id)) is None:
            message = f"{self} is missing from the server’s storage. Upload it again."
            raise Refusal(message, code="gone", status=410)
        return data
