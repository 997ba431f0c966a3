"""What a schedule may mail unattended: the workflow that its owner saw, to those they named."""

from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import receiver

from apps.accounts.models import AuditEntry, Membership
from apps.core.compiling import compiled
from apps.outbox import services as outbox
from apps.runs.models import Run
from apps.schedules.models import Schedule
from apps.workflows import services as workflows
from apps.workflows.models import Workflow

INPUT = "workflow_digest"
# Changes to the team's settings that can put words into a mail, as the audit log names them.
STEERING = (
    *("prompt.overridden", "prompt.reset", "agent.created", "agent.edited", "agent.bound"),
    *("brand.changed", "business_profile.changed", "connection.saved", "mcp.tool_granted"),
)


def digest_now(schedule: Schedule, *, lock: bool = False) -> str:
    rows = _workflow(schedule.team_id, schedule.workflow, lock)
    return _digest(schedule, rows[0].source if rows else "")


@compiled
def _workflow(team_id: UUID, slug: str, lock: bool) -> QuerySet[Workflow]:
    rows = Workflow.objects.filter(team=team_id, slug=slug)
    return rows.select_for_update(no_key=True) if lock else rows


def has_lapsed(schedule: Schedule) -> bool:
    return bool(schedule.recipients) and schedule.approved_digest != digest_now(schedule)


def _digest(schedule: Schedule, source: str) -> str:
    """Empty for a shipped workflow that nobody else has steered."""
    text = source + _last_steered(schedule)
    return text and sha256(text.encode()).hexdigest()


def _last_steered(schedule: Schedule) -> str:
    """The latest such change by someone else. Mail to its owner alone speaks for nobody."""
    user = schedule.member.user
    if {address.lower() for address in schedule.recipients} <= {user.email.lower()}:
        return ""
    changes = _steered(schedule.team_id, user.pk)
    return str(max(changes)[1]) if changes else ""


@compiled
def _steered(team_id: UUID, but_by: UUID) -> QuerySet[AuditEntry, tuple[datetime, UUID]]:
    """In no order, or SQLite would walk the team's whole log to find these few."""
    changes = AuditEntry.objects.filter(team=team_id, action__in=STEERING)
    return changes.exclude(actor=but_by).values_list("created_at", "pk")


@receiver(workflows.edited)
def _keep_own(member: Membership, slug: str, before: str, after: str, **_: Any) -> None:
    """A person's own edit of what they had approved needs no second approval."""
    own = Schedule.objects.filter(member=member, workflow=slug)
    for schedule in own:
        approved = own.filter(pk=schedule.pk, approved_digest=_digest(schedule, before))
        approved.update(approved_digest=_digest(schedule, after))


@outbox.allow_unattended
def approved(run: Run, recipients: list[str]) -> bool:
    """Only for a run that a schedule itself started, whatever another run's inputs may claim."""
    schedule = Schedule.objects.filter(run=run).first()
    if schedule is None or run.snapshot.inputs.get(INPUT, "") != schedule.approved_digest:
        return False
    if has_lapsed(schedule):  # while the run was starting
        return False
    allowed = {address.lower() for address in schedule.recipients}
    return bool(recipients) and allowed.issuperset(address.lower() for address in recipients)
