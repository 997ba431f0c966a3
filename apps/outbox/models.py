import base64
from dataclasses import dataclass
from typing import Any, Literal

from django.db import models
from django.urls import reverse
from django.utils.functional import cached_property

from apps.accounts.models import Membership, PersonOwned
from apps.core.fields import EncryptedField
from apps.core.models import Record
from apps.outbox.kinds import File, Kind, named
from apps.runs.models import Run


class State(models.TextChoices):
    PENDING = "pending", "Waiting for you"
    QUEUED = "queued", "Confirmed"
    SENDING = "sending", "Sending"
    SENT = "sent", "Sent"
    FAILED = "failed", "Did not go"
    UNCERTAIN = "uncertain", "Uncertain"
    REJECTED = "rejected", "Rejected"


# Nothing has left in these, so the owner may still edit and confirm.
OPEN = (State.PENDING, State.FAILED)
# Begins the key of an action that a tool proposed.
TOOL_KEY = "tool:"


@dataclass(frozen=True)
class Enclosure:
    """What a card says of an attachment."""

    id: str
    name: str
    content_type: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Finding:
    """Something in an action's text that goes against the brand."""

    kind: Literal["banned_word", "canon", "unchecked"]
    where: str
    quote: str
    message: str


class Action(PersonOwned):
    """A write to the outside world, which happens at most once, after its owner confirms it."""

    # The owner's seat in the team: their actions end when they leave it.
    seat = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="actions", db_index=False)
    key = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=40)
    status = models.CharField(max_length=20, choices=State, default=State.PENDING)
    needs_owner = models.BooleanField(default=True)
    unattended = models.BooleanField(default=False, help_text="Approved beforehand.")

    # A confirmation names a version. Each edit makes a new one, and attachments never change.
    version = models.PositiveIntegerField(default=1)
    payload = EncryptedField()
    enclosure_data = EncryptedField(default=list)

    finding_data = EncryptedField(null=True)
    check_at = models.DateTimeField(null=True, help_text="When the canon check is due, if it is.")
    confirm_after_check = models.BooleanField(default=False)

    attempt = models.PositiveIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    outcome = EncryptedField(default=str)
    refused = EncryptedField(default=dict, help_text="Why each recipient was turned away.")
    returned = EncryptedField(null=True, help_text="The receipt’s link and result.")

    class Meta:
        indexes = [
            models.Index(fields=["owner", "team", "-created_at"], name="action_history"),
            models.Index(
                fields=["owner", "team", "-created_at"],
                condition=models.Q(needs_owner=True),
                name="action_needing",
            ),
            models.Index(fields=["run", "owner", "team", "created_at"], name="action_of_run"),
            models.Index(fields=["status"], name="action_status"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "key"], condition=~models.Q(key=""), name="action_proposed_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("action", kwargs={"team": self.team.slug, "action_id": self.pk})

    @property
    def handler(self) -> Kind:
        return named(self.kind)

    @property
    def is_from_tool(self) -> bool:
        return self.key.startswith(TOOL_KEY)

    @property
    def title(self) -> str:
        return self.handler.title(self.payload)

    @property
    def enclosures(self) -> list[Enclosure]:
        return [Enclosure(**data) for data in self.enclosure_data]

    @property
    def findings(self) -> list[Finding]:
        return [Finding(**data) for data in self.finding_data or ()]

    @property
    def is_being_checked(self) -> bool:
        return self.is_open and self.check_at is not None

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_under_way(self) -> bool:
        return self.status in (State.QUEUED, State.SENDING)

    @cached_property
    def obstacle(self) -> str:
        return self.handler.obstacle(self.seat, self.payload) if self.is_open else ""

    @property
    def status_label(self) -> str:
        if self.status == State.SENT and self.refused:
            return "Sent to some"
        words = self.handler.wording
        own = {State.SENDING: words.sending, State.SENT: words.sent, State.FAILED: words.failed}
        return own.get(State(self.status), self.get_status_display())

    @property
    def is_editable(self) -> bool:
        return self.is_open and bool(self.handler.form.base_fields)

    @property
    def link(self) -> str:
        """An outside service names it, so nothing but a web address is passed on."""
        link = str((self.returned or {}).get("link", ""))
        return link if link.startswith(("https://", "http://")) else ""

    @property
    def result(self) -> str:
        return str((self.returned or {}).get("result", ""))

    def files(self) -> list[File]:
        stored: dict[str, Any] = {str(row.pk): row for row in self.attachments.all()}
        rows = ((one, stored[one.id]) for one in self.enclosures)
        return [
            File(one.name, one.content_type, base64.b64decode(row.content), text=row.text or "")
            for one, row in rows
        ]


class Attachment(Record):
    """A file's bytes in base64, apart from its action so that lists never load them."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="attachments")
    content = EncryptedField()
    text = EncryptedField(null=True, help_text="Its words, for the brand check.")

    def __str__(self) -> str:
        return str(self.pk)
