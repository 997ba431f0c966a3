from django.db import models
from django.utils import timezone

from apps.accounts.models import PersonOwned
from apps.chat.notes import Notes
from apps.core import sql
from apps.core.fields import EncryptedField
from apps.runs.models import Run


class Digest(PersonOwned):
    """The words of many conversations, for searching them."""

    wordings = EncryptedField(default=list)

    def __str__(self) -> str:
        return f"Digest {self.pk}"


class Conversation(PersonOwned):
    title = EncryptedField(default=str)
    # In Workspace, every message goes to this agent.
    agent = models.CharField(max_length=80, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)
    turns = models.PositiveIntegerField(default=0)

    summary = EncryptedField(default=str)
    summarised = models.PositiveIntegerField(default=0, help_text="The last turn in the summary.")
    summary_due = models.BooleanField(default=False)
    summariser = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="+")

    digest = models.ForeignKey(Digest, models.SET_NULL, null=True, related_name="+", db_index=False)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "team", "-updated_at"], name="conversation_recent"),
            models.Index(
                fields=["digest", "owner", "team", "updated_at"], name="conversation_read"
            ),
            models.Index(
                fields=["summary_due"],
                condition=models.Q(summary_due=True),
                name="conversation_due",
            ),
        ]

    def __str__(self) -> str:
        return f"Conversation {self.pk}"

    def files(self, up_to: int | None = None) -> list[str]:
        """The ids of what was attached to its messages, the oldest first."""
        messages = self.messages.filter(number__lte=up_to or self.turns)
        return [pk for attached in messages.values_list("files", flat=True) for pk in attached]


class Message(PersonOwned):
    """The person's turn. Its run answers it, unless they have since deleted that."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages")
    number = models.PositiveIntegerField()
    text = EncryptedField()
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="message")
    # The route that the person chose. Empty leaves it to triage.
    chosen = models.CharField(max_length=100, blank=True)
    # The ids of the files and folders that came with it. Later turns know them too.
    files: models.JSONField[list[str]] = models.JSONField(default=list, blank=True)
    notes_data = EncryptedField(default=dict)
    # Of the last answer sent to this turn, so that sending it again does nothing.
    answer_key = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["number"]
        indexes = [models.Index(fields=["owner", "team", "-created_at"], name="message_recent")]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "number"], name="one_message_a_turn")
        ]

    def __str__(self) -> str:
        return f"Message {self.pk}"

    @property
    def notes(self) -> Notes:
        return Notes.model_validate(self.notes_data)

    def note(self, notes: Notes) -> None:
        self.notes_data = notes.model_dump(mode="json", exclude_defaults=True)
        sql.update(self, "notes_data")
