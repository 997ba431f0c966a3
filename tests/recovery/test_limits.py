"""What a real server does about a lost seat, and about a body that never ends."""

import socket
from contextlib import suppress

from commandcenter.standin import Rule
from tests.support.streams import read_events

MEGABYTE = 2**20


def test_a_removed_members_run_and_stream_end(founded_server, standin):
    standin.script(Rule(hold_after=5))
    with founded_server.api() as owner, founded_server.api("bo@example.com") as member:
        task = member.post("/agents/assistant/invoke", json={"input": "Plan"}).json()
        events = read_events(member, task["taskId"])
        assert any(event.type == "agent_token" for event in events)
        owner.delete(
            f"/members/{owner.get('/members').json()['items'][-1]['id']}"
        ).raise_for_status()
        standin.wait_until(lambda: standin.open_streams == 0)
        *_, last = events
    assert (last.type, last.data["code"]) == ("task_cancelled", "owner_left")


def begin_post(server, header):
    line = socket.create_connection(("127.0.0.1", server.port), timeout=10)
    line.sendall(b"POST /api/v1/tasks HTTP/1.1\r\nHost: localhost\r\n%b\r\n\r\n" % header)
    return line


def test_a_body_that_is_declared_too_large_is_refused_before_it_is_sent(founded_server):
    with begin_post(founded_server, b"Content-Length: %d\r\nExpect: 100-continue" % 2**40) as line:
        answer = line.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 413") and answer.endswith(b'32 MB."}}')


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(founded_server):
    chunk, sent = b"%x\r\n%b\r\n" % (MEGABYTE, bytes(MEGABYTE)), 0
    with (
        begin_post(founded_server, b"Transfer-Encoding: chunked") as line,
        suppress(ConnectionError),
    ):
        while sent < 100:
            line.sendall(chunk)
            sent += 1
    assert 32 <= sent < 100
