from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from apps.accounts.models import TeamOwned
from apps.core.fields import EncryptedField
from apps.core.models import Record
from apps.providers import catalog
from apps.providers.images import catalog as image_catalog

MIN_WINDOW = 1024
MAX_WINDOW = 10_000_000
DEFAULT_RATE = 24_000
MAX_RATE = 1_000_000
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Connection(TeamOwned):
    """A team's own way to one provider. It takes the place of the operator's."""

    provider = models.CharField(max_length=40, choices=catalog.choices)
    base_url = models.CharField("address", max_length=300, blank=True)
    key = EncryptedField(default="")
    model = models.CharField(max_length=200, blank=True)
    offered = models.JSONField(default=list, editable=False, help_text="The server's models.")
    context_window = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(MIN_WINDOW), MaxValueValidator(MAX_WINDOW)],
    )
    requests_per_minute = models.PositiveIntegerField(
        "requests a minute",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_RATE)],
        help_text=f"Your account’s limit. Further calls wait. Empty means {DEFAULT_RATE:,}.",
    )
    allow_private = models.BooleanField(
        default=False, editable=False, help_text="The operator chose this address."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "provider"], name="one_connection_a_provider")
        ]

    def __str__(self) -> str:
        return self.get_provider_display()


class ImageBinding(TeamOwned):
    """The image model that a team chose. With no key, it borrows one that is there."""

    provider = models.CharField(max_length=40, choices=image_catalog.choices)
    model = models.CharField(max_length=200)
    quality = models.CharField(max_length=10)
    key = EncryptedField(default="")
    requests_per_minute = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team"], name="one_image_binding_a_team")]

    def __str__(self) -> str:
        return self.model


def _rate(**options: Any) -> models.DecimalField[Any, Any]:
    return models.DecimalField(
        max_digits=10, decimal_places=4, validators=[MinValueValidator(Decimal(0))], **options
    )


class Price(Record):
    """The operator's price for a model, which outranks the price library's."""

    provider = models.CharField(max_length=40, choices=catalog.choices)
    model = models.CharField(max_length=200)
    input = _rate(help_text="US dollars per million tokens, as are the rates below.")
    output = _rate()
    cache_read = _rate(null=True, blank=True, help_text="Empty means the input rate.")
    cache_write = _rate(null=True, blank=True, help_text="Empty means the input rate.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["provider", "model"], name="one_price_a_model")
        ]

    def __str__(self) -> str:
        return f"{self.model} ({self.get_provider_display()})"


class Bucket(models.Model):
    """The tokens of one provider key. Taking one puts off the time when the bucket is full."""

    key = models.CharField(primary_key=True, max_length=64, help_text="A digest, never the key.")
    full_at = models.DateTimeField(default=LONG_AGO)
    paused_until = models.DateTimeField(default=LONG_AGO, help_text="As the provider asked.")
    queued_until = models.DateTimeField(default=LONG_AGO, help_text="Till then, new calls queue.")
    rota = models.JSONField(default=list, help_text="The waiting teams, in the order of turns.")

    def __str__(self) -> str:
        return self.key


class Ticket(models.Model):
    """A call's place in a bucket's queue, which lapses unless its process renews it."""

    bucket = models.ForeignKey(Bucket, models.CASCADE)
    holder = models.UUIDField()
    want = models.UUIDField()
    team_id = models.UUIDField()
    priority = models.PositiveSmallIntegerField()
    interval = models.DurationField()
    since = models.DateTimeField()
    expires_at = models.DateTimeField()
    served = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.want)


class Breaker(models.Model):
    """The state of a circuit that has had a failure. With no row, it is closed."""

    scope = models.CharField(max_length=64, help_text="A key’s digest, or a team’s id.")
    subject = models.CharField(max_length=300, help_text="A model, or an agent.")
    failures = models.PositiveIntegerField(default=0, help_text="An agent’s, in a row.")
    cause = models.CharField(max_length=40, blank=True)
    cooldown = models.DurationField(default=timedelta(0))
    retry_at = models.DateTimeField(null=True, help_text="Empty while it is closed.")
    probe = models.UUIDField(null=True)
    closed_at = models.DateTimeField(default=LONG_AGO)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["scope", "subject"], name="one_breaker_a_circuit")
        ]

    def __str__(self) -> str:
        return self.subject

    @property
    def state(self) -> str:
        if self.retry_at is None:
            return "closed"
        return "half_open" if self.probe or self.retry_at <= timezone.now() else "open"
