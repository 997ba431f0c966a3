"""Mail as an action of the outbox. Its card names the sender and every recipient."""

from collections.abc import Sequence

from django import forms
from django.conf import settings

from apps.accounts.models import Membership, Team, User
from apps.connectors.mail import message, recipients, senders
from apps.connectors.mail.message import one_line
from apps.connectors.mail.senders import Sender, Via
from apps.core.errors import Invalid, Refusal
from apps.files.text import tidy
from apps.outbox import services as outbox
from apps.outbox.kinds import File, Kind, Payload, Receipt, Wording, register

EMAIL = "email"
MAX_SUBJECT = 250
MAX_BODY = 100_000
MAX_ATTACHED_BYTES = 10 * 2**20
A_PERSON_A_DAY = 200
A_TEAM_A_DAY = 500

BY_HAND = "Download the .eml file and send it from your own mail program."
NO_SERVER = (
    f"No mail server is set up. {BY_HAND} Or connect Gmail or your own server in "
    "Settings → Connections."
)


class RecipientsField(forms.CharField):
    def prepare_value(self, value: str | list[str] | None) -> str | None:
        return ", ".join(value) if isinstance(value, list) else value


class MailForm(forms.Form):
    to = RecipientsField(help_text="Addresses, or your contacts and groups, separated by commas.")
    subject = forms.CharField(max_length=MAX_SUBJECT, widget=forms.TextInput({"dir": "auto"}))
    body = forms.CharField(
        label="Message", required=False, widget=forms.Textarea({"rows": 7, "dir": "auto"})
    )


class Mail(Kind):
    name = EMAIL
    template = "connectors/mail.html"
    extension = ".eml"
    form = MailForm
    obstacle_reads = ("via", "from_address")
    wording = Wording(
        confirm="Confirm and send",
        icon="send",
        sending="Sending",
        sent="Sent",
        failed="Did not go",
        check="Ask a recipient",
    )

    def checked(self, member: Membership, payload: Payload, files: Sequence[File]) -> Payload:
        subject, body = one_line(payload["subject"]), tidy(payload["body"]).strip()
        if not 0 < len(subject) <= MAX_SUBJECT:
            raise Invalid(f"Give the email a subject of up to {MAX_SUBJECT} characters.")
        if len(body) > MAX_BODY:
            raise Invalid(f"Shorten the message to {MAX_BODY:,} characters.")
        if sum(len(file.content) for file in files) > MAX_ATTACHED_BYTES:
            raise Invalid(f"An email may carry {MAX_ATTACHED_BYTES >> 20} MB. Attach less.")
        to = recipients.resolve(member, payload["to"])
        return {
            "to": to,
            "subject": subject,
            "body": body,
            **self.route(member, payload),
            "answers": payload.get("answers"),
            "unfamiliar": recipients.still_unfamiliar(to, payload),
        }

    def route(self, member: Membership, payload: Payload) -> Payload:
        (via, address), name = senders.choose(member, payload), one_line(str(member.user))
        return {
            "via": via.value,
            "from_name": name if address else f"{name} via Command Center",
            "from_address": address,
            "reply_to": address or recipients.on_the_wire(member.user.email),
        }

    def outward(self, payload: Payload) -> str:
        return f"{payload['subject']}\n{payload['body']}"

    def title(self, payload: Payload) -> str:
        return str(payload["subject"])

    def recipients(self, payload: Payload) -> list[str]:
        return list(payload["to"])

    def only_for(self, payload: Payload, recipients: Sequence[str]) -> Payload:
        return {**payload, "to": recipients}

    def obstacle(self, member: Membership, payload: Payload) -> str:
        if settings.DEMO:
            return f"The demo sends no mail. {BY_HAND}"
        if payload.get("via", Via.SHARED) == Via.SHARED:
            return "" if settings.EMAIL_URL else NO_SERVER
        try:
            senders.of(member, payload)
        except Refusal as refusal:
            return str(refusal)
        return ""

    def admit(self, member: Membership, payload: Payload) -> None:
        limits = (
            ("You", User, {"actor_id": member.user_id}, A_PERSON_A_DAY),
            ("Your team", Team, {"team_id": member.team_id}, A_TEAM_A_DAY),
        )
        for who, model, whose, limit in limits:
            # Locked, or two confirmations at once would each count without the other.
            model._default_manager.select_for_update(no_key=True).get(pk__in=whose.values())
            left = max(0, limit - outbox.recipients_today(EMAIL, **whose))
            if len(payload["to"]) > left:
                raise Refusal(
                    f"{who} may mail {limit} recipients in 24 hours, with {left} left. "
                    "Confirm this later, or download the .eml file and send it yourself.",
                    code="daily_limit",
                    status=429,
                )

    def credentials(self, member: Membership, payload: Payload) -> Sender:
        return senders.of(member, payload)

    def perform(
        self, id: str, payload: Payload, files: Sequence[File], credentials: Sender
    ) -> Receipt:
        return credentials.send(id, payload, message.for_sending(id, payload, files))

    def as_file(self, payload: Payload, files: Sequence[File]) -> File:
        return File(self.file_name(payload), "message/rfc822", message.as_draft(payload, files))


def obstacle_to_new_mail(member: Membership) -> str:
    via, address = senders.choose(member, {})
    return Mail().obstacle(member, {"via": via, "from_address": address})


register(Mail())
