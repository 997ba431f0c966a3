import json
import re
import socket
import threading
import unicodedata
from contextlib import contextmanager, suppress

from hypothesis import given
from hypothesis import strategies as st

from commandcenter.cli.screen import clean
from commandcenter.standin import Rule

TRIAGE = "Classify the message"
HOSTILE = "a\x1b]0;title\x07b \x9b2J c\u202ed &#x202e; e\rf [red]g[/red] List<T> [h](http://h.test)"


def reads(intent, confidence=0.95, **fields):
    reply = {"intent": intent, "confidence": confidence, "slots": [], **fields}
    return Rule(when=TRIAGE, reply=reply, times=1)


def test_the_result_is_on_standard_output_and_the_plan_and_price_are_not(ai):
    ai.models.script(Rule(reply="Hoodies cost **$80**."))
    (ai.home / "notes.txt").write_text("The zebra fleece is ours.")
    done = ai("research", "hoodies", "-f", "notes.txt", input="Only organic ones.")

    assert done.stdout.strip().endswith("Hoodies cost **$80**.")
    assert re.search(r"Plan +about \$", done.stderr) and "\x1b" not in done.stderr
    assert "Only organic ones." in ai.models.calls[0].text
    assert "zebra fleece" in ai.models.calls[0].text


def test_text_is_shown_while_it_is_written_and_ctrl_c_cancels(ai):
    ai.models.script(Rule(reply="Early words. Late words.", hold_after="Early words."))
    terminal = ai.terminal("research", "tides")
    terminal.expect_exact("Early words")
    terminal.sendintr()

    assert terminal.ends() == 130
    assert ai.latest("tasks")["status"] == "cancelled"
    ai.models.reset()
    assert json.loads(ai("runs", "resume", "--json").stdout)["status"] == "completed"


def test_a_question_is_answered_at_the_prompt_and_waits_in_a_script(ai):
    ai.models.script(reads("small_talk", 0.2))
    waiting = json.loads(ai("the thing", "--json", exits=5).stdout)
    assert waiting["status"] == "needs_input"

    ai.models.script(reads("small_talk"))
    terminal = ai.terminal("runs", "resume", waiting["taskId"])
    terminal.answer("Your answer:", "I meant the walrus")
    assert terminal.ends() == 0
    assert "I meant the walrus" in ai.models.calls[-1].text


def test_a_plan_is_approved_only_by_a_yes(ai):
    task = json.loads(ai("/committee SQLite?", "--approve-plan", "--json", exits=5).stdout)
    ai("runs", "resume", task["taskId"], input="y\n", exits=5)
    terminal = ai.terminal("runs", "resume", task["taskId"][:8])
    terminal.answer("[y/N]", "")

    assert terminal.ends() == 6
    assert not ai.models.calls


def test_a_reached_cap_can_be_raised_at_the_prompt(ai):
    terminal = ai.terminal("research", "tides", "--max-cost", "0.001")
    terminal.answer("A new cap", "lots")
    terminal.answer("A new cap", "$2")

    assert terminal.ends() == 0
    assert ai.latest("tasks")["maxCost"] == 2


def test_a_failed_run_exits_with_1(ai):
    ai.models.script(Rule(fault="refusal"))
    assert "Failed" in ai("research", "tides", exits=1).stderr


def test_a_conversation_is_kept(ai):
    ai.models.script(Rule(when="Pelican", reply="Noted the name.", times=1), Rule(reply="Again."))
    terminal = ai.terminal("interactive")
    terminal.answer("you ›", "/assistant Our shop is Pelican")
    terminal.expect_exact("Completed")
    terminal.answer("you ›", "/nonsense")
    terminal.expect_exact("There is no command")
    terminal.answer("you ›", "/assistant What is it called?")
    terminal.expect_exact("Completed")
    terminal.answer("you ›", "/exit")

    assert terminal.ends() == 0
    assert "Noted the name." in ai.models.calls[-1].text
    assert ai.latest("conversations")["turns"] == 2


@contextmanager
def flaky_relay(port, drops, on_text):
    """Relays to the server, but cuts each stream in the middle of its second piece of text."""
    listener = socket.create_server(("127.0.0.1", 0))

    def pump(source, sink):
        seen = b""
        with suppress(OSError):
            while data := source.recv(200):
                seen += data
                if pieces := seen.count(b"agent_token"):
                    on_text()
                sink.sendall(data[: data.rfind(b"agent_token") + 30] if pieces >= 2 else data)
                if pieces >= 2:
                    drops.append(data)
                    break
        for each in (source, sink):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        source.close()

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pump, args=pair, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)


def test_a_dropped_stream_resumes_with_each_character_once(ai):
    text, drops = " ".join(f"wörd{number}🌊" for number in range(120)), []
    ai.models.script(Rule(reply=text, rate=150, hold_after=1))
    with flaky_relay(ai.server.port, drops, on_text=ai.models.release) as url:
        done = ai("research", "tides", "--events", COMMANDCENTER_URL=url)
    events = [json.loads(line) for line in done.stdout.splitlines()]

    assert drops and "Reconnecting" in done.stderr
    assert "".join(e["data"]["text"] for e in events if e["event"] == "agent_token") == text
    assert [e["event"] for e in events].count("agent_started") == 1


def test_hostile_text_never_reaches_the_terminal(ai):
    ai.models.script(Rule(reply=f"{HOSTILE} end of it", hold_after="end of"))
    terminal = ai.terminal("research", "tides \u202e [bold]", NO_COLOR="1")
    terminal.expect_exact("end of")
    ai.models.release()
    assert terminal.ends() == 0
    listing = ai.terminal("runs", "list")
    assert listing.ends() == 0

    for shown in (terminal.shown, listing.shown, ai("runs", "show").stdout):
        assert not re.search("\x1b]|[\x07\x9b\u202e]|e\rf", shown)
    result = terminal.shown.rpartition("✓")[2]
    assert "[red]g[/red] List<T>" in result and "http://h.test" in result
    assert "[bold]" in listing.shown
    assert not re.search(r"\x1b\[(\d+;)*3\dm", terminal.shown)
    assert ai("runs", "show", "--json").stdout.isascii()


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_cleaned_text_has_no_control_and_loses_nothing_else(text):
    overrides = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
    for character in set(clean(text)) - {"\n", "\t"}:
        assert unicodedata.category(character) != "Cc"
        assert unicodedata.bidirectional(character) not in overrides
    assert [*filter(str.isalnum, clean(text))] == [*filter(str.isalnum, text)]


def test_an_export_replaces_no_file(ai):
    ai("research", "moons")
    name = ai("runs", "export", "--format", "md").stdout.strip()
    (ai.home / name).write_text("mine")

    assert "--force" in ai("runs", "export", "--format", "md", exits=2).stderr
    terminal = ai.terminal("interactive")
    terminal.answer("you ›", "/export md moons")
    terminal.expect_exact("Completed")
    terminal.answer("you ›", "/exit")

    assert terminal.ends() == 0
    assert (ai.home / name).read_text() == "mine"
    [saved] = ai.home.glob("*-2.md")
    assert "moons" in saved.read_text() and f"Saved {saved.name}" in terminal.shown
