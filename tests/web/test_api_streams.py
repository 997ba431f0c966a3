"""Server-sent events from a real server."""

from itertools import islice

import pytest

from commandcenter.standin import Rule
from tests.support.engine import BRIEF
from tests.support.streams import read_events, texts_of

COUNTING = " ".join(map(str, range(1, 201)))


@pytest.fixture(scope="module")
def api_client(founded_server):
    with founded_server.api() as client:
        yield client


def invoke(client):
    return client.post("/agents/assistant/invoke", json={"input": "Count"}).json()["taskId"]


def read_until(events, text):
    seen = []
    while text not in "".join(texts_of(seen).values()):
        seen.append(next(events))
    return seen


def test_a_reconnection_and_a_second_viewer_each_get_every_number_once(api_client, standin):
    standin.script(Rule(reply=COUNTING, rate=100))
    task_id = invoke(api_client)
    before = read_until(read_events(api_client, task_id), " 80 ")
    second = read_events(api_client, task_id)
    second_began = list(islice(second, 1))
    after = list(read_events(api_client, task_id, before[-1].id))

    assert texts_of(before + after) == texts_of([*second_began, *second]) == {"answer": COUNTING}
    assert after[-1].type == "task_completed"
    assert len(standin.calls) == 1


def test_a_stream_that_has_been_read_to_its_end_ends_at_once(api_client, standin):
    task_id = invoke(api_client)
    *_, last = read_events(api_client, task_id)
    assert list(read_events(api_client, task_id, last.id)) == []


def test_a_silent_model_leaves_a_proxy_no_reason_to_hang_up_or_buffer(api_client, standin):
    standin.script(Rule(reply=COUNTING, hold_after=" 80"))
    with api_client.stream("GET", f"/tasks/{invoke(api_client)}/stream") as response:
        lines = response.iter_lines()
        assert any(" 80" in line for line in lines)
        assert any(line.startswith(":") for line in lines) and standin.held_streams == 1
        standin.release()
        assert "event: task_completed" in list(lines)
    assert response.headers["X-Accel-Buffering"] == "no"


def test_stop_in_round_three_hangs_up_and_keeps_finished_work(api_client, standin):
    standin.script(Rule(times=2), Rule(hold_after=5))
    task_id = api_client.post("/tasks", json={"input": BRIEF, "recipe": "executive-team"}).json()[
        "taskId"
    ]
    standin.wait_until(lambda: standin.held_streams == 2)
    api_client.delete(f"/tasks/{task_id}")
    standin.wait_until(lambda: standin.open_streams == 0)

    assert list(read_events(api_client, task_id))[-1].type == "task_cancelled"
    steps = api_client.get(f"/tasks/{task_id}").json()["steps"]
    states = [step["status"] for step in steps[:5]]
    assert states == ["completed", "completed", "stopped", "stopped", "pending"]
    assert len(standin.calls) == 4


def test_an_agents_stream_holds_only_that_agents_part(api_client, standin):
    task_id = api_client.post("/tasks", json={"input": BRIEF, "recipe": "executive-team"}).json()[
        "taskId"
    ]
    events = list(read_events(api_client, task_id, path="/agents/pm/stream"))
    assert {event.data["agent"] for event in events if event.type.startswith("agent_")} == {"pm"}
    assert events[-1].type == "task_completed"


def test_erasing_a_task_ends_its_stream_and_its_call(api_client, standin):
    standin.script(Rule(reply=COUNTING, hold_after=" 80"))
    task_id = invoke(api_client)
    events = read_events(api_client, task_id)
    read_until(events, " 80")
    assert api_client.delete(f"/tasks/{task_id}/record").status_code == 204
    assert "task_completed" not in [event.type for event in events]
    standin.wait_until(lambda: standin.open_streams == 0)
