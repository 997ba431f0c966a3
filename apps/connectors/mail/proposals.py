"""Mail that carries a run's document."""

from collections.abc import Sequence

from django.db import transaction

from apps.accounts.models import Membership
from apps.connectors.mail import recipients
from apps.connectors.mail.kind import EMAIL
from apps.context import services as context
from apps.core.errors import Invalid
from apps.exports import services as exports
from apps.exports.files import Format
from apps.outbox import services as outbox
from apps.outbox.models import Action
from apps.runs import leases
from apps.runs.models import Run
from apps.strategy.document import Part

FORMATS = (Format.PDF, Format.DOCX)


def propose_export(
    member: Membership,
    run: Run,
    to: str | Sequence[str],
    format: str = Format.PDF,
    *,
    part: Part = Part.FULL,
    subject: str = "",
    body: str | None = None,
    key: str = "",
    own_words: Sequence[str] | None = None,
    lease: leases.Lease | None = None,
) -> Action:
    """Sends nothing. It renders the file, so keep it out of transactions and off the loop.

    Where a model chose `to`, give what the person wrote as `own_words`. A step gives its `lease`.
    """
    to = recipients.resolve(member, to)
    mail = {
        "to": to,
        "unfamiliar": [] if own_words is None else recipients.unfamiliar(member, to, own_words),
        "subject": subject or run.title,
        "body": covering_note(member, run) if body is None else body,
    }
    file = exports.export(member, run, part, attachable(format))
    with transaction.atomic():
        action = outbox.propose(member, EMAIL, mail, files=[file], run=run, key=key)
        if lease:
            leases.require(lease)
    return action


def attachable(format: str) -> Format:
    if format.lower() not in FORMATS:
        message = f"An email can carry these formats: {', '.join(FORMATS)}."
        raise Invalid(message)
    return Format(format.lower())


def covering_note(member: Membership, run: Run) -> str:
    signature = context.of(member).signature or member.user.name
    return f"Hello,\n\nI have attached “{run.title}”.\n\n{signature}".strip()
