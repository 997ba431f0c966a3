"""The mail tools. None of them sends: `send_email` puts a card before the person."""

from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from apps.connectors.mail import composing, drafts, mailboxes, recipients
from apps.connectors.mail.kind import EMAIL, obstacle_to_new_mail
from apps.connectors.mail.letters import Letter, Query
from apps.connectors.models import Draft
from apps.context import services as context
from apps.core import db
from apps.core.errors import Refusal
from apps.outbox import proposals
from apps.outbox.kinds import Payload
from apps.runs.tools import Result, Source, ToolUse, tool

PART_LENGTH = 20_000
DRAFTS_LISTED = 50


class Writing(BaseModel):
    to: list[str] = Field([], description="Names, groups or addresses, as the founder gave them.")
    subject: str = ""
    body: str = Field("", description="Plain text. The signature is added.")
    in_reply_to: str = Field("", description="The id of a mail to answer.")
    draft_id: UUID | None = Field(None, description="A kept draft to start from.")


class Reading(BaseModel):
    id: str = Field(max_length=100)
    part: int = Field(1, ge=1, description="Which part of a long mail.")


class Drafts(BaseModel):
    id: UUID | None = Field(None, description="One to read in full.")


@tool("send_email", label="Preparing an email")
async def send_email(use: ToolUse, arguments: Writing) -> Result:
    """Propose an email that the founder asked to send. It goes only if they confirm its card."""
    mail = await _composed(use, arguments)
    obstacle = await db.read(obstacle_to_new_mail, use.member)
    result = await proposals.propose(use, EMAIL, mail)
    if arguments.draft_id:
        await use.step.write(_drop, use, arguments.draft_id)
    text = f"{result.text} {obstacle}".strip()
    return Result(text, summary=result.summary, action_id=result.action_id)


@tool("draft_email", label="Drafting an email")
async def draft_email(use: ToolUse, arguments: Writing) -> Result:
    """Keep a draft for the founder to edit. With `draft_id`, change only the fields given."""
    mail = await _composed(use, arguments)
    draft = await use.step.write(_keep, use, arguments.draft_id, mail)
    return Result(
        f"Kept as a draft. Nothing was sent.\n{_draft_line(draft)}",
        sources=[_source(draft)],
        summary=f"Drafted: {draft.mail['subject']}",
    )


@tool("list_drafts", label="Looking at drafts")
async def list_drafts(use: ToolUse, arguments: Drafts) -> Result:
    """List the drafts kept here, the latest first, or read one."""
    if arguments.id:
        draft = await db.read(drafts.get, use.member, arguments.id)
        return Result(f"{_draft_line(draft)}\n\n{draft.mail['body']}")
    kept = await db.read(lambda: list(drafts.visible(use.member)))
    lines = [f"Drafts: {len(kept)}.", *map(_draft_line, kept[:DRAFTS_LISTED])]
    return Result("\n".join(lines), summary=f"{len(kept)} kept")


@tool("search_mail", label="Searching mail")
async def search_mail(use: ToolUse, arguments: Query) -> Result:
    """List or search the founder's mail, the newest first. Gives ids and headings, no text."""
    mailbox = await db.read(mailboxes.of, use.member)
    found = await db.aside(mailbox.search, arguments)
    if not found.items:
        return Result(f"No mail in {arguments.folder} fits.", summary="Nothing found")
    zone = await _zone(use)
    more = [f"There is more: page={found.next_page}"] if found.next_page else []
    headings = (_heading(letter, zone) for letter in found.items)
    return Result("\n\n".join([*more, *headings]), summary=f"{len(found.items)} found")


@tool("read_mail", label="Reading a mail")
async def read_mail(use: ToolUse, arguments: Reading) -> Result:
    """Read one mail by its id. It stays unread in the founder's mailbox."""
    mailbox = await db.read(mailboxes.of, use.member)
    letter = await db.aside(mailbox.read, arguments.id)
    parts = max(1, -(-len(letter.text) // PART_LENGTH))
    if arguments.part > parts:
        raise Refusal(f"There is no such part. The mail's last is {parts}.")
    facts = [
        _heading(letter, await _zone(use)),
        f"Answers go to: {', '.join(letter.answer_to)}",
        *(f"Attached, and not readable here: {name}" for name in letter.attachments[:20]),
        *([f"This is part {arguments.part} of {parts}."] if parts > 1 else []),
    ]
    text = letter.text[(arguments.part - 1) * PART_LENGTH :][:PART_LENGTH]
    return Result("\n".join([*facts, "", text]), summary=letter.subject)


async def _composed(use: ToolUse, asked: Writing) -> Payload:
    given = asked.model_dump(include={"to", "subject", "body"}, exclude_defaults=True)
    kept = (await db.read(drafts.get, use.member, asked.draft_id)).mail if asked.draft_id else {}
    mail = {**drafts.BLANK, **kept, **given}
    if asked.in_reply_to:
        mailbox = await db.read(mailboxes.of, use.member)
        mail = {**await db.aside(composing.as_reply, mailbox, asked.in_reply_to, mail)}
    if asked.body:
        signature = (await db.read(context.of, use.member)).signature
        mail["body"] = composing.signed(asked.body, signature)
    if mail["to"] != kept.get("to"):
        words = await db.read(use.own_words)
        mail["unfamiliar"] = await db.read(recipients.unfamiliar, use.member, mail["to"], words)
    return mail


def _keep(use: ToolUse, draft_id: UUID | None, mail: Payload) -> Draft:
    if draft_id:
        drafts.edit(use.member, draft_id, mail)
    else:
        draft_id = drafts.add(use.member, mail, UUID(use.key)).pk
    return drafts.visible(use.member).get(pk=draft_id)


def _drop(use: ToolUse, draft_id: UUID) -> None:
    drafts.visible(use.member).filter(pk=draft_id).delete()


async def _zone(use: ToolUse) -> ZoneInfo:
    return ZoneInfo((await db.read(context.of, use.member)).time_zone)


def _heading(letter: Letter, zone: ZoneInfo) -> str:
    facts = {
        "Id": letter.id + (" (unread)" if letter.unread else ""),
        "Date": letter.date and f"{letter.date.astimezone(zone):%a %Y-%m-%d %H:%M %Z}",
        "From": letter.sender,
        "To": _some(letter.to),
        "Cc": _some(letter.cc),
        "Subject": letter.subject,
    }
    return "\n".join(f"{label}: {fact}" for label, fact in facts.items() if fact)


def _some(people: list[str]) -> str:
    return ", ".join(people[:10]) + (f" and {len(people) - 10} more" if people[10:] else "")


def _draft_line(draft: Draft) -> str:
    to = ", ".join(draft.mail["to"]) or "nobody yet"
    return f"Draft {draft.pk}, to {to}: {draft.mail['subject']}"


def _source(draft: Draft) -> Source:
    return Source(f"Draft: {draft.mail['subject'] or 'no subject'}", draft.get_absolute_url())
