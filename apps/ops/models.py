from django.db import models


class Calendar(models.Model):
    """The time zone whose days a team's rollups are cut by. Lock it to change them."""

    team_id = models.UUIDField(primary_key=True)
    time_zone = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.time_zone


class Span(models.TextChoices):
    DAY = "day"
    MONTH = "month"


class Grain(models.IntegerChoices):
    """Which of a rollup's labels are filled in."""

    WORK = 1  # agent, provider and model
    PERSON = 2
    BOTH = 3


class Rollup(models.Model):
    """The sum of a day's or a month's settled calls. A call is counted once at each grain."""

    team_id = models.UUIDField()
    grain = models.SmallIntegerField(choices=Grain)
    span = models.CharField(max_length=5, choices=Span)
    start = models.DateField()
    person = models.UUIDField(help_text="The nil UUID stands for nobody.")
    agent = models.CharField(max_length=100)
    provider = models.CharField(max_length=40)
    model = models.CharField(max_length=200)

    calls = models.BigIntegerField()
    errors = models.BigIntegerField()
    # Whole units of the smallest amount that a call records: SQLite sums decimals as floats.
    cost_units = models.BigIntegerField()
    estimated_units = models.BigIntegerField()
    input_tokens = models.BigIntegerField()
    cached_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    thinking_tokens = models.BigIntegerField()
    # Only completed calls are timed, as a quick failure would flatter the mean.
    timed = models.BigIntegerField()
    total_first_token_ms = models.BigIntegerField()
    total_duration_ms = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["team_id", "grain", "span", "start"], name="rollup_dates")]
        constraints = [
            models.UniqueConstraint(
                fields=[
                    *("team_id", "grain", "span", "person", "start"),
                    *("agent", "provider", "model"),
                ],
                name="one_rollup_a_cell",
            )
        ]

    def __str__(self) -> str:
        return f"The {self.span} of {self.start}"


class PastToolCall(models.Model):
    """What is kept of a tool's call once its run is deleted. It holds no text."""

    team_id = models.UUIDField()
    person_id = models.UUIDField()
    agent = models.CharField(max_length=80)
    tool = models.CharField(max_length=128, blank=True)
    ok = models.BooleanField()
    seconds = models.FloatField()
    created_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["team_id", "created_at"], name="past_tool_calls"),
            models.Index(fields=["created_at"], name="past_tool_calls_by_time"),
        ]

    def __str__(self) -> str:
        return self.tool


class ToolDay(models.Model):
    """The calls of one tool by one person's agent, in the 24 hours from `start`."""

    team_id = models.UUIDField()
    start = models.DateTimeField(db_index=True)
    person_id = models.UUIDField()
    agent = models.CharField(max_length=80)
    tool = models.CharField(max_length=128, blank=True)
    calls = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    slowest = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["team_id", "start", "person_id", "agent", "tool"], name="one_tool_day"
            )
        ]

    def __str__(self) -> str:
        return self.tool

    def add(self, ok: bool, seconds: float) -> None:
        self.calls += 1
        self.errors += not ok
        self.seconds += seconds
        self.slowest = max(self.slowest, seconds)


class Alert(models.Model):
    """One incident, for one way of reaching the operator. Its text is never a person's."""

    key = models.CharField(max_length=300)
    channel = models.CharField(max_length=10)
    kind = models.CharField(max_length=20)
    text = models.TextField()
    seen_at = models.DateTimeField()
    # Empty once it is delivered. A sender moves it on, and so keeps the others away.
    due_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "channel"], name="paged_once")]

    def __str__(self) -> str:
        return self.text
