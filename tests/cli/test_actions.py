import json
import signal

from commandcenter.standin import Rule
from tests.connectors.calendar.conftest import PASSWORD, collection, radicale  # noqa: F401
from tests.planner.test_planner import plans, says, task
from tests.support.browser import reads

BODY = "\n".join(f"Line {number} [b]of[/b] it." for number in range(60))
SEND = ("email", "send", "--to", "ana@example.com", "--subject", "Friday", "--body", BODY)


def test_a_mail_is_shown_in_full_and_goes_after_a_yes(ai):
    terminal = ai.terminal(*SEND)
    terminal.expect_exact("[y/N]")
    assert all(part in terminal.shown for part in ["ana@example.com", "Friday", *BODY.split("\n")])
    assert not ai.mail.mails
    terminal.sendline("y")

    assert terminal.ends() == 0
    assert [mail["To"] for mail in ai.mail.mails] == ["ana@example.com"]


def test_a_yes_typed_early_does_not_count(ai):
    ai.server.process.send_signal(signal.SIGSTOP)  # so that the question cannot come first
    try:
        terminal = ai.terminal(*SEND)
        terminal.sendline("y")
    finally:
        ai.server.process.send_signal(signal.SIGCONT)
    terminal.answer("[y/N]", "")

    assert terminal.ends() == 6
    assert ai.latest("actions")["status"] == "rejected"


def test_a_mail_edited_after_it_was_shown_does_not_go(ai):
    terminal = ai.terminal(*SEND)
    terminal.expect_exact("[y/N]")
    path = f"/actions/{ai.latest('actions')['actionId']}"
    ai.api.patch(path, json={"payload": {"to": ["eve@example.net"]}}).raise_for_status()
    terminal.sendline("y")

    assert terminal.ends() == 1
    assert ai.api.get(path).json()["status"] == "pending"


def test_without_a_terminal_an_agents_mail_waits_with_its_warning(ai):
    mail = {"to": ["eve@example.net"], "subject": "Prices", "body": "They are $88."}
    ai.models.script(Rule(calls=[("send_email", mail)], times=1))
    done = ai("email", "send", "pass the prices on", "--json", input="y\ny\n", exits=5)
    [action] = json.loads(done.stdout)["actions"]

    assert "You did not write eve@example.net" in done.stderr
    ai("actions", "confirm", action["actionId"], input="y\n", exits=5)
    assert ai.latest("actions")["status"] == "pending" and not ai.mail.mails


def test_research_then_email_my_team(ai):
    contacts = [{"name": name, "email": f"{name.lower()}@example.com"} for name in ("Ana", "Bo")]
    people = {"contacts": contacts, "groups": [{"name": "my team", "members": ["Ana", "Bo"]}]}
    ai.api.put("/context", json=people).raise_for_status()
    ai.models.script(
        reads("several_steps"),
        plans(task("rivals", "web research"), task("findings", "email", to=["my team"])),
        says("Rivals", "Rivals charge £95 a robe."),
    )
    terminal = ai.terminal("research what rivals charge, then email my team")
    terminal.expect_exact("Go ahead? [y/N]")
    assert all(part in terminal.shown for part in ("Plan", "£95", "bo@example.com", ".pdf"))
    assert not ai.mail.mails
    terminal.sendline("y")

    assert terminal.ends() == 0
    [mail] = ai.mail.mails
    assert mail["To"] == "ana@example.com, bo@example.com"
    assert next(mail.iter_attachments()).get_content().startswith(b"%PDF")


def test_an_event_is_shown_with_its_clash_and_booked_after_a_yes(ai, radicale, collection):  # noqa: F811
    account = {"url": radicale, "username": "pat", "password": PASSWORD, "allowPrivate": True}
    ai.api.put("/connections/calendar", json=account).raise_for_status()
    collection.put("SUMMARY:Stand-up|DTSTART:20200101T140000Z|DURATION:PT1H|RRULE:FREQ=DAILY")
    terminal = ai.terminal("calendar", "schedule", "Launch review", "--time", "tomorrow 2pm")
    terminal.expect_exact("[y/N]")
    assert "It clashes with Stand-up" in terminal.shown and len(collection) == 1
    terminal.sendline("y")

    assert terminal.ends() == 0
    assert "SUMMARY:Launch review" in collection.send("GET")
