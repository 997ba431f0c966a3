"""What steps write beside their own results, once another worker has taken their run."""

import pytest

from apps.chat import desk, services, triage
from apps.connectors.mail import drafts, recipients
from apps.context import services as context
from apps.outbox.models import Action
from apps.runs import recipes
from apps.runs import services as runs
from apps.runs.models import Run
from commandcenter.standin import Rule
from tests.support.engine import execute


@pytest.fixture
def taken_over_at(transactional_db, monkeypatch):
    def arrange(module, name):
        function = getattr(module, name)

        def late(*args):
            Run.objects.update(epoch=2)
            return function(*args)

        monkeypatch.setattr(module, name, late)

    return arrange


def test_triage_does_not_route_the_message(taken_over_at, owner, standin):
    message = services.send(owner, services.open(owner), "Who buys?", route="agent:cmo")
    before = message.notes
    taken_over_at(triage, "_outcome")
    assert execute(message.run).epoch == 2
    message.refresh_from_db()
    assert message.notes == before


def test_a_command_does_not_change_the_persons_context(taken_over_at, owner, standin):
    message = services.send(owner, services.open(owner), "/context signature Too late")
    taken_over_at(desk, "_perform")
    assert execute(message.run).epoch == 2
    assert context.of(owner).signature == ""


def test_a_tool_keeps_no_draft(taken_over_at, owner, standin):
    standin.script(Rule(calls=[("draft_email", {"subject": "Late", "body": "Too late."})]))
    run = runs.start(owner, "Draft a mail", recipes.solo("email", "Email"))
    taken_over_at(recipients, "unfamiliar")
    assert execute(run).epoch == 2
    assert len(standin.calls) == 1 and not drafts.visible(owner).exists()


def test_a_command_proposes_no_mail(taken_over_at, owner, standin):
    execute(runs.start(owner, "Hoodies", recipes.solo("cmo", "CMO")))
    command = "/email hoodies as docx to ada@example.com"
    execute(services.send(owner, services.open(owner), command).run)
    assert Action.objects.count() == 1
    message = services.send(owner, services.open(owner), command)
    taken_over_at(desk, "_perform")
    assert execute(message.run).epoch == 2
    assert Action.objects.count() == 1
