"""The names that scripts rely on, and the manual's examples, against a real server."""

import json
import os
import re
import shutil
import subprocess
import sys
from uuid import uuid4

import pytest
from django.conf import settings

from commandcenter.standin import Rule
from tests.strategy.sample import SCRIPT
from tests.support.engine import BRIEF
from tests.support.server import wait_for
from tests.support.streams import read_events, texts_of

DOCS = settings.CONTENT_DIR / "docs"
AGENTS = (
    "orchestrator ceo cmo creative sales pm designer assistant research email calendar code "
    "arbiter refiner architect"
)
TEAM = {"input": BRIEF, "recipe": "executive-team"}


@pytest.fixture(scope="module")
def script(founded_server):
    with founded_server.api() as client:
        yield client


def accepted(answer):
    assert answer.status_code == 202, answer.text
    assert {"taskId", "status", "streamUrl", "plan"} <= set(answer.json())
    return answer.json()["taskId"]


def test_a_task_from_its_brief_to_a_mail(script, standin):
    standin.script(*SCRIPT)
    options = {"maxCost": 5, "priority": "high", "stream": True, "approvePlan": True}
    body, key = TEAM | {"options": options}, {"Idempotency-Key": str(uuid4())}
    task_id = accepted(script.post("/tasks", json=body, headers=key))
    assert accepted(script.post("/tasks", json=body, headers=key)) == task_id
    path = f"/tasks/{task_id}"
    *before, waiting = read_events(script, task_id)
    assert (waiting.type, script.get(path).json()["status"]) == ("task_waiting", "needs_approval")

    accepted(script.post(f"{path}/resume", json={"maxCost": 6, "input": ""}))
    events = [*before, *read_events(script, task_id, waiting.id)]
    names = "task_started plan_created agent_started agent_token agent_completed task_completed"
    assert set(names.split()) <= {event.type for event in events}
    token = next(event for event in events if event.type == "agent_token")
    assert {"step", "agent", "text"} <= set(token.data)

    task = script.get(path).json()
    assert (task["taskId"], task["status"], task["error"]) == (task_id, "completed", None)
    assert "# Summary" in task["result"] and 0 < task["cost"] < 6
    assert task["steps"] and task["figures"] and task["conflicts"]
    assert task_id in [each["taskId"] for each in script.get("/tasks").json()["items"]]
    openings = {"docx": b"PK", "xlsx": b"PK", "ics": b"BEGIN:VCALENDAR"}
    for format, opening in openings.items():
        exported = script.get(f"{path}/export", params={"format": format})
        assert exported.content.startswith(opening), exported.text

    assert "# Summary" in script.get(f"{path}/export?format=md").text

    mail = script.post(f"{path}/email", json={"to": ["partner@example.com"], "format": "docx"})
    assert mail.status_code == 202
    action_id = mail.json()["actionId"]
    assert [each["actionId"] for each in script.get("/actions").json()["items"]] == [action_id]
    assert script.post(f"/actions/{action_id}/confirm").status_code == 409  # no mail server
    assert script.post(f"/actions/{action_id}/reject").json()["status"] == "rejected"

    standin.script(Rule(hold_after=1), first=True)
    fork = {"figures": {"tee_price": 35}, "fromStep": task["steps"][1]["key"]}
    child = accepted(script.post(f"{path}/fork", json=fork))
    assert script.delete(f"/tasks/{child}").json()["status"] == "cancelled"
    assert list(read_events(script, child))[-1].type == "task_cancelled"

    for report in ("costs", "usage", "logs"):
        only = {"agent": "cmo", "provider": "anthropic", "period": "month"}
        assert '"cmo"' in script.get(f"/analytics/{report}", params=only).raise_for_status().text


def test_an_agent_takes_a_tasks_body_and_replies_in_markdown(script, standin):
    listed = {agent["id"] for agent in script.get("/agents").json()["items"]}
    assert set(AGENTS.split()) <= listed
    assert script.get("/agents/cmo").json()["id"] == "cmo"

    upload = script.post("/files", files={"file": ("notes.txt", b"We sell tees.")})
    assert upload.status_code == 201
    file = f"/files/{upload.json()['fileId']}"
    wait_for(lambda: script.get(file).json()["status"] != "reading")
    read = script.get(file).json()
    assert (read["status"], read["text"], read["notes"]) == ("ready", "We sell tees.", [])

    standin.script(Rule(reply="**Tide**"))
    first = script.post("/tasks", json={"input": "Name us", "route": "agent:sales"}).json()
    list(read_events(script, first["taskId"]))
    body = {"input": "Another", "conversationId": first["conversationId"]}
    task_id = accepted(script.post("/agents/cmo/invoke", json=body | {"fileIds": [read["fileId"]]}))
    events = read_events(script, task_id, path=f"/agents/cmo/stream?taskId={task_id}")
    assert [*texts_of(events).values()] == ["**Tide**"]
    assert script.get(f"/tasks/{task_id}").json()["result"] == "**Tide**"
    assert script.get(f"/conversations/{first['conversationId']}").json()["turns"] == 2


def test_context_is_stored_and_forgotten(script):
    script.put("/context", json={"tone": "Brief", "crm": {"id": 7}}).raise_for_status()
    assert script.delete("/context/tone").status_code == 204
    assert script.get("/context").json() == {"crm": {"id": 7}}


def run(script, command, folder):
    url = str(script.base_url).removesuffix("/api/v1/")
    token = script.headers["Authorization"].split()[1]
    names = {"URL": url, "TOKEN": token, "COMMANDCENTER_URL": url, "COMMANDCENTER_TOKEN": token}
    environment = os.environ | names | {"CURL_HOME": str(folder)}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def run_example(script, language, command, folder):
    (source,) = re.findall(rf"```{language}\n(.*?)```", (DOCS / "api.md").read_text(), re.DOTALL)
    return run(script, [*command, source], folder)


def test_the_manuals_shell_example(script, standin, tmp_path):
    assert "event: task_completed" in run_example(script, "sh", ["sh", "-ec"], tmp_path)
    assert (tmp_path / "plan.pdf").read_bytes().startswith(b"%PDF")


def test_the_manuals_python_example(script, standin, tmp_path):
    standin.script(Rule(when=["hoodie"], reply="More tees."))
    assert run_example(script, "python", [sys.executable, "-c"], tmp_path) == "More tees."


@pytest.mark.parametrize(
    "page", ["brand", "committee", "context", "extending", "files", "go-no-go", "ops", "planner"]
)
def test_the_curl_example_of_a_page(script, standin, tmp_path, page):
    shutil.copy(settings.FIXTURES_DIR / "brand" / "logo.png", tmp_path)
    (tmp_path / "orders.csv").write_text("product,sold\ntee,40\n")
    (tmp_path / ".curlrc").write_text("fail-with-body")
    (source,) = re.findall(r"```sh\n(curl .*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
    assert json.loads(run(script, ["sh", "-ec", source], tmp_path))
