"""Against a real SMTP server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.accounts import services as accounts
from apps.connectors.mail import smtp as transport
from apps.core import db
from apps.core.errors import Refusal
from apps.outbox import courier, services
from apps.outbox.models import Action, State
from tests.support.mail import deliver, send_to
from tests.support.server import free_port, wait_for

pytestmark = pytest.mark.django_db(transaction=True)


def send(action):
    return deliver(services.confirm(action.seat, action.pk, action.version))


def test_nothing_goes_before_the_confirmation_and_then_exactly_what_was_shown(owner, propose, smtp):
    action = propose(body="Hello Ana\n.\nOlá")
    assert deliver(action).status == State.PENDING

    sent = send(action)

    [mail], [envelope] = smtp.mails, smtp.envelopes
    [attachment] = mail.iter_attachments()
    assert (sent.status, sent.needs_owner) == (State.SENT, False)
    assert (envelope.rcpt_tos, mail["Subject"]) == (["ana@example.com"], "Our plan")
    assert mail["Reply-To"] == owner.user.email
    assert mail["From"].addresses[0].display_name == action.payload["from_name"]
    assert mail.get_body().get_content().splitlines() == ["Hello Ana", ".", "Olá"]
    assert attachment.get_content() == services.attachment(owner, action.pk, 1).content


def test_a_slow_mail_seen_by_two_workers_and_confirmed_twice_goes_once(owner, propose, smtp):
    def click_and_deliver(_):
        try:
            return send(action)
        finally:
            connection.close()

    action = propose()
    smtp.answering.clear()
    with ThreadPoolExecutor(2) as workers:
        both = [workers.submit(click_and_deliver, n) for n in range(2)]
        wait_for(lambda: smtp.mails and any(worker.done() for worker in both))
        assert send(action).status == State.SENDING
        smtp.answering.set()
    assert {worker.result().status for worker in both} == {State.SENDING, State.SENT}
    assert send(action).status == State.SENT
    assert len(smtp.mails) == 1


@pytest.mark.parametrize("mishap", ["silence", "hanging up"])
def test_no_answer_after_the_data_is_uncertain_and_goes_again_only_as_a_confirmed_copy(
    owner, propose, smtp, monkeypatch, mishap
):
    if mishap == "silence":
        monkeypatch.setattr(transport, "DATA_SECONDS", 0.5)
        smtp.answering.clear()
    else:
        smtp.reply = None
    action = send(propose())

    assert (action.status, action.needs_owner) == (State.UNCERTAIN, True)
    assert "may have arrived" in action.outcome
    with pytest.raises(Refusal):
        send(action)
    copy = services.redraft(owner, action.pk)
    assert services.redraft(owner, action.pk) == copy
    assert (deliver(action).status, deliver(copy).status) == (State.UNCERTAIN, State.PENDING)
    assert (copy.files(), len(smtp.mails)) == (action.files(), 1)


@pytest.mark.parametrize("cause", ["could not be reached", "451 Try later"])
def test_a_definite_failure_waits_for_the_person_to_try_again(propose, smtp, settings, cause):
    smtp.reply = cause
    if cause == "could not be reached":
        send_to(settings, free_port())
    action = send(propose())
    assert action.status == State.FAILED and cause in action.outcome

    smtp.reply = "250 OK"
    send_to(settings, smtp.port)
    assert deliver(action).status == State.FAILED
    assert (send(action).status, len(smtp.mails)) == (State.SENT, 1)


@pytest.mark.parametrize(("also", "status"), [("", State.FAILED), ("a@example.com", State.SENT)])
def test_refused_recipients_are_named(propose, smtp, also, status):
    action = send(propose(to=["nobody@example.com", also]))
    assert (action.status, action.needs_owner) == (status, True)
    assert action.refused == {"nobody@example.com": "550 No such user"}
    assert len(smtp.mails) == bool(also)


def test_a_confirmed_action_does_not_go_if_rejected_or_if_its_owner_is_gone(
    owner, teammate, outsider, propose, smtp
):
    actions = [services.confirm(one, propose(one).pk) for one in (owner, teammate, outsider)]
    services.reject(owner, actions[0].pk)
    accounts.remove(owner, teammate.pk)
    outsider.user.is_active = False
    outsider.user.save()

    for action in actions:
        asyncio.run(courier.carry(action.pk))

    assert smtp.mails == []
    assert set(Action.objects.values_list("status", flat=True)) == {State.REJECTED, State.FAILED}


def while_the_courier_serves(test):
    async def both():
        serving = asyncio.create_task(courier.serve())
        try:
            await db.read(test)
        finally:
            serving.cancel()
            await asyncio.wait([serving])

    asyncio.run(both())


def test_the_courier_is_woken_by_a_confirmation_and_works_through_a_backlog(
    owner, propose, smtp, monkeypatch
):
    monkeypatch.setattr(courier, "SWEEP_SECONDS", 600)
    actions = [propose() for _ in range(courier.AT_ONCE * 2 + 1)]

    def confirm_all():
        for action in actions:
            services.confirm(owner, action.pk)
        wait_for(lambda: not Action.objects.exclude(status=State.SENT).exists())

    while_the_courier_serves(confirm_all)
    assert len({mail["Message-ID"] for mail in smtp.mails}) == len(smtp.mails) == len(actions)


def test_a_slow_send_keeps_its_lease_and_an_abandoned_one_is_uncertain(
    owner, propose, smtp, monkeypatch
):
    monkeypatch.setattr(courier, "SWEEP_SECONDS", 0.05)
    slow, abandoned = services.confirm(owner, propose().pk), propose()
    lapsed = timezone.now() - timedelta(seconds=1)
    Action.objects.filter(pk=abandoned.pk).update(status=State.SENDING, lease_until=lapsed)
    smtp.answering.clear()

    def watch():
        wait_for(lambda: smtp.mails)
        first = Action.objects.get(pk=slow.pk).lease_until
        wait_for(Action.objects.filter(pk=slow.pk, lease_until__gt=first).exists)
        smtp.answering.set()

    while_the_courier_serves(watch)
    statuses = dict(Action.objects.values_list("pk", "status"))
    assert statuses == {slow.pk: State.SENT, abandoned.pk: State.UNCERTAIN}
    assert len(smtp.mails) == 1


def test_a_copy_is_not_addressed_to_those_who_got_the_first(transactional_db, owner, propose, smtp):
    action = deliver(services.confirm(owner, propose(to="ana@example.com, nobody@example.com").pk))
    assert services.redraft(owner, action.pk).payload["to"] == ["nobody@example.com"]
