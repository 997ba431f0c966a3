from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.db import connection, transaction

from apps.chat import digests, services, wording
from apps.chat.models import Conversation, Digest, Message
from apps.runs import services as runs
from apps.runs.models import Run, Status
from commandcenter.standin import Rule


@pytest.fixture(autouse=True)
def small_digests(monkeypatch):
    monkeypatch.setattr(digests, "SIZE", 2)
    monkeypatch.setattr(digests, "QUIET", timedelta())


def begin(chat, text, reply="Noted.", agent=""):
    chat.conversation = services.open(chat.member, agent)
    chat.standin.script(Rule(when="Your task: CMO", reply=reply, times=1))
    chat.say(text, route="agent:cmo")
    return chat.conversation


def digest():
    async_to_sync(digests.make_due)()


def found(member, query, **options):
    return list(services.conversations(member, query, **options)[:10])


def digested():
    return str([each.wordings for each in Digest.objects.all()])


def test_a_search_finds_the_same_with_and_without_digests(chat, owner, teammate):
    first = begin(chat, "Who buys zebra prints?", "Sell to Okapis.")
    pinned = begin(chat, "And zebra socks in the Straße?", agent="cmo")
    last = begin(chat, "Zebras again")
    for _ in range(2):
        assert found(owner, "ZEBR") == [last, pinned, first]
        assert found(owner, "zebra kapi") == [first]
        assert found(owner, "strasse", agent="cmo") == [pinned]
        assert found(owner, "zebra", agent="") == [last, first]
        assert list(services.conversations(owner, "zebra")[1:2]) == [pinned]
        assert found(owner, "okapis socks") == found(teammate, "zebra") == []
        digest()
    assert list(Conversation.objects.filter(digest=None)) == [last]
    with connection.cursor() as cursor:
        cursor.execute("SELECT wordings FROM chat_digest")
        assert "zebra" in digested() and b"zebra" not in bytes(cursor.fetchone()[0])


CHANGES = {
    "edit": lambda owner, message: services.edit(owner, message, "Who buys lions?"),
    "regenerate": services.regenerate,
    "delete": lambda owner, message: services.delete(owner, message.conversation),
    "delete the run": lambda owner, message: runs.delete(owner, message.run_id),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_what_is_erased_leaves_the_digest_at_once(chat, owner, change):
    changed, other = begin(chat, "Who buys?", "Okapis."), begin(chat, "And socks?")
    digest()
    assert "okapis" in digested()
    change(owner, changed.messages.get())
    assert "okapis" not in digested()
    assert (found(owner, "okapis"), found(owner, "socks")) == ([], [other])
    services.delete(owner, other)
    assert not Digest.objects.exists()


def test_what_is_added_later_is_found(chat, owner):
    renamed, continued = begin(chat, "Who buys?"), begin(chat, "And socks?")
    digest()
    services.rename(owner, renamed, "Lions")
    chat.say("Or tigers?", route="agent:cmo")
    assert (found(owner, "lions"), found(owner, "socks tigers")) == ([renamed], [continued])


def test_a_reply_is_found_though_its_run_was_queued_or_stopped_when_digests_were_made(chat, owner):
    queued, stopped = (
        services.send(owner, services.open(owner), "Who buys?", route="agent:cmo") for _ in range(2)
    )
    runs.cancel(owner, stopped.run_id)
    digest()
    assert Conversation.objects.exclude(digest=None).get() == stopped.conversation
    runs.resume(owner, stopped.run_id)
    chat.standin.script(Rule(when="Your task: CMO", reply="Okapis."))
    for message in Message.objects.all():
        chat.settled(message)
    assert found(owner, "okapis") == [stopped.conversation, queued.conversation]


def test_a_conversation_whose_run_ends_while_a_digest_is_made_stays_whole(chat, owner, monkeypatch):
    ending, _ = begin(chat, "Who buys?", "Okapis."), begin(chat, "And socks?")
    run = Run.objects.filter(pk=ending.messages.get().run_id)
    run.update(status=Status.RUNNING)
    unseal = wording._text

    def unseal_as_the_run_ends(*sealed):
        run.update(status=Status.COMPLETED)
        return unseal(*sealed)

    monkeypatch.setattr(wording, "_text", unseal_as_the_run_ends)
    with transaction.atomic():
        assert digests.make(owner.team_id, owner.user_id)
    assert found(owner, "okapis") == [ending]
