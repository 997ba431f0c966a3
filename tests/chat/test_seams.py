"""From a chat message, through triage, into the planner, workflows and the outbox."""

from decimal import Decimal

import pytest

from apps.chat import services, suggestions
from apps.context import services as context
from apps.core.errors import Refusal
from apps.outbox import services as outbox
from apps.runs import services as runs
from apps.runs.services import Options
from apps.strategy import whatif
from apps.workflows import services as workflows
from commandcenter.standin import Rule
from tests.planner.test_planner import REPLANNING, calls, plans, task
from tests.support.engine import execute
from tests.support.mail import deliver

RESEARCH = task("research", "web research")
PRICE = task("price", "pricing")
MAIL = task("mail", "email", "research", to=["my team"], format="docx")
NOTE = """\
name: Note
result: write
steps:
  - {key: write, agent: assistant, title: Note, instruction: Write a note.}
  - {key: send, kind: email, agent: assistant, %s}
"""


def test_research_then_email_ends_in_a_card_that_sends_once_confirmed(chat, owner, smtp):
    team = [{"name": "my team", "members": ["ana@example.com"]}]
    context.update(owner, {"groups": team, "tone": "dry wit", "notes": "I am ill"})
    chat.standin.script(plans(RESEARCH, PRICE, MAIL))
    hopeless = [task("research", "phone calls"), MAIL]
    turn = chat.say("Research prices, then email my team", "several_steps", tasks=hopeless)

    (action,), (call,) = turn.actions, calls(chat.standin, "Price")
    assert (turn.run.status, action.status, smtp.mails) == ("completed", "pending", [])
    assert turn.run.title == "Research prices, then email my team"  # no model gave one
    assert "research" in turn.run.snapshot.recipe.agents
    assert "dry wit" in call.text and "I am ill" not in call.text
    deliver(outbox.confirm(owner, action.pk))
    assert [envelope.rcpt_tos for envelope in smtp.envelopes] == [["ana@example.com"]]
    fork = execute(runs.fork(owner, turn.run.pk, redo=["price"]))
    assert (fork.status, len(chat.triage_calls), len(smtp.mails)) == ("completed", 1, 1)


def test_a_plan_keeps_its_cap_approval_and_earlier_advice_when_it_is_steered(chat, owner):
    chat.standin.script(Rule(when="Your task: CMO", reply="Aim at swimmers."))
    chat.say("/cmo Who buys?")
    chat.reads("several_steps", tasks=[PRICE])
    options = Options(Decimal("0.9"), approve_plan=True)
    turn = chat.settled(services.send(owner, chat.conversation, "Price it", options=options))
    assert turn.run.status == "needs_approval"

    chat.standin.script(plans(task("bundle", "pricing"), when=REPLANNING))
    turn = chat.say("Make it a bundle")
    assert (turn.message.number, turn.run.status) == (2, "needs_approval")
    runs.resume(owner, turn.run.pk)

    run, (call,) = execute(turn.run), calls(chat.standin, "Bundle")
    assert (run.status, run.budget.cap) == ("completed", Decimal("0.9"))
    assert "Aim at swimmers." in call.text and "Make it a bundle" in call.text
    assert not calls(chat.standin, "Price")


@pytest.mark.parametrize(("needs", "attached"), [("[write]", 1), ("[]", 0)])
def test_a_workflows_mail_may_have_a_body_of_its_own(chat, owner, needs, attached):
    params = "{to: ana@example.com, body: Hello Ana, part: full, format: docx}"
    workflows.create(owner, NOTE % f"needs: {needs}, params: {params}")
    (action,) = chat.say("/note Thank her").actions
    assert (action.payload["body"], len(action.files())) == ("Hello Ana", attached)


def test_a_workflow_cannot_take_the_key_of_the_chats_own_step(owner):
    source = NOTE % "params: {to: me, body: Hello}"
    with pytest.raises(Refusal, match="`triage` is reserved"):
        workflows.create(owner, source.replace("key: send", "key: triage"))


def test_a_request_made_twice_becomes_a_card_for_that_person_alone(chat, owner, teammate):
    for _ in range(2):
        chat.say("Rewrite my caption", "everyday")
    assert suggestions.for_member(owner)[0].text == "Rewrite my caption"
    assert not any(card.learned for card in suggestions.for_member(teammate))


def test_a_private_turn_cannot_be_forked_into_the_search_index(chat, owner):
    turn = chat.say("Rewrite this caption", "everyday")
    with pytest.raises(Refusal, match="cannot be forked"):
        whatif.fork(owner, turn.run.pk, from_step=turn.run.snapshot.recipe.result)


def test_a_plan_that_waits_for_approval_can_be_declined_on_its_page(run_team, owner, client):
    run = run_team(approve_plan=True)
    client.force_login(owner.user)
    stop = f"{run.get_absolute_url()}stop/"
    assert f'action="{stop}"' in client.get(run.get_absolute_url()).text
    assert "You stopped this run" in client.post(stop, follow=True).text
