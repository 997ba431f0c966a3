import asyncio
import json
from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

import pytest
from django.db.models import F
from django.utils import timezone

from apps.budgets.models import Call
from apps.chat import services as chat
from apps.ops import alerts
from apps.ops.models import Alert
from apps.runs import services
from apps.runs.models import Run
from commandcenter.standin import Rule
from tests.support.engine import execute

PRIVATE = "zanzibar"


@pytest.fixture
def pages(transactional_db, settings, listener):
    """Runs the chore, as three processes would at once, and gives all that was posted so far."""
    settings.ALERT_WEBHOOK_URL = f"{listener.url}/hook-secret"

    async def three_at_once():
        await asyncio.gather(*(alerts.page_the_operator() for _ in range(3)))

    def check():
        asyncio.run(three_at_once())
        assert not any(PRIVATE.encode() in body for body in listener.bodies)
        return [each["kind"] for body in listener.bodies for each in json.loads(body)["alerts"]]

    return check


def calls(member, number, status, kind="image"):
    about = {"team_id": member.team_id, "budget_id": uuid4(), "kind": kind, "status": status}
    Call.objects.bulk_create(Call(**about) for _ in range(number))


def test_a_clarifier_that_keeps_failing_pages_once(pages, owner, standin):
    standin.script(Rule(fault="refusal"))
    assert pages() == []
    for _ in range(2):
        execute(Run.objects.get(message=chat.send(owner, chat.open(owner), f"Plan {PRIVATE}")))
        assert pages() == ["clarifier_failed"]


def test_a_workflow_over_budget_pages_once_for_each_cap(pages, run_team, owner, settings, smtp):
    settings.ALERT_EMAIL = ["operator@example.com"]
    run = run_team(f"Open in {PRIVATE}", max_cost=Decimal("0.01"))
    assert pages() == ["over_budget"]
    Alert.objects.update(seen_at=F("seen_at") - timedelta(days=2))
    assert pages() == ["over_budget"]

    [mail] = smtp.mails
    assert (mail["To"], mail["Subject"]) == ("operator@example.com", "Command Center: over budget")
    assert str(run.pk) in mail.get_content()
    assert PRIVATE not in mail.get_content()

    services.resume(owner, run.pk, max_cost=Decimal("0.02"))
    execute(run)
    assert pages() == ["over_budget"] * 2


def test_a_broken_agent_file_pages_again_only_after_a_quiet_hour(pages, settings, tmp_path):
    settings.HOME = tmp_path
    (tmp_path / "prompts" / "agents").mkdir(parents=True)
    (tmp_path / "prompts" / "agents" / "cfo.md").write_text(f"---\n{PRIVATE}: [\n---\nHello")

    assert pages() == pages() == ["registry_failed"]
    Alert.objects.update(seen_at=F("seen_at") - timedelta(minutes=61))
    assert pages() == ["registry_failed"] * 2


def test_image_failures_page_above_five_per_cent_of_the_last_hour(pages, owner):
    calls(owner, 9, "failed")
    Call.objects.update(created_at=timezone.now() - timedelta(minutes=61))
    calls(owner, 9, "failed", kind="text")
    calls(owner, 19, "completed")
    calls(owner, 1, "failed")
    assert pages() == []

    calls(owner, 1, "failed")
    assert pages() == pages() == ["images_failing"]


def test_a_page_that_is_not_taken_is_sent_again_later(pages, owner, listener, caplog):
    calls(owner, 1, "failed")
    listener.status = 500
    assert len(pages()) == len(pages()) == 1
    assert "webhook failed" in caplog.text
    assert "hook-secret" not in caplog.text

    listener.status = 200
    Alert.objects.update(due_at=F("due_at") - alerts.RETRY_AFTER)
    assert len(pages()) == 2
    assert Alert.objects.get().due_at is None
