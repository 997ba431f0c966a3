"""What the chief of staff does itself, in code: lanes C and D, small talk and a few commands."""

import asyncio
import re
from typing import Self
from uuid import UUID

from django.db import connection, transaction
from django.urls import reverse
from pydantic import BaseModel

from apps.accounts import scoping
from apps.accounts.models import Membership
from apps.chat import commands, routes
from apps.chat.finding import Finder
from apps.chat.intents import Intent
from apps.chat.reading import Reading
from apps.chat.situation import Situation
from apps.connectors import mail
from apps.context import services as context
from apps.context.types import KEYS
from apps.core.errors import Refusal
from apps.runs import leases
from apps.runs.models import Run
from apps.runs.steps import Output, StepContext, kind
from apps.runs.tools.use import words_behind
from apps.strategy import record
from apps.strategy.document import Part, escape

FORMATS = {"pdf": "pdf", "docx": "docx", "word": "docx", "md": "md", "markdown": "md"}
FORMATS |= {"xlsx": "xlsx", "excel": "xlsx", "ics": "ics"}
READY = "Tell me what you need, and I will find the right people for it."
LONGEST_REPLY = 600

_FORMAT = re.compile(rf"\b(?:{'|'.join(FORMATS)})\b", re.IGNORECASE)
_MAILING = re.compile(r"(?P<what>.*)\bto\b(?P<whom>.+)", re.IGNORECASE | re.DOTALL)


class Errand(BaseModel, frozen=True):
    route: str
    words: str = ""
    format: str = ""
    recipients: tuple[str, ...] = ()
    run: UUID | None = None
    # Said as it stands, in place of the errand.
    reply: str = ""

    @classmethod
    def of(cls, situation: Situation, reading: Reading) -> Self:
        route, words, recipients = situation.notes.route, situation.text, reading.recipients
        if route == routes.TALK:
            said = reading.reply[:LONGEST_REPLY] if reading.intent == Intent.SMALL_TALK else ""
            return cls(route=route, reply=said.strip() or READY)
        if route == routes.CONTEXT:
            return cls(route=route, words=words)
        if not situation.asked.route:
            words = f"{reading.earlier} {reading.format}"
        elif route == routes.EMAIL and (mailing := _MAILING.fullmatch(words)):
            words = " ".join([mailing["what"], *_FORMAT.findall(mailing["whom"])])
            whom = re.sub(rf"\s+as (?:an? )?{_FORMAT.pattern}", "", mailing["whom"], flags=re.I)
            recipients = tuple(name.strip() for name in re.split(r",|\band\b", whom))
        format = next((FORMATS[name.lower()] for name in _FORMAT.findall(words)), "")
        return cls(route=route, words=_FORMAT.sub("", words), format=format, recipients=recipients)


@kind("desk")
async def desk(step: StepContext) -> Output:
    errand = Errand.model_validate(step.snapshot.inputs["errand"])
    if errand.reply:
        return Output(errand.reply)
    # On a thread of its own, since drawing a PDF would hold up the database's few.
    return await asyncio.to_thread(_perform, step, errand)


def _perform(step: StepContext, errand: Errand) -> Output:
    try:
        return _done(step, step.owner(), errand)
    except Refusal as refusal:
        return Output(escape(str(refusal)))
    finally:
        connection.close()


def _done(step: StepContext, member: Membership, errand: Errand) -> Output:
    match errand.route:
        case routes.HELP:
            return Output(commands.help_text())
        case routes.CONTEXT:
            with transaction.atomic():
                told = _context(member, errand.words)
                leases.require(step.stream.lease)
            return Output(told)
        case routes.LIST:
            return _listing(Finder(member, errand.words).all())
    run = scoping.rows(Run, member).filter(pk=errand.run).first() if errand.run else None
    if run is None:
        raise Refusal("That run has been deleted.")
    title, about = f"**{escape(run.title)}**", {"runs": [str(run.pk)]}
    if errand.route == routes.EXPORT:
        return Output(
            f"{title} is ready to download.", {**about, **_downloads(member, run, errand)}
        )
    if errand.route == routes.EMAIL:
        to, format = list(filter(None, errand.recipients)), errand.format or "pdf"
        if not to:
            raise Refusal("Say who should get it, as in “email it to my team”.")
        key, words = str(step.caller.run_id), words_behind(step)
        action = mail.propose_export(
            member, run, to, format, key=key, own_words=words, lease=step.stream.lease
        )
        text = f"Here is the mail with {title}. Nothing is sent until you confirm it."
        return Output(text, {"actions": [str(action.pk)]})
    if errand.route == routes.SHOW:
        return Output(record.compose(run, Part.STRATEGY).markdown() or title, about)
    summary = record.compose(run, Part.SUMMARY).markdown()
    return Output(f"I have {title} open. Say what you want to do with it.\n\n{summary}", about)


def _listing(found: list[Run]) -> Output:
    count = "one run" if len(found) == 1 else f"{len(found)} runs, the newest first"
    text = f"I found {count}." if found else "I found no run of yours that fits."
    return Output(text, {"runs": [str(run.pk) for run in found]})


def _downloads(member: Membership, run: Run, errand: Errand) -> dict[str, object]:
    url = reverse("run-download", args=[member.team.slug, run.pk])
    formats = [errand.format] if errand.format else ["pdf", "docx"]
    return {"downloads": [{"label": f.upper(), "url": f"{url}?format={f}"} for f in formats]}


def _context(member: Membership, words: str) -> str:
    """`/context` shows it, `/context KEY VALUE` sets a key, `/context forget KEY` drops one."""
    key, value, *_ = [*words.split(None, 1), "", ""]
    if key.lower() == "forget" and value:
        context.forget(member, value.strip())
    elif value:
        context.update(member, {key.rstrip(":="): value})
    elif key:
        raise Refusal(f"Write /context KEY VALUE, or /context forget KEY. Keys: {', '.join(KEYS)}.")
    told = context.of(member).as_text().splitlines()
    lines = (f"- {escape(line)}" for line in told if line.strip())
    return "\n".join(["Saved." if key else "This is what I keep in mind:", "", *lines])
