from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from apps.accounts.models import TeamOwned
from apps.core.models import Record

DOLLAR_PLACES = 10  # one cached token of a small model costs $0.00000001
MAX_SHARED_CAP = Decimal(1_000_000)


def dollars() -> models.DecimalField[Decimal, Decimal]:
    return models.DecimalField(max_digits=18, decimal_places=DOLLAR_PLACES, default=Decimal(0))


def cap_amount() -> models.DecimalField[Decimal, Decimal]:
    bounds = [MinValueValidator(Decimal(0)), MaxValueValidator(MAX_SHARED_CAP)]
    return models.DecimalField(max_digits=9, decimal_places=2, validators=bounds)


class Scope(models.TextChoices):
    """Whose spending a cap limits, from the widest to the narrowest."""

    OPERATOR = "operator"
    TEAM = "team"
    PERSON = "person"
    AGENT = "agent"
    RUN = "run"


class Period(models.TextChoices):
    MONTHLY = "monthly"
    DAILY = "daily"


TEAM_SCOPES = (Scope.TEAM, Scope.PERSON, Scope.AGENT)


class Cap(TeamOwned):
    """What a team, or one of its people or agents, may spend, in place of the default."""

    scope = models.CharField(max_length=10, choices=[(s.value, s.label) for s in TEAM_SCOPES])
    subject = models.CharField(
        max_length=100,
        blank=True,
        help_text="A person's email address or an agent's id. Empty means each of them.",
    )
    daily = cap_amount()
    monthly = cap_amount()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "scope", "subject"], name="one_cap_a_subject")
        ]

    def __str__(self) -> str:
        return f"{self.get_scope_display()} cap"


class OperatorCap(models.Model):
    """What all teams together may spend on the keys in the server's environment. One row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    daily = cap_amount()
    monthly = cap_amount()

    def __str__(self) -> str:
        return "The cap on the operator’s keys"


class Tally(models.Model):
    """What has been spent under a shared cap in its current day or month.

    Holds outlast the period, so a call that spans midnight counts against both days.
    """

    key = models.CharField(max_length=160, primary_key=True)
    team_id = models.UUIDField(null=True, db_index=True)
    scope = models.CharField(max_length=10, choices=Scope)
    subject = models.CharField(max_length=100, blank=True)
    period = models.CharField(max_length=10, choices=Period)
    next_date = models.DateField(help_text="The first local date after the period.")
    ends_at = models.DateTimeField()
    spent = dollars()
    held = dollars()

    def __str__(self) -> str:
        return self.key


class WarningGiven(models.Model):
    """A person has been told that a cap is nearly spent."""

    key = models.CharField(max_length=280, primary_key=True)

    def __str__(self) -> str:
        return self.key


class Budget(Record):
    """What one run may spend. `spent + held` never passes `cap`."""

    cap = dollars()
    spent = dollars()
    held = dollars()
    epoch = models.PositiveIntegerField(default=0, help_text="Only this lease may spend.")

    def __str__(self) -> str:
        return f"${self.spent:.2f} of ${self.cap:.2f}"


class Call(Record):
    """One request to a provider. Its ids are plain, so deleting a run never erases its spend."""

    class Status(models.TextChoices):
        HELD = "held"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELLED = "cancelled"
        ABANDONED = "abandoned"  # its process died, or lost the run

    class Kind(models.TextChoices):
        TEXT = "text"
        SEARCH = "search"
        IMAGE = "image"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.TEXT, db_default=Kind.TEXT)
    team_id = models.UUIDField()
    user_id = models.UUIDField(null=True)
    run_id = models.UUIDField(null=True, db_index=True)
    budget_id = models.UUIDField(db_index=True)
    epoch = models.PositiveIntegerField(default=0)
    step = models.CharField(max_length=200, blank=True)
    agent = models.CharField(max_length=100, blank=True)
    provider = models.CharField(max_length=40)
    key = models.CharField(max_length=64, blank=True, help_text="A digest, never the key.")
    on_operator_key = models.BooleanField(default=False)
    model = models.CharField(max_length=200)

    status = models.CharField(max_length=10, choices=Status, default=Status.HELD)
    error = models.CharField(max_length=40, blank=True, help_text="A code, never the text.")
    input_tokens = models.PositiveIntegerField(default=0, help_text="Includes the cache's.")
    cached_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0, help_text="Includes thinking.")
    thinking_tokens = models.PositiveIntegerField(default=0)
    held = dollars()
    cost = dollars()
    estimated = models.BooleanField(default=False, help_text="The provider's count never came.")
    first_token_ms = models.PositiveIntegerField(null=True)
    duration_ms = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["team_id", "created_at"], name="calls_of_a_team"),
            models.Index(fields=["key", "model", "created_at"], name="calls_on_a_key"),
            # The activity feed pages in these orders. Trailing columns settle its other filters.
            models.Index(
                fields=["team_id", "user_id", "created_at", "agent"], name="calls_of_a_person"
            ),
            models.Index(
                fields=["team_id", "agent", "created_at", "user_id"], name="calls_of_an_agent"
            ),
            models.Index(
                fields=["team_id", "status", "created_at", "user_id", "agent"],
                name="calls_by_status",
            ),
            models.Index(
                fields=["created_at"], condition=models.Q(status="held"), name="calls_held"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.model}: ${self.cost:.4f}"
